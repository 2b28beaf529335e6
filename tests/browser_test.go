//go:build integration

package tests

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestIntegrationReportWorksInABrowser(t *testing.T) {
	t.Parallel()
	const label = `</script><img src=x onerror="console.error(1)">`
	dir := campaign(t)[0]
	testkit.Write(t, filepath.Join(dir, "raw_prometheus.2.jsonl"), record(1, label, vllmBody)+record(2, label, vllmBody))
	process(t, dir)
	page := testkit.Write(t, filepath.Join(dir, "driven.html"),
		testkit.Read(t, dir, "processed", "report.html")+"<script>"+testkit.Read(t, "testdata", "drive_report.js")+"</script>")

	args := []string{
		"chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + t.TempDir(), "--enable-logging=stderr",
		"--window-size=1400,2000", "--virtual-time-budget=10000", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	browser := start(t, append(args, "file://"+page)...).exits(0)
	assert.NotContains(t, browser.stderr.String(), "CONSOLE", "a request that the page's policy blocks shows here too")
	seen, err := url.PathUnescape(regexp.MustCompile(`<title>(.*)</title>`).FindStringSubmatch(browser.stdout.String())[1])
	require.NoError(t, err)
	// Energy against throughput; then output tokens, running requests and power.
	assert.JSONEq(t, testkit.JSON(t, map[string]any{
		"charts": 4, "drawn": 4, "zoomed": true, "sharedCursor": true, "reset": true, "workers": []string{"agg-0", label}, "images": 0, "requests": 0,
	}), seen)
}
