package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

// watched follows a running capture through some states, of which "" is an absent directory. The last one stays.
func watched(ctx context.Context, states ...string) (shown, notices string, err error) {
	var screen, stderr strings.Builder
	w := watch{
		read: func() (*schema.Status, error) {
			state := states[0]
			if len(states) > 1 {
				states = states[1:]
			}
			if state == "" {
				return nil, errors.New("logs has no capture")
			}
			return &schema.Status{State: state}, nil
		},
		show: func(s *schema.Status) error {
			_, err := fmt.Fprint(&screen, s.State, " ")
			return err
		},
		notices: &stderr,
	}
	_, err = w.follow(ctx, &schema.Status{State: schema.CaptureRunning})
	return screen.String(), stderr.String(), err
}

func TestAWatchOutlastsAnAbsenceAndEndsWithTheCapture(t *testing.T) {
	for _, end := range []string{schema.CaptureFinished, schema.CaptureDead} {
		synctest.Test(t, func(t *testing.T) {
			shown, notices, err := watched(t.Context(), "", "", "running", end)
			require.NoError(t, err)
			assert.Equal(t, "running running "+end+" ", shown)
			assert.Equal(t, "waiting up to 1m0s: logs has no capture\n", notices)
		})
	}
}

func TestAWatchGivesUpADirectoryThatStaysAbsent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, _, err := watched(t.Context(), "")
		require.ErrorContains(t, err, "no capture")
		assert.Equal(t, refreshEvery+maxAbsence, time.Since(began))
	})
}

func TestASignalEndsAWatchWithoutAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*refreshEvery+time.Second)
		defer cancel()
		shown, _, err := watched(ctx, "running")
		require.NoError(t, err)
		assert.Equal(t, "running running running ", shown)
	})
}

func TestManyTargetsFitOnAScreen(t *testing.T) {
	s := &schema.Status{State: schema.CaptureRunning}
	for i := range 512 {
		target := schema.TargetStatus{Worker: fmt.Sprint("decode-", i), Role: "decode", Up: new(i < 500)}
		if i < 500 {
			target.OutputTokensPerS = new(10.0)
		} else {
			target.Error = new(fmt.Sprintf("dial tcp node%d:8000: connect: connection refused", i))
		}
		s.Targets = append(s.Targets, target)
	}

	var text strings.Builder
	require.NoError(t, printStatus(&text, "logs", s))
	assert.Contains(t, text.String(), "logs: running; 500 of 512 targets up\n")
	assert.Contains(t, text.String(), "decode-504 and 7 more: connection refused\n")
	assert.Regexp(t, `decode +500 of 512 +5000 +- +-\n`, text.String())
	assert.Equal(t, text.String(), fitted(text.String(), 100, 24))
	assert.Equal(t, 9, strings.Count(fitted(text.String(), 100, 10), "\n"))
}

func TestTheOpenWindowIsShownWithWhatIsKnownOfItsLoad(t *testing.T) {
	s := &schema.Status{Window: new("result-2"), WindowAgeS: new(3.0)}
	assert.Equal(t, "result-2, opened 3.0s ago; its load is not known until the client ends", describeWindow(s))

	s.WindowLoad = "c=8 cache=warm"
	assert.Equal(t, "result-2 (c=8 cache=warm), opened 3.0s ago", describeWindow(s))
}

func TestNoExporterIsToldApartFromOneWithoutReadings(t *testing.T) {
	assert.Equal(t, "no exporter is recorded; power logs are not checked here", describePower(&schema.Status{NoExporter: true}))
	assert.Equal(t, "no readings", describePower(&schema.Status{}))
}

func TestTextFromFilesCannotControlTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\u202e"
	s := &schema.Status{
		State: schema.CaptureDead, Window: new(hostile), WindowLoad: hostile, SilentGPUNodes: []string{hostile}, Warnings: []string{hostile},
		Sidecars: []schema.SidecarStatus{{File: hostile, Host: hostile, Shard: hostile, State: schema.CaptureDead, Reason: hostile}},
	}
	for range 2 * maxListed {
		s.Targets = append(s.Targets, schema.TargetStatus{Worker: hostile, URL: hostile, Role: hostile, Up: new(false), Error: new(hostile)})
	}

	var text strings.Builder
	require.NoError(t, printStatus(&text, hostile, s))
	assert.False(t, strings.ContainsAny(text.String(), "\x1b\u202e"), text.String())
}
