package tests

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

func TestGoldenCampaignReport(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	twoDeployments(t, s.dir)
	const both = ` 'small=runs/small-*' 'big=runs/big-*'`

	s.run("srt-process report" + both + " --slo 'ttft_p99<1s' --by cost --gpu-hour 2 --kwh 0.2 -o campaign.html")
	golden(t, "campaign-report.txt", reportText(t, testkit.Read(t, s.dir, "campaign.html")))

	s.run("srt-process report" + both + " --slo 'ttft_p99<50ms' -o campaign.html")
	s.run("srt-process report runs/big-1 -o one.html --markdown")
	s.run("srt-process report runs/big-1 -o - | tail -1")
	s.run("echo mine > notes.html")
	for _, wrong := range []string{
		both,
		both + " -o notes.html",
		both + " -o runs/big-1/processed/report.html",
		both + " -o runs/big-1/results/c8.json",
		both + " -o raw_prometheus.jsonl",
		both + " --by cost -o new.html",
		" runs/huge-1 -o new.html",
	} {
		s.run("srt-process report" + wrong)
	}
	s.run("cat notes.html; ls")
	s.check("report-command.txt")
}

func TestACampaignsPageNeedsOnlyProcessedDirectories(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	makeRun(t, filepath.Join(dir, "logs"), 2, 500, madeWindow{8, 490, 200, 16})
	tables := filepath.Join(t.TempDir(), "tables")
	process(t, filepath.Join(dir, "logs"), "--out", tables)
	run(t, "rm", "-r", dir)

	const name = `</script><img src=x>`
	page := filepath.Join(t.TempDir(), "campaign.html")
	assert.Equal(t, run(t, "srt-process", "best", name+"="+tables, "--json"), run(t, "srt-process", "report", name+"="+tables, "--json", "-o", page))
	assert.Contains(t, testkit.Read(t, page), "Choose &lt;/script&gt;&lt;img src=x&gt; at c=8")
	assert.NotContains(t, testkit.Read(t, page), name)
}

func TestADirectoryCalledReportIsStillProcessed(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	makeRun(t, filepath.Join(s.dir, "report"), 1, 100, madeWindow{8, 490, 200, 16})
	s.run("srt-process report")
	assert.FileExists(t, filepath.Join(s.dir, "report", "processed", "summary.json"))
}
