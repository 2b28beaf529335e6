package tests

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"srtscope/internal/testkit"
)

// withServers gives a transcript a healthy server in $UP, and one without metrics in $DOWN.
func withServers(t *testing.T) *transcript {
	s := newTranscript(t)
	s.env = append(s.env, "UP="+serveText(t, vllmBody), "DOWN="+serve(t, http.NotFound))
	return s
}

const loopbackPort = `(127\.0\.0\.\d):\d{4,5}`

func TestGoldenTargets(t *testing.T) {
	t.Parallel()
	s := withServers(t)
	s.copyIn("jobs", testkit.Root("examples", "jobs"))
	s.copyIn("recipes", testkit.Root("examples", "recipes"))

	for _, job := range testkit.Glob(t, s.dir, "jobs", "*.yaml") {
		s.run("srt-capture targets --job jobs/" + filepath.Base(job))
	}
	s.run("srt-capture targets --recipe recipes/three-nodes.yaml --nodelist 'n[1-3]' --json")
	s.run("srt-capture targets --probe --target agg=$UP --target agg=$DOWN")
	s.run("srt-capture targets --probe --target agg=$UP --target agg=$DOWN --json")
	s.mask(loopbackPort, "$1:PORT")
	s.check("targets.txt")
}

func TestGoldenSidecar(t *testing.T) {
	t.Parallel()
	s := withServers(t)
	s.env = append(s.env, "GPUS="+strings.Join(twoNodes(t, 0), " "))

	// With so long an interval, each server is scraped once at the start and once at the end.
	const run = "srt-capture run --min-free 0 --interval 1h --target agg=$UP "
	s.run(run + "--log-dir a -- sh -c 'echo ran; exit 7'")
	s.run(run + "--log-dir b --target agg=$DOWN --duration 1s")
	s.run(run + "--log-dir c --duration 1s -- sleep 3")
	s.run(run + "--log-dir d -- /no/such/program")
	s.run(run + "--log-dir e --power -- true")
	s.run(run + "--log-dir f --require-power -- echo ran")
	s.run(run + "--log-dir g --require-power $GPUS -- true")
	s.run(run + "--log-dir h --require-power $GPUS --gpus decode=127.0.0.2:7 --power-wait 1s -- echo ran 2>&1 | tail -n 1")
	s.run("touch file; " + run + "--log-dir file -- echo ran")
	s.run(run + "--log-dir file --duration 1s")
	s.run("srt-capture run --target agg=$DOWN --log-dir i --wait-ready 1s -- echo ran")

	s.mask(loopbackPort, "$1:PORT")
	s.mask(`(.*agg-1 at .* failed: .*\n)(.*msg=capturing .*\n)`, "$2$1") // the first scrape may end before the set-up does
	s.mask(`wrote \S+ to`, "wrote SIZE to")
	s.mask(`(dcgm +)\d+ +`, "${1}N       ")
	s.check("sidecar.txt")
}

func TestGoldenWindows(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	s.copyIn("clients", testkit.Root("testdata", "results"))

	const (
		fresh  = "rm -rf logs; cp -r clients logs; touch -d @1767323057 logs/*; "
		window = "srt-capture window --log-dir logs --concurrency 4 --result "
		show   = "; tail -n +1 logs/power/windows/* $(find logs -name 'window-*' -path '*results*')"
	)
	for _, result := range []string{"inferencex.json", "aiperf.json", "vllm.json", "sglang.jsonl"} {
		s.run(fresh + window + "logs/" + result + show)
	}
	s.run(fresh + window + "logs/inferencex.json --concurrency 8")
	s.run(fresh + window + "logs/sglang.jsonl --concurrency 2")
	s.run(fresh + window + "logs/nvidia-smi.csv")
	s.run(fresh + "echo {} >logs/empty.json; " + window + "logs/empty.json")
	s.run(fresh + window + "logs/missing.json")

	// These windows take their times from the command.
	const showWithoutTimes = show + " | grep -v '^  \"benchmark_.*_unix\\|^  \"duration'"
	s.run(fresh + window + "logs/new.json -- cp clients/vllm.json logs/new.json" + showWithoutTimes)
	s.run(fresh + window + "logs/vllm.json -- true" + showWithoutTimes)
	s.run(fresh + window + "logs/new.json -- sh -c 'exit 9'; echo $?" + showWithoutTimes)
	s.run(fresh + window + "logs/new.json -- /no/such/program; echo $?" + showWithoutTimes)
	s.mask(`("(recorded|start|end|monotonic_start|monotonic_end|result_modified)_ns": )\d+`, "${1}N")
	s.mask(`("command_digest": ")\w+`, "${1}N")
	s.check("window.txt")
}

func TestGoldenAgentCheck(t *testing.T) {
	t.Parallel()
	n := node(t, "nvml")
	s := newTranscript(t)
	s.env = append(s.env, "LD_LIBRARY_PATH="+n.dir, "STANDIN_FAULTS="+n.dir)

	s.run("srt-dcgm check --source nvml --duration 5s 2>/dev/null")
	s.run("srt-dcgm check --source nvml --duration 5s --json 2>/dev/null")
	s.mask(`(GPU-\S+)( +[-\d.e]+){4} +`, "$1  N  N  N  N  ")
	s.mask(`("(power_\w+|energy_counter_j|difference_percent)": )[-\d.e]+`, "${1}N")
	s.check("agent-check.txt")
}
