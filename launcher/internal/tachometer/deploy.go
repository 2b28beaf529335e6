package tachometer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/reason"
	"srtscope/launcher/internal/deploy"
)

// Deploy joins the list with what else is known of the job, which may be nothing.
func (l *List) Deploy(outline deploy.Outline, allRanks bool) *deploy.Deployment {
	d := &deploy.Deployment{RouterPort: outline.RouterPort, Facts: outline.Facts}
	d.Facts.Source = "tachometer"
	d.Facts.Name = cmp.Or(d.Facts.Name, l.name)
	l.setPowerPort(d)
	if l.doubt != nil {
		d.Unverify("%v", l.doubt)
	}

	d.Processes = l.completedBy(outline.Expected)
	d.Sort()
	l.setFrontendType(d, outline)
	l.placeFrontends(d)

	if outline.Roles != nil {
		l.applyRoles(d, outline.Roles)
	} else {
		l.findDataParallel(d, allRanks)
	}
	l.correctPorts(d)
	l.noteWhatIsMissing(d)
	return d
}

func (l *List) setPowerPort(d *deploy.Deployment) {
	if len(l.powerPorts) > 0 {
		d.Facts.PowerPort = l.powerPorts[0]
	}
	if len(l.powerPorts) > 1 {
		d.Warnf("%s has GPU exporters on ports %d and %d, and the first is used for every node: give --power-port to choose",
			l.path, l.powerPorts[0], l.powerPorts[1])
	}
}

// completedBy returns the listed processes. If each is on the node where it is expected, the expected ones
// give what the list leaves out: GPUs, if it has no exporters, and the workers that it has no endpoint for.
func (l *List) completedBy(expected []deploy.Process) []deploy.Process {
	completed := slices.Clone(expected)
	matches := 0
	for i := range completed {
		p := &completed[i]
		listed := l.processes[processID{p.Role, p.Worker, p.Rank}]
		if listed == nil || listed.Host != p.Host {
			continue
		}
		matches++
		p.Known = listed.Known
		p.Engine = cmp.Or(listed.Engine, p.Engine)
		if len(listed.GPUs) > 0 {
			p.GPUs = listed.GPUs
		}
	}

	namesEveryProcess := len(l.powerPorts) > 0 // by its GPUs
	if matches == len(l.processes) && (matches == len(expected) || !namesEveryProcess) {
		return completed
	}

	var listed []deploy.Process
	for _, p := range l.processes {
		listed = append(listed, *p)
	}
	return listed
}

// applyRoles tells each process what the recipe says of its role.
func (l *List) applyRoles(d *deploy.Deployment, roles map[string]deploy.RoleOutline) {
	for i := range d.Processes {
		p := &d.Processes[i]
		p.Engine = cmp.Or(p.Engine, roles[p.Role].Engine)
		p.DataParallel = roles[p.Role].DataParallel
		p.NoMetrics = roles[p.Role].NoMetrics
	}

	for _, role := range deploy.WorkerRoles {
		if listed := len(d.Leaders(role)); listed != roles[role].Workers {
			d.Unverify("the recipe has %s, and %s lists %d; give the recipe and the list of one job",
				reason.HowMany(roles[role].Workers, role+" worker"), l.path, listed)
		}
	}
}

// findDataParallel marks the processes that can only be data-parallel. The others are taken for
// followers, which need not answer, and the plan says that it may lack them.
func (l *List) findDataParallel(d *deploy.Deployment, allRanks bool) {
	if d.Direct() { // only its leader has metrics
		return
	}

	certain := map[string]bool{} // by role, since its workers are alike
	for i := 1; i < len(d.Processes); i++ {
		before, p := d.Processes[i-1], d.Processes[i]
		if before.Name() != p.Name() {
			continue
		}
		// Followers count up by one, and each has a node of its own.
		skipsRanks := p.Rank > before.Rank+1
		onePerGPU := p.Host == before.Host && len(p.GPUs) == 1 && len(before.GPUs) == 1
		if skipsRanks || onePerGPU {
			certain[p.Role] = true
		}
	}

	doubtful := 0
	for i := range d.Processes {
		p := &d.Processes[i]
		p.DataParallel = certain[p.Role]
		if p.Rank > 0 && p.Known != nil && !p.DataParallel && !hasRoutersPort(d, *p) {
			doubtful++
		}
	}

	const cause = "%s does not tell followers from data-parallel processes, and %s; add --recipe"
	several := fmt.Sprintf("%d processes were left out as followers", doubtful)
	leftOut := reason.OneOrMany(doubtful, "1 process was left out as a follower", several)
	switch {
	case doubtful == 0:
	case d.MayScrapeBeyondLeaders() && !allRanks:
		d.Unverify(cause+", or --all-ranks to scrape them", l.path, leftOut)
	case d.FrontendType == deploy.VLLMRouter && !l.knowsFrontendType():
		d.Unverify(cause, l.path, leftOut)
	}
}

// hasRoutersPort reports whether vLLM's router sends requests to p, which is then scraped whatever its rank.
func hasRoutersPort(d *deploy.Deployment, p deploy.Process) bool {
	return d.FrontendType == deploy.VLLMRouter && deploy.IsHTTPPort(p.Known.Port)
}

// correctPorts mends what earlier versions of srt-slurm wrote: each worker at its sys_port, on which only Dynamo's listen.
func (l *List) correctPorts(d *deploy.Deployment) {
	direct := d.Direct()
	if d.FrontendType == "" || d.FrontendType == deploy.Dynamo || (l.knowsFrontendType() && !direct) {
		return
	}

	ports := deploy.HTTPPorts{}
	for i := range d.Processes {
		p := &d.Processes[i]
		switch {
		case p.Known == nil || (deploy.IsHTTPPort(p.Known.Port) && !direct):
		case p.Rank == 0 && direct:
			p.Known = &deploy.Address{Host: p.Known.Host, Port: cmp.Or(d.Public.Port, deploy.PublicPort)}
		case p.Rank == 0 || (d.FrontendType == deploy.VLLMRouter && p.DataParallel):
			p.Known = &deploy.Address{Host: p.Known.Host, Port: ports.Next(p.Host)}
		default:
			p.Known = nil
		}
	}
}

// noteWhatIsMissing finds what the list leaves out. Some versions of srt-slurm omit the workers that the client polls.
func (l *List) noteWhatIsMissing(d *deploy.Deployment) {
	var missing, withoutGPUs []string
	for i := range d.Processes {
		p := &d.Processes[i]
		if len(p.GPUs) == 0 {
			withoutGPUs = append(withoutGPUs, p.Name())
		}

		leaderless := p.Rank > 0 && (i == 0 || d.Processes[i-1].Name() != p.Name())
		address, _ := d.MetricsAddress(*p)
		unlisted := address.Port == 0 && !p.NoMetrics && d.Needs(*p)
		if unlisted {
			p.NoMetrics = true
		}
		if unlisted || leaderless {
			missing = append(missing, p.Name())
		}
	}

	missing = slices.Compact(missing)
	if len(d.Frontends) == 0 && !d.Direct() {
		missing = append(missing, "the frontend")
	}
	if len(missing) > 0 {
		d.Unverify("%s lacks an endpoint of %.200s; add --target, or --recipe and the job's nodes", l.path, strings.Join(missing, ", "))
	}
	if len(withoutGPUs) > 0 {
		names := strings.Join(slices.Compact(withoutGPUs), ", ")
		d.Warnf("%s lists no GPUs of %.200s: add --gpus, or --recipe and the job's nodes", l.path, names)
	}
}
