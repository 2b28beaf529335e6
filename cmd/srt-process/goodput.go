package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"srtscope/processor"
)

// goodputFlag takes limits such as ttft=200ms,tpot=40ms. It may be given several times.
type goodputFlag struct{ limits *processor.GoodputLimits }

// Set implements pflag.Value.
func (g goodputFlag) Set(text string) error {
	byName := map[string]*time.Duration{
		"ttft": &g.limits.FirstToken,
		"tpot": &g.limits.PerToken,
		"e2e":  &g.limits.EndToEnd,
		"e2el": &g.limits.EndToEnd, // as vLLM spells it
	}

	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		if byName[name] == nil {
			return errors.New("expected limits on ttft, tpot or e2e, such as ttft=200ms,tpot=40ms")
		}

		limit, err := time.ParseDuration(value)
		if err != nil || limit <= 0 {
			return fmt.Errorf("expected a time above 0 with its unit, such as %s=200ms", name)
		}
		if earlier := *byName[name]; earlier != 0 && earlier != limit {
			return fmt.Errorf("%s has two limits: give one", name)
		}
		*byName[name] = limit
	}
	return nil
}

// Type implements pflag.Value.
func (goodputFlag) Type() string { return "LIMITS" }

func (goodputFlag) String() string { return "" }
