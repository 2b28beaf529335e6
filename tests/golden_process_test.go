package tests

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/sim"
	"srtscope/internal/testkit"
)

// recordedRuns names the log directories that the first release recorded, with the flags that each is processed with.
func recordedRuns() map[string]string {
	runs := map[string]string{
		"healthy":     "",
		"rough-sweep": "",
		"killed":      "",
		"shared-gpu":  "",
		"no-power":    " --result 'results/*.json'",
	}
	for _, fault := range []sim.Fault{
		sim.FullKV, sim.PrefillQueue, sim.DecodeQueue, sim.IdleWorker, sim.LaggingWorker,
		sim.StalledFrontend, sim.ThrottledGPU, sim.Restart, sim.Outage, sim.StrayTraffic,
	} {
		runs[string(fault)] = ""
	}
	return runs
}

func TestGoldenRuns(t *testing.T) {
	t.Parallel()
	for name, flags := range recordedRuns() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkRun(t, name, release("logs", name), flags)
		})
	}
}

func TestGoldenSweep(t *testing.T) {
	t.Parallel()
	checkRun(t, "sweep", testkit.Root("testdata", "sweep"), " --result 'results/*.json'")
}

// checkRun holds all that is printed and written for a log directory against its golden files.
func checkRun(t *testing.T, name, logDir, flags string) {
	s := newTranscript(t)
	s.copyIn(name, logDir)
	s.copyIn("baseline", release("processed", "healthy"))

	s.run("srt-process " + name + flags + " --strict --require-power")
	s.run("srt-process power " + name + flags)
	s.run("srt-process compare baseline " + name + " --max-regression 5")
	s.run("srt-process " + name + flags + " --json")
	s.run("srt-process power " + name + flags + " --json")
	s.run("srt-process compare baseline " + name + " --max-regression 5 --json")
	s.run("cat " + name + "/processed/srtscope-evidence.json")
	s.check(name + "/commands.txt")

	out := filepath.Join(s.dir, name, "processed")
	var tables strings.Builder
	for _, path := range testkit.Glob(t, out, "*.parquet") {
		tables.WriteString(tableText(t, path))
	}
	golden(t, name+"/tables.txt", tables.String())
	golden(t, name+"/report.txt", reportText(t, testkit.Read(t, out, "report.html")))
}

// reportText returns a report's own content: its body, and the data of its charts with a line for each line drawn.
func reportText(t *testing.T, page string) string {
	parts := regexp.MustCompile(`(?s)<body>\n(.*)<footer.*id="data">(.*?)</script>`).FindStringSubmatch(page)
	require.NotNil(t, parts)
	return parts[1] + regexp.MustCompile(`\{"(id|subject|name|config|window|from)"|"(plot|outcomes)":`).ReplaceAllString(parts[2], "\n$0") + "\n"
}

func TestGoldenSchemas(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	process(t, release("logs", "healthy"), "--out", out)

	text := ""
	for _, path := range testkit.Glob(t, out, "*.parquet") {
		text += "## " + filepath.Base(path) + "\n\n" + strings.Join(columns(t, path), "\n") + "\n\n"
	}
	golden(t, "schemas.txt", text)
}

func TestGoldenExports(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	s.copyIn("logs", release("logs", "healthy"))

	for _, format := range []string{"openmetrics", "server-metrics"} {
		s.run("srt-process export logs --format " + format + " --metric 'vllm:gen*' --concurrency 2")
		s.run("srt-process export logs --format " + format + " | sha256sum")
	}
	s.run("srt-process export logs --format arrow | sha256sum")
	s.run("srt-process export logs --format openmetrics --metric nothing")
	s.run("srt-process export logs --format arrow --concurrency 3")
	s.run("srt-process export logs --format csv")
	s.check("export.txt")
}

func TestGoldenMetric(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	s.copyIn("logs", release("logs", "healthy"))
	s.copyIn("a=b", release("logs", "restart"))

	s.run("srt-process logs >/dev/null; srt-process metric logs 'vllm:gen*'")
	s.run("srt-process metric logs/processed '*:num_requests_running' --by worker")
	s.run("srt-process metric 'all=log*' 'dynamo*first_token*'")
	s.run("srt-process metric a=b 'vllm:gen*' --by worker")
	s.run("srt-process metric named=a=b 'dynamo*duration*' --json")
	s.run("srt-process metric logs time_to_frist_token")
	s.run("srt-process metric logs 'vllm:gen*' --by engin")
	s.run("srt-process metric logs '['")
	s.run("srt-process metric logs")
	s.run("srt-process metric x=nowhere '*'")
	s.check("metric.txt")
}

func TestADirectoryThatIsSpeltLikeANewCommandStaysADirectory(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	s.copyIn("metric", release("logs", "healthy"))
	s.copyIn("other", release("logs", "killed"))
	in := func(args ...string) string {
		return run(t, append([]string{"env", "-C", s.dir, "srt-process"}, args...)...)
	}

	assert.Contains(t, in("metric"), "Tables: metric/processed")
	assert.Contains(t, in("--out", "all", "metric", "other"), "are in all/FOLDER")
	assert.Contains(t, in("metric", "metric", "vllm:gen*"), "vllm:generation_tokens_total (counter)")
}

func TestGoldenPowerLogs(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	s.copyIn(".", testkit.Root("testdata", "results"))

	const command = "srt-process power --smi-csv nvidia-smi.csv --result "
	s.run(command + "inferencex.json")
	s.run(command + "inferencex.json --gpus 0 --json")
	s.run(command + "inferencex.json --gpus 0,5")
	s.run(command + "inferencex.json --timezone +01:00")
	s.run(command + "aiperf.json --gpus 0")
	s.run(command + "vllm.json --gpus 0")
	s.run("tail -n +2 nvidia-smi.csv | sed 's/ W//' >bare.csv; srt-process . --result inferencex.json --power-log bare.csv")
	s.run("srt-process . --result inferencex.json --power-log bare.csv --power-log-columns timestamp,index,power.draw --gpus 0")
	s.run("srt-process power . --result inferencex.json --power-log nvidia-smi.csv --gpus 1")
	s.run("sed 's/200.00 W/90000.00 W/' nvidia-smi.csv >spike.csv; srt-process power --smi-csv spike.csv --result inferencex.json --gpus 0")
	s.run("srt-process . --result inferencex.json --gpus 0")
	s.run(command + "nvidia-smi.csv")
	s.run("echo {} >empty.json; " + command + "empty.json")
	s.check("power-log.txt")
}

func TestGoldenDamagedPackages(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	s.copyIn("whole", release("logs", "healthy"))

	for _, damage := range []string{
		"rm power/manifest.json",
		"echo { >power/manifest.json",
		"rm power/samples.csv",
		"sed -i 1s/power_w/watts/ power/samples.csv",
		"sed -i '9s/,[^,]*$/,many/; 10p' power/samples.csv",
		"sed -i '/,127.0.0.2,3,/d; s/,127.0.0.1,1,/,127.0.0.1,7,/' power/samples.csv",
		"sed -i '20,50d' power/samples.csv",
		"sed -i '20,$s/GPU-simulated-127.0.0.1-0/GPU-other/' power/samples.csv",
		"rm results/c2.json; cp results/c32.json results/c64.json",
		"echo { >power/windows/c2.json; touch power/windows/notes.txt",
		"sed s/c32/again/ power/windows/c32.json >power/windows/again.json",
		"sed -i s,results/,../, power/windows/c2.json",
		`sed -i 's/"completed": [0-9]*/"completed": 0/; s/"max_concurrency": 2/"max_concurrency": 3/' results/c2.json`,
		`sed -i 's/"duration": 4/"duration": 9/' results/c2.json power/windows/c2.json`,
		`sed -i 's/"complete"/"incomplete"/; s/^  "reason_codes": \[/&"collector_interrupted"/' power/manifest.json`,
	} {
		s.run("rm -rf logs; cp -r whole logs; cd logs; " + damage + "; srt-process power .")
	}
	s.check("damaged-packages.txt")
}

func TestGoldenCampaign(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	for job, name := range map[string]string{"101": "healthy", "102": "decode-queue", "103": "idle-worker", "104": "killed", "105": "rough-sweep"} {
		s.copyIn(job+"/logs", release("logs", name))
	}

	s.run("ln -s 105 latest; mkdir -p 106/logs; srt-process latest/logs 1*/logs --out campaign; ls campaign")
	s.run("cp -r 104 copy; srt-process 104/logs copy/logs --tag name=twice --strict")
	s.run("srt-process 101/logs --tag seqs")
	s.run("srt-process 101/logs --tag seqs=8 --tag seqs=32")
	s.check("campaign.txt")
}
