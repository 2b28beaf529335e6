package processor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

func TestStatsReadEachSeriesByItsType(t *testing.T) {
	body := both(server(
		"# TYPE jobs counter", "jobs_total +3", "jobs_created 1.8e9",
		"# TYPE odd_count gauge", `odd_count{le="1"} 5`,
		"# TYPE wait histogram", `wait_bucket{le="+Inf"} +2`, "wait_sum +0.5", "wait_count +2",
		"# TYPE rpc summary", `rpc{quantile="0.5"} 7`, "rpc_count +4",
		"plain 6", "nothing NaN",
	), rising(map[string]float64{"untyped_total": 1, "late": 2}), func(second int) string {
		if second < 14 {
			return ""
		}
		return "# TYPE late counter\nafterwards 1\n"
	})

	p, _ := inWindow(t, raw(every(15, bodies{"agg-0": body})))
	assert.Equal(t, map[string]string{
		"agg-0 jobs_total":    "30 27 33 | - - -",
		"agg-0 jobs_created":  "- - - | 1.8e+09 1.8e+09 1.8e+09",
		"agg-0 odd_count":     "- - - | 5 5 5",
		"agg-0 wait_bucket":   "20 18 22 | - - -",
		"agg-0 wait_sum":      "5 4.5 5.5 | - - -",
		"agg-0 wait_count":    "20 18 22 | - - -",
		"agg-0 rpc":           "- - - | 7 7 7",
		"agg-0 rpc_count":     "40 36 44 | - - -",
		"agg-0 plain":         "- - - | 6 6 6",
		"agg-0 nothing":       "- - - | - - -",
		"agg-0 untyped_total": "10 9 11 | 7.5 3 12",
		"agg-0 late":          "20 18 22 | - - -",
	}, p.stats())
}

func TestStatsOfSeriesThatComeGoAndFall(t *testing.T) {
	counter := func(name string, values ...any) func(int) string {
		return both(server("# TYPE "+name+" counter"), following(name, values...))
	}
	p := forTenSeconds(t, bodies{
		"agg-0": both(server("up 1"),
			counter("appears", nil, nil, nil, nil, 7, 9),
			counter("vanishes", 0, 1, 2, 3, 4, nil),
			counter("gone_before", 1, 2, nil),
			counter("resets", 100, 100, 100, 160, 20, 50),
			counter("dips", 100, 100, 100, 99, 101),
			counter("alternates", 900, 100, 900, 100, 900),
			following("brief", nil, nil, nil, 4, 8, nil),
		),
		"agg-1": onlyFrom(5, 15, server("# TYPE starts_late counter", "starts_late +1")),
	})

	assert.Equal(t, map[string]string{
		"agg-0 up":          "- - - | 1 1 1",
		"agg-0 appears":     "9 9 9 | - - -",
		"agg-0 vanishes":    "2 2 - | - - -",
		"agg-0 resets":      "110 110 - | - - -",
		"agg-0 dips":        "- - - | - - -",
		"agg-0 alternates":  "- - - | - - -",
		"agg-0 brief":       "- - - | 5 4 8",
		"agg-1 starts_late": "- 7 - | - - -",
	}, p.stats())
}

func TestStatsHaveEveryWindowAndExporter(t *testing.T) {
	fs := raw(every(15, bodies{"agg-0": server(`n_total{tp_rank="0"} +1`, `n_total{tp_rank="1"} +1`)}))
	dir := fs.withGPU(t, "agg-0", 15, map[string]float64{"DCGM_FI_DEV_GPU_UTIL": 40}).write(t)
	for i, bounds := range [][2]float64{{1, 4}, {3, 9}, {9.25, 9.75}} {
		powerkit.Window{Concurrency: i + 1, From: bounds[0], To: bounds[1]}.Write(t, dir)
	}

	p := process(t, dir)
	series := p.series()
	var rows []string
	for _, row := range testkit.Rows[schema.StatsRow](t, p.out, "stats.parquet") {
		assert.Equal(t, []string{p.RunID, series[row.SeriesID].Metric}, []string{row.RunID, row.Metric})
		if row.Role == "gpu" {
			rows = append(rows, fmt.Sprint(*row.WindowID, " gpu ", shown(row.Mean, row.Max)))
		} else {
			rows = append(rows, fmt.Sprint(*row.WindowID, " ", series[row.SeriesID].Labels["tp_rank"], " ", shown(row.Increase, row.IncreaseLow, row.IncreaseHigh)))
		}
	}
	assert.ElementsMatch(t, []string{
		"c1 0 3 3 3", "c1 1 3 3 3", "c1 gpu 40 40",
		"c2 0 6 6 6", "c2 1 6 6 6", "c2 gpu 40 40",
		"c3 0 0.5 0 1", "c3 1 0.5 0 1", "c3 gpu 40 -",
	}, rows)
}

func TestStatsCountScrapersThatOverlapOnce(t *testing.T) {
	body := server("# TYPE n counter", "n +1")
	fs := files{"raw_prometheus.2.jsonl": every(15, bodies{"agg-0": body})}
	for second := -5; second < 20; second++ {
		fs["raw_prometheus.jsonl"] += foreignScrape(t, float64(second)+0.5, "http://agg-0:1/metrics", "frontend", body(second))
	}
	assert.Equal(t, map[string]string{"agg-0 n": "15 15 15 | - - -"}, during(t, 0, 15, fs).stats())
}
