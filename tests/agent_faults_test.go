package tests

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestAgentRetriesAGPUThatWasLostAtItsStart(t *testing.T) {
	eachSource(t, func(t *testing.T, source string) {
		n := node(t, source)
		mendFirst, mendSecond := n.fault("lost0"), n.fault("lost1")
		assert.Contains(t, n.run("check").exits(1).stderr.String(), "sees no GPU that it can read")

		a := n.serve()
		status, health := a.get("/health")
		assert.Equal(t, http.StatusServiceUnavailable, status)
		assert.Equal(t, "0 of 2 GPUs give their power\n", health)

		mendSecond()
		a.await(0)
		mendFirst()
		a.await(8)
		_, labels := a.readings("0")
		assert.Equal(t, "GPU-simulated-0", labels["UUID"])
		assert.Equal(t, 2, strings.Count(a.stderr.String(), "a GPU is left out"), "once for each")
		assert.Equal(t, 2, strings.Count(a.stderr.String(), "can now be read"))
	})
}

func TestOnlyNVMLSurvivesAHungGPU(t *testing.T) {
	eachSource(t, func(t *testing.T, source string) {
		n := node(t, source)
		a := n.serve("--interval", "200ms")
		mend := n.fault("wedged0")

		want := map[string]string{"nvml": "1 of 2", "dcgm": "0 of 2"}[source]
		eventually(t, want+" GPUs are left", func() bool {
			_, health := a.get("/health")
			return strings.HasPrefix(health, want)
		})
		mend()
		a.await(8)
	})
}

func TestABoardThatMIGHasSplitIsNotMeasured(t *testing.T) {
	eachSource(t, func(t *testing.T, source string) {
		n := node(t, source)
		n.fault("mig1")
		check := n.run("check", "--duration", "2s")
		a := n.serve()

		_, whole := a.readings("0")
		values, split := a.readings("1")
		assert.NotContains(t, whole, "GPU_I_PROFILE")
		assert.Equal(t, "mig-board", split["GPU_I_PROFILE"])
		assert.InDelta(t, 500, values["POWER_USAGE"], 60.001)
		assert.Equal(t, 1, strings.Count(a.stderr.String(), "MIG has split a GPU"))

		_, port, err := net.SplitHostPort(a.address)
		require.NoError(t, err)
		dir := t.TempDir()
		run(t, powerRun(t, dir, []string{"--power"}, []string{"--gpus", "agg=127.0.0.1:0,1", "--power-port", port}, sweep(t, dir, "1:1"))...)
		assert.Contains(t, testkit.Read(t, dir, "power/manifest.json"), "mig_instance_unsupported")
		assert.NotContains(t, testkit.Read(t, dir, "power/samples.csv"), "GPU-simulated-1")
		assert.False(t, power(t, 3, dir).Windows[0].PowerValid)

		assert.Regexp(t, `GPU-simulated-1 .*FAILED: MIG has split it`, check.exits(3).stdout.String())
	})
}

func TestAgentCheckAllowsForTheAverage(t *testing.T) {
	eachSource(t, func(t *testing.T, source string) {
		n := node(t, source)
		n.fault("step") // the integral lags by 300 J of 1,900
		assert.Contains(t, n.run("check", "--duration", "4s").exits(0).stdout.String(), "averaged over 1 s")
	})
}

func TestAgentCheckGivesNoEnergyForACounterThatWasReset(t *testing.T) {
	t.Parallel()
	n := node(t, "nvml")
	n.fault("reset")
	stdout := n.run("check", "--json", "--duration", "3s").exits(3).stdout.String()
	assert.Contains(t, stdout, `"energy_counter_j": null`)
	assert.Contains(t, stdout, "fell or jumped")
}
