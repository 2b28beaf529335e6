package analysis

import (
	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// minFailedTransfers is the share of a window's requests from which failed transfers are a limit.
const minFailedTransfers = 0.01

// waitsInTransferQueues reports whether most of a worker's waiting requests are in SGLang's queues for KV transfers.
func waitsInTransferQueues(worker *run.Worker) bool {
	return usable(worker.Figures, "transfer_waiting") > waitingAt(worker)/2
}

// transferExplainsWait is for engines that count a request as waiting until its KV cache has arrived.
func transferExplainsWait(worker *run.Worker) bool {
	transferS := usable(worker.Figures, "kv_transfer_time_mean_s")
	queueS := usable(worker.Figures, "queue_time_mean_s")
	return worker.Role == schema.RoleDecode && transferS >= queueS/2
}

func waitsForTransfer(s suspect) bool {
	if waitsInTransferQueues(s.worker) {
		return s.window.teams[schema.RoleDecode].transferWaiting == 0 || s.window.pastPrefillShare() >= 0.5
	}
	return transferExplainsWait(s.worker)
}

// pastPrefillShare returns the part of the decode workers' transfer queues that the requests at prefill leave unexplained.
// SGLang puts a request there when it arrives, so a slow prefill fills them too. Those that wait behind them share their cause.
func (w *examinedWindow) pastPrefillShare() float64 {
	ahead := max(w.teams[schema.RoleDecode].transferWaiting-w.BehindTransfers, 0)
	return maybe.Or(max(1-w.atPrefill()/ahead, 0), 0)
}

func (w *examinedWindow) atPrefill() float64 {
	return maybe.Or(maybe.Add(w.value("prefill_waiting"), w.value("prefill_running")), 0)
}

// waitingForItself returns the requests that wait at a worker, less those that only wait there for another role.
func (w *examinedWindow) waitingForItself(worker *run.Worker) float64 {
	forTransfer := maybe.Or(usable(worker.Figures, "transfer_waiting"), 0)

	switch {
	case w.onlyRoutes(worker): // a router holds requests back while the workers are busy
		return max(waitingAt(worker)-maybe.Or(usable(worker.Figures, "router_queue"), 0), 0)
	case worker.Role == schema.RoleDecode && forTransfer > 0:
		return waitingAt(worker) - forTransfer*(1-w.pastPrefillShare())
	case worker.Role == schema.RolePrefill && w.teams[schema.RoleDecode].transferWaiting > 0: // the same requests are in those
		return waitingAt(worker) - forTransfer
	}
	return waitingAt(worker)
}

func manyTransfersFail(s suspect) bool {
	return usable(s.worker.Figures, "kv_transfer_failures") >= minFailedTransfers*s.window.served()
}

func transferAdvice(s suspect) string {
	const network = "checking the network between the prefill and decode workers, and that it uses RDMA"
	if waitsInTransferQueues(s.worker) {
		return network + "; these queues also hold requests for which a decode worker has no place yet"
	}
	return network
}
