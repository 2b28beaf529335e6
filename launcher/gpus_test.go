package launcher

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

// twoWorkers has two GPUs on each of two nodes.
const twoWorkers = `
resources: {gpus_per_node: 2, agg_nodes: 2, agg_workers: 2}
frontend: {type: dynamo}
backend: {type: vllm}
`

// batchScript is on n1, under a device cgroup.
var batchScript = env{
	"SLURM_JOB_ID": "9", "SLURM_JOB_NODELIST": "n[1-2]", "SLURMD_NODENAME": "n1", "SLURM_JOB_GPUS": "4,5", "CUDA_VISIBLE_DEVICES": "0,1",
}

func (e env) with(pairs ...string) env {
	changed := maps.Clone(e)
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		changed[name] = value
	}
	return changed
}

// record is what scontrol says of a job. Each entry is "NODES GRES".
func record(ids string, entries ...string) string {
	text := ids + " JobName=JobId=9 Nodes=n2\n   NumNodes=2 NumCPUs=2\n   JOB_GRES=gpu:4\n"
	for _, entry := range entries {
		nodes, gres, _ := strings.Cut(entry, " ")
		text += fmt.Sprintf("     Nodes=%s CPU_IDs=0-3 Mem=0 GRES=%s\n", nodes, gres)
	}
	return text + "   TresPerNode=gres:gpu:2\n\n"
}

func answers(output string) func(string) (string, error) {
	return func(string) (string, error) { return output, nil }
}

func noScontrol(string) (string, error) { return "", errors.New("there is no scontrol here") }

func assertWarns(t *testing.T, p schema.Plan, pattern string) {
	t.Helper()
	require.Len(t, p.Warnings, 1)
	assert.Regexp(t, pattern, p.Warnings[0])
}

func TestScontrolTellsTheGPUsOfOtherNodes(t *testing.T) {
	for output, want := range map[string]string{
		record("JobId=9", "n1 gpu:2(IDX:4-5)", "n2 gpu:h100:2(IDX:0,3)"):                 "03",
		record("JobId=9", "n[1-2] nic:1(IDX:0),gpu:2(IDX:4-5)"):                          "45",
		record("JobId=9", "n2 gpu:v100:1(IDX:6),gpu:t4:0(IDX:N/A),gpu:a100:1(IDX:2)"):    "26",
		record("JobId=9", "n2 gpu:8(IDX:0-7)"):                                           "01",
		strings.Replace(record("JobId=9", "n2 gpu(IDX:2-3)"), " GRES=", " GRES_IDX=", 1): "23",
		record("JobId=9", "N2.cluster gpu:2(IDX:2-3)"):                                   "23",
		record("JobId=9", "n[1-2] "):                                                     "01", // SLURM manages no GPUs
		record("JobId=9 ArrayJobId=9 ArrayTaskId=2", "n2 gpu:2(IDX:2-3)") + record("JobId=10 ArrayJobId=9 ArrayTaskId=1", "n2 gpu:2(IDX:0-1)"): "23",
		record("JobId=9 HetJobId=9 HetJobOffset=0", "n1 gpu:2(IDX:4-5)") + record("JobId=10 HetJobId=9 HetJobOffset=1", "n2 gpu:2(IDX:6-7)"):   "67",
	} {
		p := plan(t, Job{Recipe: file(t, twoWorkers), ShowJob: answers(output)}, batchScript)
		assert.Equal(t, []string{"agg-0 n1:45", "agg-1 n2:" + want}, gpus(p), output)
		assert.Equal(t, new(1), p.GPUs[3].JobIndex)
		assert.Equal(t, "scontrol", p.JobGPUs[1].Source)
		assertVerified(t, p)
	}
}

func TestAnotherNodeIsNeverGuessedInSilence(t *testing.T) {
	for name, showJob := range map[string]func(string) (string, error){
		"not asked":   nil,
		"missing":     noScontrol,
		"garbage":     answers("<html>"),
		"another job": answers(record("JobId=19", "n2 gpu:2(IDX:2-3)")),
		"no indexes":  answers(record("JobId=9", "n2 gpu:2")),
		"slices":      answers(record("JobId=9", "n2 gpu:1g.10gb:2(IDX:8-9)")),
		"shares":      answers(record("JobId=9", "n2 shard:2(0/8,2/8)")),
		"two groups":  answers(record("JobId=9", "n2 gpu:2(IDX:0-1)") + record("JobId=10 HetJobId=9", "n2 gpu:2(IDX:2-3)")),
		"three groups": answers(record("JobId=9", "n2 gpu:2(IDX:0-1)") + record("JobId=10 HetJobId=9", "n2 gpu:2(IDX:2-3)") +
			record("JobId=11 HetJobId=9", "n2 gpu:2(IDX:4-5)")),
		"a group of slices beside one of boards": answers(record("JobId=9", "n2 gpu:1g.10gb:2(IDX:8-9)") +
			record("JobId=10 HetJobId=9", "n2 gpu:2(IDX:2-3)")),
		"endless": answers(record("JobId=9", "n[1-999999999] gpu:2(IDX:2-3)")),
	} {
		t.Run(name, func(t *testing.T) {
			p := plan(t, Job{Recipe: file(t, twoWorkers), ShowJob: showJob}, batchScript)
			assert.Equal(t, []string{"agg-0 n1:45", "agg-1 n2:01"}, gpus(p))
			assert.Equal(t, []schema.JobGPUs{{Host: "n1", Indexes: []int{4, 5}, Source: "SLURM_JOB_GPUS"}, {Host: "n2"}}, p.JobGPUs)
			assertWarns(t, p, "^could not tell which GPUs the job holds on n2 .*--job-gpus n2:")
		})
	}
}

func TestVariablesTellOfTheirOwnNode(t *testing.T) {
	inStep := batchScript.with("SLURMD_NODENAME=n2", "SLURM_STEP_ID=0")
	withoutSlurms := batchScript.with("SLURM_JOB_GPUS=")
	for name, c := range map[string]struct {
		env    env
		n1, n2 string
		untold string
	}{
		"a step inherits the batch node's":   {inStep, "01", "01", "n1, n2"},
		"a step has its own":                 {inStep.with("SLURM_STEP_GPUS=2,3"), "01", "23", "n1"},
		"a step has too few to be the job's": {inStep.with("SLURM_STEP_GPUS=3"), "01", "01", "n1, n2"},
		"an interactive step is no step":     {batchScript.with("SLURM_STEP_ID=4294967290"), "45", "01", "n2"},
		"the node has no name":               {batchScript.with("SLURMD_NODENAME="), "01", "01", "n1, n2"},
		"CUDA's may be renumbered":           {withoutSlurms, "01", "01", "n1, n2"},
		"CUDA's are not renumbered":          {withoutSlurms.with("CUDA_VISIBLE_DEVICES=7,6"), "76", "01", "n2"},
		"there are no device files":          {batchScript.with("SLURM_JOB_GPUS=NoDevFiles"), "01", "01", "n1, n2"},
	} {
		t.Run(name, func(t *testing.T) {
			p := plan(t, Job{Recipe: file(t, twoWorkers), ShowJob: noScontrol}, c.env)
			assert.Equal(t, []string{"agg-0 n1:" + c.n1, "agg-1 n2:" + c.n2}, gpus(p))
			assertWarns(t, p, "holds on "+c.untold+` \(`)
		})
	}
}

func TestAJobOfOneNodeNeedsNoScontrol(t *testing.T) {
	job := Job{Recipe: file(t, strings.Replace(twoWorkers, "agg_nodes: 2", "agg_nodes: 1", 1)), Nodelist: "n1"}
	job.ShowJob = func(string) (string, error) { panic("the variables are enough") }

	inStep := batchScript.with("SLURM_JOB_NODELIST=n1", "SLURM_STEP_ID=1", "SLURM_STEP_GPUS=5")
	for _, e := range []env{{"SLURM_JOB_GPUS": "4,5"}, {"SLURM_STEP_GPUS": "4,5"}, inStep} {
		p := plan(t, job, e)
		assert.Equal(t, []string{"agg-0 n1:4", "agg-1 n1:5"}, gpus(p), e)
		assertVerified(t, p)
	}
}

func TestOutsideAJobOnlyThisMachineFollowsCUDA(t *testing.T) {
	job := Job{Recipe: file(t, twoWorkers), Nodelist: "n[1-2]", Hostname: "n2.cluster"}
	p := plan(t, job, env{"CUDA_VISIBLE_DEVICES": "2,3"})
	assert.Equal(t, []string{"agg-0 n1:01", "agg-1 n2:23"}, gpus(p))
	assertVerified(t, p)

	p = plan(t, job, env{"CUDA_VISIBLE_DEVICES": "GPU-b,GPU-a"})
	assert.Equal(t, []any{"GPU-a", false, new(1)}, []any{p.GPUs[3].UUID, p.GPUs[3].Located(), p.GPUs[3].JobIndex})
}

func TestJobGPUsFlagComesFirst(t *testing.T) {
	p := plan(t, Job{Recipe: file(t, twoWorkers), JobGPUs: []string{"n[1-2]:6-7"}}, batchScript)
	assert.Equal(t, []string{"agg-0 n1:67", "agg-1 n2:67"}, gpus(p))
	assertVerified(t, p)

	for _, flags := range [][]string{{"n1"}, {":0"}, {"n1:"}, {"n1:x"}, {"n[1:0"}, {"n1:0", "N1:1"}} {
		_, err := try(Job{Recipe: file(t, twoWorkers), JobGPUs: flags}, batchScript)
		require.ErrorAs(t, err, new(FlagError), flags)
	}
}

func TestGPUsBeyondTheJobsGetNoIndex(t *testing.T) {
	p := plan(t, Job{Recipe: file(t, twoWorkers), ShowJob: answers(record("JobId=9", "n2 gpu:1(IDX:1)"))}, batchScript)
	assert.Equal(t, []string{"agg-0 n1:45", "agg-1 n2:1-1"}, gpus(p))
	assertWarns(t, p, "more GPUs on n2 than the job holds.* holds 1 on n2")
}

func TestTachometersIndexesAreTheJobs(t *testing.T) {
	list := exporterEntries(1, "agg 0 0") + backendEntry("agg", 0, 0, 1, "8000/metrics") + frontendEntry(1, "8000/metrics")
	asListed := plan(t, Job{Tachometer: listFile(t, list)}, nil).GPUs

	p := plan(t, Job{Tachometer: listFile(t, list)}, env{"SLURMD_NODENAME": asListed[0].Host, "SLURM_JOB_GPUS": "4,5,6,7"})
	require.Len(t, p.GPUs, len(asListed))
	for i, g := range p.GPUs {
		assert.Equal(t, 4+asListed[i].Index, g.Index)
	}
}

func TestListsOfGPUs(t *testing.T) {
	confined := batchScript.with("SLURM_JOB_GPUS=1,2,5", "CUDA_VISIBLE_DEVICES=0,1,2")
	unconfined := confined.with("CUDA_VISIBLE_DEVICES=2", "GPU_DEVICE_ORDINAL=1,2,5")
	inStep := confined.with("SLURM_JOB_NODELIST=n1", "SLURM_STEP_ID=0", "SLURM_STEP_GPUS=5", "CUDA_VISIBLE_DEVICES=0")
	for _, c := range []struct {
		list    string
		env     env
		want    string
		warning string
	}{
		{"1,5", confined, "15", ""},
		{"0,1", confined, "01", "agg-0 is given GPUs 0,1 of localhost, but by SLURM_JOB_GPUS the job holds 1,2,5 .*job:0,1"},
		{"job", confined, "125", ""},
		{"job:2,0", unconfined, "51", ""},
		{"job:1", nil, "1", ""},
		{"cuda:0,2", confined, "15", ""},
		{"cuda:1,2", confined, "25", ""},
		{"cuda:1,2", unconfined, "12", ""},
		{"cuda:5", unconfined, "5", ""},
		{"cuda:0", inStep, "5", ""},
		{"cuda:1", confined.with("CUDA_VISIBLE_DEVICES=1"), "2", "could not tell whether the indexes after cuda: are the job's"},
		{"cuda:3", env{"CUDA_VISIBLE_DEVICES": "3"}, "3", ""},
	} {
		inFile := file(t, fmt.Sprintf("frontend: {type: vllm}\nprocesses: [{role: agg, host: localhost, gpus: %q}]", c.list))
		for _, job := range []Job{{GPUs: []string{"agg=localhost:" + c.list}}, {File: inFile}} {
			p := plan(t, job, c.env)
			assert.Equal(t, []string{"agg-0 localhost:" + c.want}, gpus(p), c.list)
			if c.warning == "" {
				assertVerified(t, p)
			} else {
				assertWarns(t, p, c.warning)
			}
		}
	}
}

func TestAllOfTheJobMustBeKnownEverywhere(t *testing.T) {
	p := plan(t, Job{GPUs: []string{"agg=n1:job", "agg=n2:job"}, ShowJob: noScontrol}, batchScript)
	assert.Empty(t, p.GPUs)
	assertUnverified(t, p, "could not tell which GPUs the job holds on n2 .*no scontrol here")
}

func TestAStepsGPUsAreNotAllOfTheJobs(t *testing.T) {
	inStep := batchScript.with("SLURM_JOB_GPUS=0,1,2,3", "SLURM_STEP_ID=1", "SLURM_STEP_GPUS=0")
	p := plan(t, Job{GPUs: []string{"agg=n1:job"}, ShowJob: noScontrol}, inStep)
	assert.Empty(t, p.GPUs)
	assertUnverified(t, p, "could not tell which GPUs the job holds on n1")
}

func TestAHurriedJobDoesNotAskOnlyToCheck(t *testing.T) {
	job := Job{GPUs: []string{"agg=n1:4", "agg=n2:0"}, Hurried: true, ShowJob: func(string) (string, error) { panic("it was asked") }}
	assert.Equal(t, []schema.JobGPUs{{Host: "n1", Indexes: []int{4, 5}, Source: "SLURM_JOB_GPUS"}}, plan(t, job, batchScript).JobGPUs)
}

func TestUUIDs(t *testing.T) {
	const amd = "6699c0a8-4200-4242-037f-f97e6cae0f09"
	p := plan(t, Job{GPUs: []string{"prefill=[::1]:GPU-a," + amd + ",3", "decode=[::1]:cuda:gpu-A"}}, nil)
	var got []string
	for _, g := range p.GPUs {
		got = append(got, fmt.Sprint(g.Worker, " ", g.Index, " ", g.UUID))
	}
	assert.Equal(t, []string{"prefill-0 3 ", "prefill-0 -1 GPU-a", "prefill-0 -2 " + amd, "decode-0 -1 gpu-A"}, got)

	for list, want := range map[string]string{
		"GPU-a,GPU-A": "each GPU once",
		"MIG-1234":    "MIG slice",
		"cuda:":       "is the variable that holds them set",
		"jobs:0":      "expected job: or cuda:",
		"8f6e5a1c":    "may also be a UUID",
		"GPU-\x1b[0m": "expected GPU indexes",
	} {
		_, err := try(Job{GPUs: []string{"agg=n1:" + list}}, nil)
		assert.ErrorContains(t, err, want, list)
	}
}

func FuzzScontrol(f *testing.F) {
	f.Add(record("JobId=9 HetJobId=9 HetJobOffset=0", "n[1-2] gpu:h100:2(IDX:0,3),nic:1"))
	f.Fuzz(func(t *testing.T, output string) {
		p := plan(t, Job{GPUs: []string{"agg=n2:job:0,1"}, ShowJob: answers(output)}, batchScript)
		require.Len(t, p.GPUs, 2)
		assert.NotEqual(t, p.GPUs[0].Index, p.GPUs[1].Index)
	})
}
