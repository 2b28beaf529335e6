package engine

// A router gives requests and failures. Tokens are counted at the workers, and no router has a gauge of its queue.
//
// Its gauges of requests in flight are not used: they count a disaggregated request twice, and read 0 under
// most policies. Nor is its duration of a request, which for a stream may stop when the response begins.

var gatewayErrors = metric("router_request_errors_total")

var sglangGatewaySignals = map[Signal][]Source{
	// It counts arrivals.
	Requests:       {sum(metric("router_requests_total")).less(gatewayErrors)},
	FailedRequests: {sum(gatewayErrors)},
	FirstToken:     named("router_ttft_seconds"),
}

// vLLM's router counts a disaggregated request whatever its outcome, and any other only if it succeeds.
// SGLang's gateway had the same names, under the prefix of SGLang's router.
var (
	routerDisaggregated = sum(metric("pd_requests_total")).less(metric("pd_errors_total"))
	routerAggregated    = sum(metric("requests_total").without("method", "GET"))
	routerFailures      = sumOfAny(metric("request_errors_total"), metric("pd_errors_total"))
)

var vllmRouterSignals = map[Signal][]Source{
	Requests:       {routerDisaggregated, routerAggregated},
	FailedRequests: {routerFailures},
}

// Health checks, and our own scrapes, are among its responses.
var sglangRouterResponses = metric("responses_total").without("method", "GET")

var sglangRouterSignals = map[Signal][]Source{
	Requests: {
		sum(sglangRouterResponses.countingAllBut("status_code", "4??", "5??")),
		routerDisaggregated,
		routerAggregated,
	},
	FailedRequests: {
		sum(sglangRouterResponses.counting("status_code", "4??", "5??")),
		routerFailures,
	},
	FirstToken: named("ttft_seconds"),
}
