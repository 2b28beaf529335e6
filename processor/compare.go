package processor

import (
	"context"
	"errors"

	"srtscope/processor/internal/analysis/decide"
	"srtscope/schema"
)

// Gate says how much worse than the first a later configuration may be.
type Gate struct {
	LimitPercent float64
	// Figures are names, perhaps short ones such as ttft_p99. By default throughput is gated, and energy where it was measured.
	Figures []string
}

// Check reports what is wrong with the gate itself.
func (g Gate) Check() error {
	_, err := decide.NewGate(g.LimitPercent, g.Figures)
	return err
}

// Compare holds run b against run a, as CompareConfigurations does without a gate.
func Compare(ctx context.Context, a, b string) (*schema.Comparison, error) {
	return CompareConfigurations(ctx, []Configuration{{Dirs: []string{a}}, {Dirs: []string{b}}}, nil)
}

// CompareConfigurations holds each later configuration against the first, point by point.
// With a gate, the comparison's Failures say where that fails.
func CompareConfigurations(ctx context.Context, configs []Configuration, gate *Gate) (*schema.Comparison, error) {
	var checked *decide.Gate
	var err error
	if gate != nil {
		checked, err = decide.NewGate(gate.LimitPercent, gate.Figures)
		if err != nil {
			return nil, QueryError{err}
		}
	}

	configs, err = settleConfigurations(configs)
	if err != nil {
		return nil, err
	}
	if len(configs) < 2 {
		return nil, QueryError{errors.New("a comparison takes two configurations or more, and runs with one NAME are one")}
	}

	read, err := readConfigurations(ctx, configs, decide.ComparedFigures(checked))
	if err != nil {
		return nil, err
	}
	return decide.Compare(read, checked), nil
}
