package processor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/energy/loggpus"
	"srtscope/processor/internal/energy/powerlog"
	"srtscope/processor/internal/signals"
	"srtscope/processor/internal/stats"
	"srtscope/processor/internal/tables"
	"srtscope/schema"
)

// powerLog is the logs of --power-log or --smi-csv, and which of their GPUs count in each window.
type powerLog struct {
	*powerlog.Log
	files []powerlog.File
	named powerlog.Names
	hosts []string // those of the workers, in any attempt
	// stats has what the logs say beside power, under each card's name.
	stats *stats.GPUs

	// Windows that have one plan have the same choice. Without any window there is one all the same.
	choices  []*loggpus.Choice
	choiceOf map[*window.Window]*loggpus.Choice

	notes []string
}

func readPowerLog(ctx context.Context, files []powerlog.File, opts powerlog.Options, windows []*window.Window) (*powerLog, error) {
	for _, w := range windows {
		if w.Bounded() {
			opts.Windows = append(opts.Windows, window.Span{From: w.Start, To: w.End})
		}
	}
	read, err := powerlog.Read(ctx, files, opts)
	if err != nil {
		return nil, err
	}

	choiceOf := map[*window.Window]*loggpus.Choice{}
	return &powerLog{Log: read, files: files, named: opts.Named, choiceOf: choiceOf}, nil
}

// readPowerLog needs the windows, with such bounds as they have.
func (l *logDir) readPowerLog(ctx context.Context) error {
	opts, err := l.PowerLogs.options()
	if err != nil {
		return err
	}
	opts.Zone = cmp.Or(l.Zone, l.attempts.ZoneAt(math.MinInt64))
	if sidecars := l.attempts.Sidecars(); len(sidecars) > 0 && l.Zone == nil {
		opts.ZoneHoldsAt = schema.Unix(sidecars[0].StartedNS)
	}

	hosts := loggpus.WorkerHosts(l.wholePlan())
	files, err := l.powerLogFiles(hosts)
	if err != nil {
		return err
	}

	l.log, err = readPowerLog(ctx, files, opts, l.windows)
	if err != nil {
		return err
	}
	l.log.hosts = hosts

	if err := l.log.WhyEmpty(); err != nil {
		return err
	}
	return loggpus.CheckNamedNodes(l.log.Log, opts.Named)
}

// settlePowerLog follows settleWindows.
func (l *logDir) settlePowerLog() {
	l.log.gatherStats(l.index)
	l.chooseLoggedGPUs()
	l.log.notes = slices.Concat([]string{l.powerLogNote()}, l.log.Guesses, l.log.leftOutNotes())
}

func (p *powerLog) gatherStats(windows *window.Index) {
	p.stats = stats.NewGPUs(windows)
	for _, card := range p.Cards() {
		name := card.String()
		for point := range card.Points() {
			point.UUID = name
			p.stats.Add([]signals.GPUPoint{point})
		}
	}
}

// chooseLoggedGPUs makes one choice for the windows that have the same sidecars.
func (l *logDir) chooseLoggedGPUs() {
	if len(l.windows) == 0 {
		l.log.addChoice(attempts.Plan(l.attempts.Last().Sidecars))
	}

	bySidecars := map[string]*loggpus.Choice{}
	for _, w := range l.windows {
		var numbers []int
		for _, s := range l.sidecarsOf(w) {
			numbers = append(numbers, s.Number)
		}

		key := fmt.Sprint(numbers)
		if bySidecars[key] == nil {
			bySidecars[key] = l.log.addChoice(l.planOf(w))
		}
		l.log.choiceOf[w] = bySidecars[key]
	}
}

// powerLogNote says what the energy rests on, since a log does not say which run it is of.
func (l *logDir) powerLogNote() string {
	files := l.log.files
	source := files[0].Path
	if len(files) > 1 {
		source = fmt.Sprintf("%d logs", len(files))
	}
	note := fmt.Sprintf("the energy is that of %s in %s", reason.HowMany(len(l.log.everCounted()), "GPU"), source)

	if l.hasPackagedPower() {
		note += ", and the readings of the power package are not used"
	}
	if l.log.HasLocalTimes() && l.Zone == nil {
		note += fmt.Sprintf("; times without a zone are read as %s, which --timezone changes", l.log.Offset())
	}
	return note
}

func (p *powerLog) chooseGPUs(plan schema.Plan) *loggpus.Choice {
	return loggpus.Choose(p.Log, p.named, plan, p.hosts)
}

func (p *powerLog) addChoice(plan schema.Plan) *loggpus.Choice {
	choice := p.chooseGPUs(plan)
	p.choices = append(p.choices, choice)
	return choice
}

func (p *powerLog) countedIn(w *window.Window) *loggpus.Choice { return p.choiceOf[w] }

// everCounted returns the GPUs that count in any window, each with the workers that it had first.
func (p *powerLog) everCounted() (fleet energy.Fleet) {
	seen := map[string]bool{}
	for _, choice := range p.choices {
		for _, gpu := range choice.Fleet {
			if !seen[gpu.Key()] {
				seen[gpu.Key()] = true
				fleet = append(fleet, gpu)
			}
		}
	}
	return fleet
}

// isSimulated reports whether any GPU that counts is a simulated one.
func (p *powerLog) isSimulated() bool {
	return slices.ContainsFunc(p.everCounted(), func(gpu energy.GPU) bool {
		return strings.HasPrefix(gpu.UUID(), engine.SimulatedUUIDPrefix)
	})
}

// markSimulatedLog takes a summary that already says whether the deployment is simulated.
func (l *logDir) markSimulatedLog(summary *schema.Summary) {
	if !summary.Simulated && l.log != nil && l.log.isSimulated() {
		summary.Simulated = true
		summary.SimulatedPowerOnly = true
	}
}

func (p *powerLog) leftOutNotes() (notes []string) {
	for _, choice := range p.choices {
		if len(choice.NotPlanned) > 0 {
			notes = distinct.Append(notes, "the plan does not have "+reason.ListNames(choice.NotPlanned)+
				", and so the energy does not: to choose, use --gpus")
		}
	}
	return notes
}

func (p *powerLog) meters(madeTokens func(*window.Window, string) bool) meterOf {
	meters := map[*loggpus.Choice]*energy.Meter{}
	for _, choice := range p.choices {
		meters[choice] = p.meter(choice)
		meters[choice].MadeTokens = madeTokens
	}
	return func(w *window.Window) *energy.Meter { return meters[p.countedIn(w)] }
}

func (p *powerLog) meter(choice *loggpus.Choice) *energy.Meter {
	return &energy.Meter{
		Fleet:         choice.Fleet,
		Faults:        choice.Faults,
		ReadingFaults: choice.Faults,
		Exporters:     p.stats,
		Plan:          func(*window.Window) schema.Plan { return choice.Plan },
		LogFaults: func(w *window.Window) []schema.Detail {
			return p.Faults(choice.Cards, window.Span{From: w.Start, To: w.End})
		},
		LogDoubts: func(w *window.Window) []schema.Detail {
			return powerlog.Doubts(choice.Cards, window.Span{From: w.Start, To: w.End})
		},
	}
}

// tell adds what is wrong with the choice of GPUs, which is so in every window.
func (p *powerLog) tell(told *causes) {
	for _, choice := range p.choices {
		for _, detail := range slices.Concat(choice.Faults, choice.Doubts) {
			told.add("", detail)
		}
	}
}

// writeTo writes the whole of power.parquet.
func (p *powerLog) writeTo(table *tables.Power) error {
	for _, gpu := range p.everCounted() {
		if err := table.AddGPU(gpu); err != nil {
			return err
		}
	}
	return table.Close()
}

// addLoggedGPUs gives gpus.parquet the cards of which a log has more than the power. Nothing needs that afterwards.
func (p *pass) addLoggedGPUs() error {
	if p.logs.log == nil {
		return nil
	}

	finder := energy.NewFinder(p.logs.log.everCounted())
	for _, card := range p.logs.log.Cards() {
		if !card.HasStatus() {
			continue
		}
		for point := range card.Points() {
			in := p.logs.index.At(point.MidpointNS)
			if err := p.gpuTable.Add([]signals.GPUPoint{point}, finder, point.MidpointNS, in); err != nil {
				return err
			}
		}
		card.ForgetStatus()
	}
	return nil
}
