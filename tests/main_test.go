// Package tests runs the built programs as users do. Tests named TestIntegration
// need other programs too, and the build tag "integration".
package tests

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// plainPath finds the programs as they are shipped, even if PATH finds them built with the race detector.
var plainPath string

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them can run than there are cores.
	_ = flag.Set("test.parallel", "6")
	dir, err := os.MkdirTemp("", "srtscope-bin")
	must(err)

	buildOntoPath(filepath.Join(dir, "plain"))
	plainPath = os.Getenv("PATH")
	if underRaceDetector() {
		buildOntoPath(filepath.Join(dir, "race"), "RACE=1")
		// Reports go to files, since a program that a test kills has no exit status to tell of them.
		must(os.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+filepath.Join(dir, "report")))
	}

	status := m.Run()
	if printRaces(filepath.Join(dir, "report.*")) {
		status = 1
	}
	must(os.RemoveAll(dir))
	os.Exit(status)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func buildOntoPath(bin string, variables ...string) {
	args := []string{"--no-print-directory", "-C", testkit.Root(), "BIN=" + bin, "build", "sim"}
	if output, err := exec.Command("make", append(args, variables...)...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	must(os.Setenv("PATH", bin+":"+os.Getenv("PATH")))
}

func underRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func printRaces(pattern string) (found bool) {
	paths, err := filepath.Glob(pattern)
	must(err)
	for _, path := range paths {
		report, err := os.ReadFile(path)
		must(err)
		fmt.Printf("FAIL: a built program has a data race\n%s\n", report)
	}
	return len(paths) > 0
}

// patience bounds every wait. It is generous, since no test measures speed.
const patience = 3 * time.Minute

// program is a process that a test started.
type program struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr syncBuffer
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// start runs a program in the background, until the test ends at the latest.
func start(t testing.TB, args ...string) *program {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	p := &program{Cmd: exec.CommandContext(ctx, args[0], args[1:]...), t: t}
	p.Stdout, p.Stderr, p.WaitDelay = &p.stdout, &p.stderr, 5*time.Second
	require.NoError(t, p.Start())
	t.Cleanup(func() {
		cancel()
		_ = p.Wait()
	})
	return p
}

// exits waits for the program, and requires its exit status.
func (p *program) exits(status int) *program {
	p.t.Helper()
	_ = p.Wait()
	require.Equal(p.t, status, p.ProcessState.ExitCode(), "%v\n%s\n%s", p.Args, p.stdout.String(), p.stderr.String())
	return p
}

// run requires a program to succeed, and returns its output.
func run(t testing.TB, args ...string) string {
	t.Helper()
	return start(t, args...).exits(0).stdout.String()
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, patience, 10*time.Millisecond, what)
}

// awaitText waits until the file holds text.
func awaitText(t testing.TB, path, text string) {
	t.Helper()
	eventually(t, path+" holds "+text, func() bool {
		data, err := os.ReadFile(path)
		return err == nil && strings.Contains(string(data), text)
	})
}

// freeAddress returns a loopback address for a program that cannot pick its own port.
func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// serve returns the URL of the metrics of a server on loopback.
func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL + "/metrics"
}

func serveText(t testing.TB, body string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
}

const vllmBody = "vllm:num_requests_running 1\n"

// capture returns the arguments of a run with one aggregate worker.
func capture(url, dir string, more ...string) []string {
	return append([]string{"srt-capture", "run", "--min-free", "0", "--target", "agg=" + url, "--log-dir", dir}, more...)
}

func state(t testing.TB, dir string) schema.Capture {
	return testkit.Decode[schema.Capture](t, testkit.Read(t, dir, "capture.json"))
}

func process(t testing.TB, dir string, flags ...string) schema.Summary {
	t.Helper()
	return testkit.Decode[schema.Summary](t, run(t, append([]string{"srt-process", "--json", dir}, flags...)...))
}

func table[T any](t testing.TB, dir, name string) []T {
	return testkit.Rows[T](t, filepath.Join(dir, "processed", name+".parquet"))
}
