package launcher

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"srtscope/internal/testkit"
)

// In these lists node nK has the address ipK.

func backendEntry(role string, worker, rank, node int, rest string) string {
	return fmt.Sprintf(`[[endpoints]]
url = "http://ip%d:%s"
filter = "backend"
[endpoints.node_metadata]
"hostname" = "n%[1]d"
"worker_index" = "%[3]d"
"worker_process" = "%d"
"worker_role" = "%s"
`, node, rest, worker, rank, role)
}

func frontendEntry(node int, rest string) string {
	return fmt.Sprintf("[[endpoints]]\nurl = \"http://ip%d:%s\"\nfilter = \"frontend\"\nnode_metadata = { hostname = \"n%[1]d\" }\n", node, rest)
}

// exporterEntries gives a node its two exporters. Each owner, such as "decode 0 1", names the role, worker and rank on the next GPU.
func exporterEntries(node int, owners ...string) string {
	text := fmt.Sprintf(`[[endpoints]]
url = "http://n%d:9101/metrics"
filter = "node_exporter"
[[endpoints]]
url = "http://n%[1]d:9555/metrics"
filter = "dcgm"
node_metadata = { hostname = "n%[1]d", job_id = "77", run_name = "trial_77" }
[endpoints.gpu_metadata]
`, node)
	for index, owner := range owners {
		f := strings.Fields(owner)
		text += fmt.Sprintf("\"%d\" = { worker_role = %q, worker_index = %q, worker_process = %q }\n", index, f[0], f[1], f[2])
	}
	return text
}

func listFile(t *testing.T, entries ...string) string {
	return testkit.Write(t, filepath.Join(t.TempDir(), "list.toml"), strings.Join(entries, ""))
}

// twoNodeDecode has a prefill worker on n1, and a decode worker on n2 and n3 whose second process has that rank.
func twoNodeDecode(rank int) string {
	second := fmt.Sprint("decode 0 ", rank)
	return exporterEntries(1, "prefill 0 0", "prefill 0 0") +
		exporterEntries(2, "decode 0 0", "decode 0 0") +
		exporterEntries(3, second, second) +
		backendEntry("decode", 0, 0, 2, "7501/metrics") +
		backendEntry("decode", 0, rank, 3, "7502/metrics") +
		backendEntry("prefill", 0, 0, 1, "7500/metrics") +
		frontendEntry(1, "8000/metrics")
}

const twoNodeDecodeRecipe = `name: mine
resources: {gpus_per_node: 2, prefill_nodes: 1, prefill_workers: 1, decode_nodes: 2, decode_workers: 1}
benchmark: {type: sa-bench, concurrencies: 4x8}
`

var twoNodeDecodeLeaders = []string{"frontend-0.0 ip1:8000", "prefill-0.0 ip1:7500", "decode-0.0 ip2:7501"}

func TestTachometerAloneLeavesFollowersOutAndSaysSo(t *testing.T) {
	job := Job{Tachometer: listFile(t, twoNodeDecode(1))}
	p := plan(t, job, nil)
	assert.Equal(t, twoNodeDecodeLeaders, targets(p))
	assert.Equal(t, []string{"prefill-0 n1:01", "decode-0 n2:01", "decode-0 n3:01"}, gpus(p))
	assert.Equal(t, 9555, p.PowerPort)
	assert.Equal(t, "trial", p.Name)
	assert.Equal(t, "http://ip1:8000", p.PublicURL)
	assertUnverified(t, p, "does not tell followers from data-parallel processes.*--recipe")

	job.AllRanks = true
	p = plan(t, job, nil)
	assert.Equal(t, append(twoNodeDecodeLeaders, "decode-0.1 ip3:7502"), targets(p))
	assertVerified(t, p)
}

func TestTachometerAloneFindsDataParallelProcessesThatCanBeNothingElse(t *testing.T) {
	p := plan(t, Job{Tachometer: listFile(t, twoNodeDecode(2))}, nil)
	assert.Equal(t, append(twoNodeDecodeLeaders, "decode-0.2 ip3:7502"), targets(p))
	assertVerified(t, p)

	p = plan(t, Job{Tachometer: listFile(t,
		exporterEntries(1, "agg 0 0", "agg 0 1"),
		backendEntry("agg", 0, 0, 1, "7500/metrics"),
		backendEntry("agg", 0, 1, 1, "7501/metrics"),
		frontendEntry(1, "8000/metrics"),
	)}, nil)
	assert.Equal(t, []string{"frontend-0.0 ip1:8000", "agg-0.0 ip1:7500", "agg-0.1 ip1:7501"}, targets(p))
	assertVerified(t, p)
}

func TestARecipeTellsTachometersFollowersFromDataParallelProcesses(t *testing.T) {
	list := listFile(t, twoNodeDecode(1))
	p := plan(t, Job{Tachometer: list, Recipe: file(t, twoNodeDecodeRecipe+"backend: {type: vllm}")}, nil)
	assert.Equal(t, twoNodeDecodeLeaders, targets(p))
	assert.Equal(t, "mine", p.Name)
	assert.Equal(t, "dynamo", p.FrontendType)
	assert.Equal(t, "sa-bench", p.BenchmarkType)
	assert.Equal(t, []int{4, 8}, p.Concurrencies)
	assertVerified(t, p)

	const dataParallel = "backend: {type: vllm, vllm_config: {decode: {data-parallel-size: 2, tensor-parallel-size: 2}}}"
	p = plan(t, Job{Tachometer: list, Recipe: file(t, twoNodeDecodeRecipe+dataParallel)}, nil)
	assert.Equal(t, append(twoNodeDecodeLeaders, "decode-0.1 ip3:7502"), targets(p))
	assertVerified(t, p)

	another := file(t, "resources: {prefill_workers: 1, decode_workers: 3, gpus_per_decode: 8}\nbackend: {type: vllm}")
	p = plan(t, Job{Tachometer: list, Recipe: another, Nodelist: "n[1-7]"}, nil)
	assert.Equal(t, twoNodeDecodeLeaders, targets(p))
	assertUnverified(t, p, "the recipe has 3 decode workers, and .*list.toml lists 1")
}

func TestTachometersURLsByFrontendType(t *testing.T) {
	lone := exporterEntries(1, "agg 0 0")
	pair := exporterEntries(1, "agg 0 0", "agg 1 0")
	pairOn := func(first, second string) string {
		return pair + backendEntry("agg", 0, 0, 1, first) + backendEntry("agg", 1, 0, 1, second)
	}
	// Earlier versions of srt-slurm write these for every type.
	earlyLone := lone + backendEntry("agg", 0, 0, 1, "7500/metrics") + frontendEntry(1, "8000/metrics")
	earlyPair := pairOn("7500/metrics", "7501/metrics") + frontendEntry(1, "8000/metrics")
	direct := lone + backendEntry("agg", 0, 0, 1, "8000/metrics") + frontendEntry(1, "8000/metrics")
	routed := pairOn("6100/metrics", "6132/metrics") + frontendEntry(1, "8190/metrics")

	for name, c := range map[string]struct{ frontendType, list, want string }{
		"a direct server":            {"", direct, "agg-0.0 ip1:8000"},
		"direct vLLM":                {"vllm", direct, "agg-0.0 ip1:8000"},
		"direct SGLang":              {"sglang", direct, "agg-0.0 ip1:8000"},
		"an early lone TensorRT-LLM": {"trtllm_serve", earlyLone, "agg-0.0 ip1:8000/prometheus"},
		"early TensorRT-LLM": {
			"trtllm_serve", twoNodeDecode(1),
			"frontend-0.0 ip1:8000/prometheus, prefill-0.0 ip1:6100/prometheus, decode-0.0 ip2:6100/prometheus",
		},
		"later TensorRT-LLM": {
			"", pairOn("6200/prometheus/metrics", "6201/prometheus/metrics") + frontendEntry(1, "8000/prometheus/metrics"),
			"frontend-0.0 ip1:8000/prometheus, agg-0.0 ip1:6200/prometheus, agg-1.0 ip1:6201/prometheus",
		},
		"an early SGLang router": {"sglang", earlyPair, "frontend-0.0 ip1:29000, agg-0.0 ip1:6100, agg-1.0 ip1:6132"},
		"a later SGLang router":  {"sglang-router", routed, "frontend-0.0 ip1:8190, agg-0.0 ip1:6100, agg-1.0 ip1:6132"},
		"a router of no type":    {"", routed, "frontend-0.0 ip1:8190, agg-0.0 ip1:6100, agg-1.0 ip1:6132"},
		"TensorRT-LLM behind smg": {
			"smg", pairOn("6100/prometheus/metrics", "6132/prometheus/metrics") + frontendEntry(1, "8191/metrics"),
			"frontend-0.0 ip1:8191, agg-0.0 ip1:6100/prometheus, agg-1.0 ip1:6132/prometheus",
		},
		"frontends behind nginx": {
			"dynamo", lone + backendEntry("agg", 0, 0, 1, "7500/metrics") + frontendEntry(2, "8180/metrics") + frontendEntry(3, "8180/metrics"),
			"frontend-0.0 ip2:8180, frontend-1.0 ip3:8180, agg-0.0 ip1:7500",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := plan(t, Job{Tachometer: listFile(t, c.list)}, env{"SRTCTL_FRONTEND_TYPE": c.frontendType})
			assert.Equal(t, c.want, strings.Join(targets(p), ", "))
			assert.Equal(t, len(p.Targets) == 1, p.Targets[0].Direct)
			assert.Regexp(t, "^(http://ip1:8000)?$", p.PublicURL)
			assertVerified(t, p)
		})
	}
}

func TestADirectServerIsScrapedOnceHoweverItIsListed(t *testing.T) {
	const schema1 = "frontend: {type: sglang}\nresources: {agg_workers: 1}\nbackend: {sglang_config: {aggregated: {enable-metrics: true}}}"
	const schema2 = "schema: 2\nfrontend: {type: sglang}\nroles: {agg: {workers: 1, args: {enable-metrics: true}}}"
	worker := func(port string) string {
		return exporterEntries(1, "agg 0 0") + backendEntry("agg", 0, 0, 1, port+"/metrics")
	}
	frontend := frontendEntry(1, "8000/metrics")
	byName := strings.Replace(frontend, "ip1", "N1", 1)
	follower := exporterEntries(2, "agg 0 1") + backendEntry("agg", 0, 1, 2, "7501/metrics")

	for name, c := range map[string]struct{ frontendType, recipe, list, want string }{
		"by name and by address":      {"", "", worker("8000") + byName, "ip1:8000"},
		"SGLang by name and address":  {"sglang", "", worker("8000") + byName, "ip1:8000"},
		"SGLang and the head":         {"sglang", "", worker("8000") + frontendEntry(2, "8000/metrics"), "ip1:8000"},
		"SGLang and no frontend":      {"sglang", "", worker("8000"), "ip1:8000"},
		"SGLang in schema 1":          {"", schema1, worker("8000") + frontend, "ip1:8000"},
		"SGLang at its sys_port":      {"", schema2, worker("7500") + frontend, "ip1:8000"},
		"on the port behind nginx":    {"vllm", "", worker("8180") + frontendEntry(1, "8180/metrics"), "ip1:8180"},
		"on the port of a router":     {"", "", worker("29000") + frontendEntry(1, "29000/metrics"), "ip1:29000"},
		"with a follower and no type": {"", "", worker("8000") + follower + frontend, "ip1:8000"},
	} {
		t.Run(name, func(t *testing.T) {
			job := Job{Tachometer: listFile(t, c.list)}
			if c.recipe != "" {
				job.Recipe = file(t, c.recipe)
			}
			p := plan(t, job, env{"SRTCTL_FRONTEND_TYPE": c.frontendType})
			require.Equal(t, []string{"agg-0.0 " + c.want}, targets(p))
			assert.True(t, p.Targets[0].Direct)
			assert.Equal(t, "http://"+c.want, p.PublicURL)
			assertVerified(t, p)
		})
	}
}

func TestTachometersListOverrulesATypeThatItContradicts(t *testing.T) {
	direct := listFile(t, exporterEntries(1, "agg 0 0"), backendEntry("agg", 0, 0, 1, "8000/metrics"), frontendEntry(1, "8000/metrics"))
	for _, frontendType := range []string{"dynamo", "vllm-router"} {
		p := plan(t, Job{Tachometer: direct}, env{"SRTCTL_FRONTEND_TYPE": frontendType})
		assert.Equal(t, []string{"agg-0.0 ip1:8000"}, targets(p))
		assertUnverified(t, p, "is not the list of a job whose frontend is "+frontendType)
	}

	p := plan(t, Job{Tachometer: listFile(t, twoNodeDecode(2))}, env{"SRTCTL_FRONTEND_TYPE": "vllm"})
	assert.Equal(t, append(twoNodeDecodeLeaders, "decode-0.2 ip3:7502"), targets(p))
	assertUnverified(t, p, "is not the list of a job whose frontend is vllm")
}

func TestProcessesThatVLLMsRouterMayUseAreNotDroppedInSilence(t *testing.T) {
	router := env{"SRTCTL_FRONTEND_TYPE": "vllm-router"}
	p := plan(t, Job{Tachometer: listFile(t, twoNodeDecode(1))}, router)
	assert.Equal(t, []string{"frontend-0.0 ip1:29000", "prefill-0.0 ip1:6100", "decode-0.0 ip2:6100"}, targets(p))
	assertUnverified(t, p, "1 process was left out as a follower; add --recipe$")

	onHTTPPorts := strings.NewReplacer("7500", "6100", "7501", "6100", "7502", "6100").Replace(twoNodeDecode(1))
	p = plan(t, Job{Tachometer: listFile(t, onHTTPPorts)}, router)
	assert.Contains(t, targets(p), "decode-0.1 ip3:6100")
	assertVerified(t, p)
}

func TestWhatTachometersListLacksIsNamed(t *testing.T) {
	worker := backendEntry("agg", 0, 0, 1, "7500/metrics")
	frontend := frontendEntry(1, "8000/metrics")

	p := plan(t, Job{Tachometer: listFile(t, exporterEntries(1, "agg 0 0", "agg 1 0"), worker, frontend)}, nil)
	assert.Equal(t, []string{"frontend-0.0 ip1:8000", "agg-0.0 ip1:7500"}, targets(p))
	assert.Equal(t, []string{"agg-0 n1:0", "agg-1 n1:1"}, gpus(p))
	assertUnverified(t, p, "lacks an endpoint of agg-1;")

	p = plan(t, Job{Tachometer: listFile(t, exporterEntries(1, "agg 0 0"), worker)}, nil)
	assertUnverified(t, p, "lacks an endpoint of the frontend;")

	p = plan(t, Job{Tachometer: listFile(t, worker, frontend)}, nil)
	assert.False(t, p.Unverified)
	assert.Contains(t, strings.Join(p.Warnings, "\n"), "lists no GPUs of agg-0")
}

func TestARecipeOnItsNodesFillsTheGapsInTachometersList(t *testing.T) {
	job := Job{
		Tachometer: listFile(t, backendEntry("prefill", 0, 0, 1, "7600/metrics"), frontendEntry(1, "8000/metrics")),
		Recipe:     file(t, twoNodeDecodeRecipe+"backend: {type: vllm}"),
	}
	p := plan(t, job, env{"SLURM_JOB_NODELIST": "n[1-3]"})
	assert.Equal(t, []string{"frontend-0.0 ip1:8000", "prefill-0.0 ip1:7600", "decode-0.0 n2:7501"}, targets(p))
	assert.Equal(t, []string{"prefill-0 n1:01", "decode-0 n2:01", "decode-0 n3:01"}, gpus(p))
	assertVerified(t, p)

	for _, otherNodes := range []string{"n[2-4]", "n1"} {
		p = plan(t, job, env{"SLURM_JOB_NODELIST": otherNodes})
		assert.Equal(t, []string{"frontend-0.0 ip1:8000", "prefill-0.0 ip1:7600"}, targets(p))
		assert.True(t, p.Unverified)
	}
}

func TestAnEntryThatIsNotUsedAsWrittenIsNamed(t *testing.T) {
	second := "[[endpoints]]\nurl = 'http://ip2:8180/metrics'\nfilter = 'frontend'\nnode_metadata = { frontend_index = '1' }\n"
	rest := exporterEntries(1, "agg 0 0") + backendEntry("agg", 0, 0, 1, "7500/metrics") + frontendEntry(1, "8180/metrics")
	for entry, want := range map[string]string{
		strings.Replace(second, "'frontend'", "'front'", 1): `list.toml:3: filter: expected "backend" or "frontend", not "front"`,
		strings.Replace(second, "filter", "filtre", 1):      `list.toml:1: filter: expected "backend" or "frontend", not ""`,
		strings.Replace(second, "/metrics", "/stats", 1):    "list.toml:2: url: expected the path /metrics or",
	} {
		assertUnverified(t, plan(t, Job{Tachometer: listFile(t, entry, rest)}, nil), want)
	}

	const service = "[[endpoints]]\nurl = 'http://n1:9000/x'\nfilter = 'passthrough'\nnode_metadata = { service = 'store' }\n"
	assertVerified(t, plan(t, Job{Tachometer: listFile(t, service, rest)}, nil))
}

func TestTachometersIPv6AddressesWithAndWithoutBrackets(t *testing.T) {
	list := exporterEntries(1, "agg 0 0") + backendEntry("agg", 0, 0, 1, "7500/metrics") + frontendEntry(1, "8000/metrics")
	for _, host := range []string{"[fd00::1]", "fd00::1"} {
		p := plan(t, Job{Tachometer: listFile(t, strings.ReplaceAll(list, "ip1", host))}, nil)
		assert.Equal(t, []string{"frontend-0.0 [fd00::1]:8000", "agg-0.0 [fd00::1]:7500"}, targets(p))
		assertVerified(t, p)
	}
}

func TestGPUExportersOnTwoPortsAreNamed(t *testing.T) {
	p := plan(t, Job{Tachometer: listFile(t, strings.Replace(twoNodeDecode(2), "n3:9555", "n3:9556", 1))}, nil)
	assert.Equal(t, 9555, p.PowerPort)
	assert.Contains(t, strings.Join(p.Warnings, "\n"), "on ports 9555 and 9556")
}

func TestAWrongTachometerListNamesFileLineAndRemedy(t *testing.T) {
	worker := backendEntry("agg", 0, 0, 1, "7500/metrics") // 8 lines
	second := func(old, replacement string) string { return worker + strings.Replace(worker, old, replacement, 1) }
	for text, want := range map[string]string{
		"":                                       "list.toml:1: no worker is listed",
		"name: a recipe":                         "list.toml:1: ",
		strings.Repeat("key = 1\n", 8193):        "list.toml:8193: expected [[endpoints]] within every 64 KiB",
		"endpoints = 3":                          "list.toml:1: ",
		worker + "[[endpoints]]\nurl = \"http":   "list.toml:10: ",
		second("7500", "port"):                   "list.toml:10: url: expected one such as",
		second("http://", "http://me:hunter2@/"): "list.toml:10: url: expected one such as",
		second("7500", "7501"):                   "list.toml:10: url: expected one for each process",
		second(`index" = "0"`, `index" = "1"`):   "list.toml:10: url: expected one for each worker",
		second(`"backend"`, "3"):                 "list.toml:11: this key cannot hold a TOML integer: ",
		second(`"n1"`, `"n2"`):                   "list.toml:13: hostname: expected n1",
		second(`"0"`, `"-1"`):                    "list.toml:14: worker_index: expected a whole number",
		second(`"agg"`, `"encode"`):              "list.toml:16: worker_role: expected one of prefill, decode, agg",
		second(`"worker_role" = "agg"`, ""):      "list.toml:9: worker_role: expected one of",
		worker + exporterEntries(1, "agg 0 x"):   "list.toml:17: 0: expected the process that uses this GPU; worker_process",
	} {
		p, err := try(Job{Tachometer: listFile(t, text), Targets: []string{"agg=extra:1"}}, nil)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "give the tachometer_config.toml that srt-slurm wrote")
		require.NotErrorAs(t, err, new(FlagError), "so that a command still runs")
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Equal(t, []string{"agg-0.0 extra:1"}, targets(p))
	}

	_, err := try(Job{Tachometer: "a", File: "b"}, nil)
	require.ErrorAs(t, err, new(FlagError))
}

func TestAnOversizedFileIsRefusedUnread(t *testing.T) {
	const limit = 8 << 20
	path := listFile(t)
	for _, job := range []Job{{Tachometer: path}, {Recipe: path}, {File: path}} {
		require.NoError(t, os.Truncate(path, limit+1))
		_, err := try(job, nil)
		require.ErrorContains(t, err, "is larger than 8 MiB")

		require.NoError(t, os.Truncate(path, limit))
		_, err = try(job, nil)
		assert.NotContains(t, err.Error(), "is larger")
	}
}

func TestTachometersListIsUsedThoughTheRecipeIsWrong(t *testing.T) {
	p, err := try(Job{Tachometer: listFile(t, twoNodeDecode(1)), Recipe: file(t, "resources: [")}, nil)
	require.ErrorContains(t, err, "in.yaml")
	assert.Equal(t, twoNodeDecodeLeaders, targets(p))
}

func TestTachometersListIsUsedThoughTheTypeIsUnknown(t *testing.T) {
	p, err := try(Job{Tachometer: listFile(t, twoNodeDecode(1))}, env{"SRTCTL_FRONTEND_TYPE": "newcomer"})
	require.ErrorContains(t, err, "SRTCTL_FRONTEND_TYPE")
	assert.Equal(t, twoNodeDecodeLeaders, targets(p))
}

func TestTheRecipeIsUsedThoughTachometersListIsWrong(t *testing.T) {
	p, err := try(Job{Tachometer: listFile(t, "[[endpoints"), Recipe: file(t, twoNodeDecodeRecipe), Nodelist: "n[1-3]"}, nil)
	require.ErrorContains(t, err, "list.toml:1: ")
	assert.Contains(t, targets(p), "decode-0.0 n2:7501")
	assert.Len(t, p.GPUs, 6)
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	recipe := testkit.Read(t, "../examples/recipes/smg-sweep.yaml")
	list := twoNodeDecode(1)
	wantOfRecipe := plan(t, Job{Recipe: file(t, recipe), Nodelist: "n[1-2]"}, nil)
	wantOfList := plan(t, Job{Tachometer: listFile(t, list), AllRanks: true}, nil)

	for _, saved := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		save := func(text string) string {
			encoded, err := saved.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			require.NoError(t, err)
			return encoded
		}
		assert.Equal(t, wantOfRecipe, plan(t, Job{Recipe: file(t, save(recipe)), Nodelist: "n[1-2]"}, nil))
		assert.Equal(t, wantOfList, plan(t, Job{Tachometer: listFile(t, save(list)), AllRanks: true}, nil))
	}
}
