package allocation

import (
	"fmt"
	"strconv"
	"strings"

	"srtscope/internal/reason"
	"srtscope/launcher/internal/deploy"
	"srtscope/schema"
)

// doubts is what a Locator could not settle. Each kind gives one warning, however many hosts it concerns.
type doubts struct {
	uncounted hosts            // a process has all the job's GPUs there, and those are unknown
	tooFew    hosts            // the job holds fewer than the plan has
	ambiguous hosts            // CUDA's indexes may be the job's or the node's
	notHeld   []deploy.Process // by the node's indexes, they have GPUs that are not the job's
}

// hosts keeps the first few, and counts them all.
type hosts struct {
	first []string
	seen  map[string]bool
}

const maxNamedHosts = 4

func (h *hosts) add(host string) {
	if h.seen == nil {
		h.seen = map[string]bool{}
	}
	if !h.seen[host] && len(h.first) < maxNamedHosts {
		h.first = append(h.first, host)
	}
	h.seen[host] = true
}

func (h hosts) any() bool { return len(h.seen) > 0 }

func (h hosts) String() string {
	text := strings.Join(h.first, ", ")
	if more := len(h.seen) - len(h.first); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// Report adds to the plan what is known of the job's GPUs, and warns of what is not.
func (l *Locator) Report(plan *schema.Plan) {
	warnf := func(format string, args ...any) {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf(format, args...))
	}

	// Even the known GPUs are left out, since a part of a job's energy would pass for all of it.
	if uncounted := l.doubts.uncounted; uncounted.any() {
		plan.GPUs = nil
		plan.Unverified = true
		warnf("the plan is unverified: could not tell which GPUs the job holds on %s (%s), so none are planned: list them, or give %s",
			uncounted, l.whyUnknown(uncounted.first[0]), flagExample(uncounted))
		return
	}

	var untold hosts
	for _, host := range l.counted {
		held := l.job.on(host)
		plan.JobGPUs = append(plan.JobGPUs, schema.JobGPUs{Host: host, Indexes: held.indexes, Source: held.source})
		if held.source == "" && l.job.inJob() {
			untold.add(host)
		}
	}

	if untold.any() {
		warnf("could not tell which GPUs the job holds on %s (%s), so the job's indexes are taken for the node's there. "+
			"That is right for a whole node; for a part of one, give %s", untold, l.whyUnknown(untold.first[0]), flagExample(untold))
	}
	if tooFew := l.doubts.tooFew; tooFew.any() {
		warnf("the plan has more GPUs on %s than the job holds, so the energy cannot be measured: %s. "+
			"Ask SLURM for all of them with --gpus-per-node, or correct the plan", tooFew, l.describe(tooFew.first[0]))
	}
	if ambiguous := l.doubts.ambiguous; ambiguous.any() {
		warnf("could not tell whether the indexes after cuda: are the job's or the node's on %s, and they are taken for the job's: %s. "+
			"If they are the node's, leave cuda: out", ambiguous, l.describe(ambiguous.first[0]))
	}
	if len(l.doubts.notHeld) > 0 {
		warnf("%s", l.notHeldWarning())
	}
}

func (l *Locator) notHeldWarning() string {
	p := l.doubts.notHeld[0]
	others := ""
	if more := len(l.doubts.notHeld) - 1; more > 0 {
		others = fmt.Sprintf(" (and so for %d more %s)", more, reason.OneOrMany(more, "process", "processes"))
	}
	return fmt.Sprintf("%s is given GPUs %s of %s, but %s%s. Plain indexes are the node's, so someone else's GPUs may be measured: "+
		"write job:%[2]s for the job's own, or cuda:%[2]s for those of CUDA_VISIBLE_DEVICES",
		p.Name(), join(p.GPUs), p.Host, l.describe(p.Host), others)
}

// describe says what the job holds on a host where that is known.
func (l *Locator) describe(host string) string {
	held := l.job.on(host)
	if held.count() == 0 {
		return fmt.Sprintf("by %s the job holds no GPU on %s", held.source, host)
	}
	return fmt.Sprintf("by %s the job holds %s on %s", held.source, join(held.indexes)+strings.Join(held.uuids, ","), host)
}

func (l *Locator) whyUnknown(host string) string {
	if !l.job.inJob() {
		return "this is no SLURM job"
	}

	variables := "SLURM's variables tell only of their own node"
	if l.job.isThisNode(host) {
		variables = "SLURM's variables do not say"
	}
	if _, err := l.job.scontrol(); err != nil {
		return fmt.Sprintf("%s, and %v", variables, err)
	}
	return variables + ", and scontrol gives no indexes of whole GPUs under that name"
}

func flagExample(h hosts) string {
	return fmt.Sprintf("the node's indexes as in %s %s:4-7", fromFlag, h.first[0])
}

func join(indexes []int) string {
	texts := make([]string, len(indexes))
	for i, index := range indexes {
		texts[i] = strconv.Itoa(index)
	}
	return strings.Join(texts, ",")
}
