package status

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/schema"
)

func TestEveryPlannedTargetAppears(t *testing.T) {
	t.Parallel()
	s := files{
		"capture.json": sidecarOf(0, worker(0), worker(1), worker(2), worker(3)),
		rawName:        steady(0, 90, worker(0), worker(1)) + steady(91, 100, worker(0)),
		errorsName: failing(0, 100, worker(2), "HTTP 404") + failing(91, 99, worker(1), "timeout after 5s") +
			failing(100, 100, worker(1), "skipped: the request before was still running"),
	}.at(t, 100.5)

	assert.Equal(t, []string{healthy, down, down, down}, told(s))
	var rows []string
	for _, target := range s.Targets {
		rows = append(rows, strings.Join([]string{target.URL, orDash(target.LastAnswerAgeS), orDash(target.Error)}, " "))
	}
	assert.Equal(t, []string{
		"http://node0:8000/metrics 0.5 -",
		"http://node1:8000/metrics 10.5 timeout after 5s",
		"http://node2:8000 - HTTP 404",
		"http://node3:8000 - it has no recent record",
	}, rows)
	assert.False(t, s.Healthy())
}

func TestATargetIsUnknownUntilItsFirstRequestCanHaveEnded(t *testing.T) {
	t.Parallel()
	s := files{"capture.json": sidecarOf(0, worker(0)), rawName: ""}.at(t, 4)
	assert.Equal(t, []string{unknown}, told(s))
	assert.True(t, s.Healthy())
}

func TestErrorsThatAreNotTheTargetsLeaveItUp(t *testing.T) {
	t.Parallel()
	for failure, want := range map[string]string{
		"skipped: the sidecar was not running":         healthy,
		"no answer before the run ended":               healthy,
		"dropped: the capture has reached --max-bytes": "true - - -",
		"HTTP 500": down,
	} {
		s := files{
			"capture.json": sidecarOf(0, worker(0)), rawName: steady(0, 20, worker(0)),
			errorsName: failing(5, 5, worker(0), "HTTP 503") + failing(21, 22, worker(0), failure),
		}.at(t, 22)
		assert.Equal(t, []string{want}, told(s), failure)
		assert.Equal(t, strings.HasPrefix(failure, "dropped"), len(s.Warnings) == 1, failure)
	}
}

func TestACommandMayStopItsServersAsItEnds(t *testing.T) {
	t.Parallel()
	c := stopped(sidecarOf(0, worker(0), worker(1)), 20.6)
	c.ExitStatus = new(0)
	fs := files{
		"capture.json": c, rawName: steady(0, 19, worker(0), worker(1)) + steady(20, 20, worker(0)),
		errorsName: line(worker(1), 20, "", "refused") + line(worker(0), 20.5, "", "refused") + line(worker(1), 20.5, "", "refused"),
	}
	assert.Equal(t, []string{healthy, down}, told(fs.at(t, 100)))

	*c.ExitStatus = 1
	assert.Equal(t, []string{down, down}, told(fs.at(t, 100)))
}

func TestTheTokenRate(t *testing.T) {
	t.Parallel()
	// Each case has seconds and counts, in turn.
	for name, c := range map[string]struct {
		scrapes []float64
		want    string
	}{
		"one scrape":                 {[]float64{0, 1000}, "-"},
		"an idle server":             {[]float64{0, 1000, 1, 1000}, "0"},
		"the last five seconds":      {[]float64{0, 0, 1, 900, 2, 910, 3, 920, 4, 930, 5, 940, 6, 1000}, "20"},
		"a closing scrape":           {[]float64{0, 0, 1, 100, 1.002, 102}, "101.796"},
		"a closing scrape alone":     {[]float64{1, 100, 1.002, 102}, "-"},
		"a repeated record":          {[]float64{0, 0, 1, 30, 1, 30}, "30"},
		"just restarted":             {[]float64{0, 900, 1, 1000, 2, 10}, "-"},
		"since a restart":            {[]float64{0, 900, 1, 1000, 2, 10, 3, 40}, "30"},
		"back from an outage":        {[]float64{0, 0, 1, 100, 500, 200}, "-"},
		"since the clock went back":  {[]float64{100, 0, 101, 100, 2, 200, 3, 240}, "40"},
		"several processes, in turn": {[]float64{0, 1000, 1, 10, 2, 1010, 3, 20, 4, 1020}, "-"},
	} {
		var lines string
		for i := 0; i < len(c.scrapes); i += 2 {
			lines += line(worker(0), c.scrapes[i], counted(c.scrapes[i+1]), "")
		}
		s := files{"capture.json": sidecarOf(0, worker(0)), rawName: lines}.at(t, c.scrapes[len(c.scrapes)-2])
		assert.Equal(t, []string{"true " + c.want + " 3 2"}, told(s), name)
	}
}

func TestARecordedClockStepIsLeftOutOfTheRate(t *testing.T) {
	t.Parallel()
	for _, stepS := range []float64{3, 0.4, -0.4, -3600} {
		c := sidecarOf(0, worker(0))
		c.ClockSteps = []schema.ClockStep{{BeforeNS: ns(20.2), AfterNS: ns(21.2 + stepS), StepS: stepS}}
		lines := steady(0, 20, worker(0))
		for second := 21.0; second <= 24; second++ {
			lines += line(worker(0), second+stepS, counted(50*second), "")
		}

		s := files{"capture.json": c, rawName: lines, errorsName: failing(9, 9, worker(0), "HTTP 503")}.at(t, 24+stepS)
		assert.Equal(t, "running", s.State, stepS)
		assert.Equal(t, []string{healthy}, told(s), stepS)
		assert.Empty(t, s.Warnings, stepS)
	}
}

func TestRanksCountOnceAndEnginesAddUp(t *testing.T) {
	t.Parallel()
	for want, body := range map[string]string{
		"true 10 - 4": "sglang:generation_tokens_total{tp_rank=\"0\"} %[1]d\nsglang:generation_tokens_total{tp_rank=\"1\"} %[1]d\n" +
			"sglang:num_queue_reqs{tp_rank=\"0\"} 4\nsglang:num_queue_reqs{tp_rank=\"1\"} 4\n",
		"true 20 - -": "vllm:generation_tokens_total{engine=\"0\"} %[1]d\nvllm:generation_tokens_total{engine=\"1\"} %[1]d\n",
		"true 10 - -": "llamacpp:tokens_predicted_total %d\n",
		"true 10 1 -": "# HELP a \\nvllm:num_requests_waiting 9\n\n  vllm:num_requests_running\t1\r\n{\"vllm:generation_tokens_total\"} %d",
		"true - - -":  "of_no_engine_total %d\n",
	} {
		var lines string
		for second := range 20 {
			lines += line(worker(0), float64(second), fmt.Sprintf(body, 1000+10*second), "")
		}
		assert.Equal(t, []string{want}, told(files{rawName: lines}.at(t, 19)))
	}
}

// foreign has srt-slurm's scraper poll a worker every 10 s.
func foreign(first, last int, host string) (lines string) {
	for second := first; second <= last; second += 10 {
		lines += fmt.Sprintf(`{"timestamp_ns": %d, "endpoint_url": "http://%s:8000/metrics", "role": "decode", "worker_id": %[2]q, "text": %q}`+"\n",
			ns(float64(second)), host, counted(float64(50*second)))
	}
	return lines
}

func TestSrtSlurmsOwnScraperIsJudgedByItsPace(t *testing.T) {
	t.Parallel()
	fs := files{rawName: foreign(0, 20, "node1") + foreign(0, 100, "node0")}
	s := fs.at(t, 100+30+10)
	assert.Equal(t, "running", s.State)
	assert.Equal(t, []string{healthy, down}, told(s))
	assert.Equal(t, "node0:8000", s.Targets[0].Worker)
	assert.Equal(t, "dead", fs.at(t, 100+30+11).State)

	fs["power/manifest.json"] = schema.Manifest{Status: schema.StatusComplete, StoppedUnix: new(schema.Unix(ns(101)))}
	assert.Equal(t, "finished", fs.at(t, 500).State)
}

func TestSrtSlurmsScraperBesideOursAddsNoTargetAndNoLife(t *testing.T) {
	t.Parallel()
	s := files{
		rawName:          foreign(0, 100, "node0"),
		"capture.2.json": sidecarOf(0, worker(0)), "raw_prometheus.2.jsonl": steady(0, 50, worker(0)),
	}.at(t, 100)
	assert.Equal(t, "dead", s.State)
	assert.Len(t, s.Targets, 1)
}
