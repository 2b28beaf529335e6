package status

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// besideABusyTarget lasts 30 s, and one skim of it covers 2 s. Worker 1 answers only at some seconds.
func besideABusyTarget(slowSeconds ...int) string {
	const perSecond = maxSkimmedRecords / 2

	var lines strings.Builder
	for second := range 30 {
		if slices.Contains(slowSeconds, second) {
			lines.WriteString(steady(second, second, worker(1)))
		}
		lines.WriteString(strings.Repeat(steady(second, second, worker(0)), perSecond))
	}
	return lines.String()
}

func TestASlowTargetIsSoughtThroughTheLongestSilence(t *testing.T) {
	t.Parallel()
	plan := sidecarOf(0, worker(0), worker(1))
	slow := besideABusyTarget(0, 18, 23)

	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"slow":                         {files{"capture.json": plan, rawName: slow}, healthy},
		"without a plan":               {files{rawName: slow}, healthy},
		"known only by an early error": {files{rawName: besideABusyTarget(18, 23), errorsName: failing(1, 1, worker(1), "refused")}, healthy},
		"it recovered":                 {files{"capture.json": plan, rawName: slow, errorsName: failing(22, 22, worker(1), "HTTP 503")}, healthy},
		"it then failed":               {files{"capture.json": plan, rawName: slow, errorsName: failing(24, 24, worker(1), "HTTP 503")}, down},
		"silent":                       {files{"capture.json": plan, rawName: besideABusyTarget(0, 5)}, down},
	} {
		s := c.files.at(t, 29)
		assert.Equal(t, c.want, told(s)[1], name)
		assert.Empty(t, s.Warnings, name)
	}
}

func TestATargetThatKeepsFailingIsNotSought(t *testing.T) {
	t.Parallel()
	fs := files{"capture.json": sidecarOf(0, worker(0), worker(1)), rawName: besideABusyTarget(), errorsName: failing(0, 29, worker(1), "HTTP 503")}

	s, bytesRead := measured(t, fs.write(t), 29)
	assert.Equal(t, down, told(s)[1])
	assert.Less(t, bytesRead, int64(len(fs[rawName].(string))/30*4), "4 s of records")
}

func TestTheSearchGoesAsFarAsALongTimeout(t *testing.T) {
	t.Parallel()
	plan := sidecarOf(0, worker(0), worker(1))
	plan.TimeoutS = 60
	s := files{"capture.json": plan, rawName: besideABusyTarget(5)}.at(t, 29)
	assert.Equal(t, "24", orDash(s.Targets[1].LastAnswerAgeS))
}

func TestAnEarlierAttemptIsNotSearched(t *testing.T) {
	t.Parallel()
	earlier := besideABusyTarget()
	fs := files{
		"capture.json": sidecarOf(0, worker(0), worker(1)), rawName: earlier,
		"capture.2.json": sidecarOf(100, worker(0)), "raw_prometheus.2.jsonl": steady(100, 109, worker(0)),
	}

	s, bytesRead := measured(t, fs.write(t), 109)
	assert.Equal(t, []string{healthy}, told(s))
	assert.Less(t, bytesRead, int64(len(earlier)/30*4), "4 s of records")
}

func TestATargetBeyondTheSearchIsUnknownUnlessItIsKnownToBeDown(t *testing.T) {
	t.Parallel()
	// Of the first shard's targets, worker 1 is slow and worker 2 hangs. The other shard never started.
	plan := sidecarOf(0, worker(0), worker(3), worker(1), worker(4), worker(2))
	dir := files{
		"capture.json": shard(plan, "0/2"),
		rawName:        besideABusyTarget(18, 23),
		errorsName:     failing(24, 24, worker(2), "timeout after 5s"),
	}.write(t)

	s, err := (&look{dir: dir, nowNS: ns(29), seekSkims: 1}).status(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{down, unknown, down, down}, told(s)[1:])
	assert.Contains(t, strings.Join(s.Warnings, "\n"), "may be slow or down")
}
