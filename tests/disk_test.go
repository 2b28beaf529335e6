//go:build integration

package tests

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

// onDisk runs shell commands as root with mounts of their own. They find a mount point in $DISK, and args in "$@".
func onDisk(t *testing.T, disk, commands string, args ...string) *program {
	return start(t, append([]string{"unshare", "--mount", "env", "DISK=" + disk, "sh", "-ec", commands, "sh"}, args...)...)
}

// noise is a body that takes room even when it is compressed.
func noise(w http.ResponseWriter, _ *http.Request) {
	for i := range 6000 {
		fmt.Fprintf(w, "vllm:many{id=\"%d\"} %d\n", i, rand.Int32())
	}
}

func TestIntegrationTheDiskFillsAndIsFreed(t *testing.T) {
	t.Parallel()
	for _, compress := range []string{"--compress=false", "--compress=true"} {
		disk, saved := t.TempDir(), t.TempDir()
		benchmark := `sleep 1.5; cat /dev/zero >"$DISK/fill" || true; sleep 3; rm "$DISK/fill"; sleep 3; exit 6`
		p := onDisk(t, disk, `mount -t tmpfs -o size=4m none "$DISK"; trap 'cp -r "$DISK"/* `+saved+`' EXIT; "$@"`,
			capture(serve(t, noise), disk, compress, "--", "sh", "-c", benchmark)...).exits(6)
		assert.Contains(t, p.stderr.String(), "no space left")

		counts := state(t, saved).Targets[0]
		assert.Positive(t, counts.Dropped)
		assert.Equal(t, counts.Stored, process(t, saved).Scrapes, "all that was written is read")
		segments := testkit.Glob(t, saved, "raw_prometheus*")
		assert.Greater(t, len(segments), 1, "it went on once there was room")
		if strings.HasSuffix(compress, "true") {
			assert.Contains(t, run(t, "zstd", "-dc", segments[0]), `vllm:many{id=\"5999\"} `)
		}
	}
}

func TestIntegrationTheDiskIsReadOnly(t *testing.T) {
	t.Parallel()
	disk := t.TempDir()
	p := onDisk(t, disk, `mount -t tmpfs -o ro none "$DISK"; "$@"`, capture(serveText(t, vllmBody), disk, "--", "sh", "-c", "exit 6")...).exits(6)
	assert.Regexp(t, "NOTHING WAS CAPTURED.*read-only", p.stderr.String())
}

// A FUSE mount that nobody serves makes every system call on it wait.
func TestIntegrationTheDiskStalls(t *testing.T) {
	t.Parallel()
	const stall = `mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 none "$DISK"`
	url, disk := serveText(t, vllmBody), t.TempDir()
	p := onDisk(t, disk, `exec 3<>/dev/fuse; `+stall+`; "$@"`, capture(url, disk, "--", "sh", "-c", "exit 6")...).exits(6)
	assert.Regexp(t, "NOTHING WAS CAPTURED.*stalled", p.stderr.String())

	p = onDisk(t, disk, `exec 3<>/dev/fuse; "$@"`, capture(url, disk, "--max-queue", "1500", "--", "sh", "-c", "sleep 1.5; "+stall+"; sleep 6; exit 6")...).exits(6)
	assert.Regexp(t, "(?s)--max-queue.*stalled", p.stderr.String())
	assert.Positive(t, process(t, disk).Samples, "what was written before is there")
}

func TestIntegrationTheProcessorRunsOutOfDisk(t *testing.T) {
	t.Parallel()
	disk, saved, runs := t.TempDir(), t.TempDir(), campaign(t)
	p := onDisk(t, disk, `mount -t tmpfs -o size=1m none "$DISK"; srt-process "$1" --out "$DISK"; cp -r "$DISK" "$3/before"
		cat /dev/zero >"$DISK/.fill" || true; truncate -s -20K "$DISK/.fill"
		trap 'cp -r "$DISK" "$3/after"' EXIT; srt-process "$2" --out "$DISK"`, runs[0], runs[1], saved).exits(1)
	assert.Regexp(t, "srt-process: .*no space left", p.stderr.String())
	assert.Equal(t, outputs(t, filepath.Join(saved, "before")), outputs(t, filepath.Join(saved, "after")))
}
