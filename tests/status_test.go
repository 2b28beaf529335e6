package tests

import (
	"fmt"
	"net"
	"net/http/httptest"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/sim"
	"srtscope/internal/testkit"
	"srtscope/schema"
)

// simulatedJob is a deployment that the test itself serves, so that it can take a server away.
type simulatedJob struct {
	flags   []string
	servers map[string]*httptest.Server // by worker
}

func serveSimulation(t *testing.T) simulatedJob {
	const host = "127.0.0.1"
	d := sim.New([]sim.Place{{Role: "frontend", Host: host}, {Role: "prefill", Host: host}, {Role: "decode", Host: host}}, sim.Healthy)
	job := simulatedJob{servers: map[string]*httptest.Server{}}
	for _, s := range d.Servers {
		server := httptest.NewServer(s.Handler)
		t.Cleanup(server.Close)
		job.servers[s.Worker] = server
		job.flags = append(job.flags, "--target", s.Role+"="+server.URL+"/metrics")
		if len(s.GPUs) > 0 {
			job.flags = append(job.flags, "--gpus", fmt.Sprintf("%s=%s:%d,%d", s.Role, host, s.GPUs[0], s.GPUs[1]))
		}
	}

	exporter := httptest.NewServer(d.Exporters[host])
	t.Cleanup(exporter.Close)
	job.flags = append(job.flags, "--power", "--power-port", fmt.Sprint(exporter.Listener.Addr().(*net.TCPAddr).Port))
	return job
}

func (j simulatedJob) record(t *testing.T, dir string, more ...string) *program {
	args := append([]string{"srt-capture", "run", "--min-free", "0", "--interval", "200ms", "--log-dir", dir}, j.flags...)
	return start(t, append(args, more...)...)
}

func status(t *testing.T, dir string, exit int) schema.Status {
	t.Helper()
	return testkit.Decode[schema.Status](t, start(t, "srt-process", "status", dir, "--json").exits(exit).stdout.String())
}

func awaitStatus(t *testing.T, dir, text string) {
	t.Helper()
	require.Eventually(t, func() bool {
		output, _ := exec.Command("srt-process", "status", dir).Output() // its exit status is for the test to check
		return strings.Contains(string(output), text)
	}, patience, 100*time.Millisecond, text)
}

func TestStatusFollowsTheSimulatedDeployment(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	assert.Contains(t, start(t, "srt-process", "status", dir).exits(1).stderr.String(), "has no capture")

	job := serveSimulation(t)
	sidecar := job.record(t, dir)
	awaitStatus(t, dir, "running; 3 of 3 targets up")
	awaitStatus(t, dir, "W on 4 GPUs")
	watching := start(t, "srt-process", "status", dir, "--watch", "--json")
	eventually(t, "the watch has begun", func() bool { return watching.stdout.String() != "" })

	require.NoError(t, sidecar.Process.Signal(syscall.SIGTERM))
	sidecar.exits(0)

	s := status(t, dir, 0)
	assert.Equal(t, schema.CaptureFinished, s.State)
	assert.True(t, s.Simulated)
	assert.InDelta(t, 4*100, *s.TotalGPUPowerW, 4*2, "four GPUs at rest, with their ripple")
	assert.Equal(t, 0.0, *s.Targets[2].Running)

	lines := strings.Split(strings.TrimSpace(watching.exits(0).stdout.String()), "\n")
	assert.Equal(t, schema.CaptureRunning, testkit.Decode[schema.Status](t, lines[0]).State)
	assert.Equal(t, schema.CaptureFinished, testkit.Decode[schema.Status](t, lines[len(lines)-1]).State)
}

func TestStatusShowsADownTargetAndThenAKilledSidecar(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	job := serveSimulation(t)
	sidecar := job.record(t, dir, "--compress")
	awaitStatus(t, dir, "3 of 3 targets up")

	job.servers["decode-0"].Close()
	awaitStatus(t, dir, "connection refused")
	s := status(t, dir, 3)
	assert.Equal(t, schema.CaptureRunning, s.State)
	assert.True(t, s.Targets[2].Down())
	assert.Nil(t, s.Targets[2].Waiting)

	require.NoError(t, sidecar.Process.Kill())
	sidecar.exits(-1)
	assert.Equal(t, schema.CaptureDead, status(t, dir, 3).State)
	assert.Contains(t, start(t, "srt-process", "status", dir, "--watch").exits(3).stdout.String(), "its process is gone")
}
