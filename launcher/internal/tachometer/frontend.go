package tachometer

import (
	"slices"
	"strings"

	"srtscope/launcher/internal/deploy"
)

// routerPorts are those that versions of srt-slurm give to a router's metrics.
var routerPorts = []int{deploy.DefaultRouterPort, 8190, 8191}

// frontend is a listed frontend.
type frontend struct {
	endpoint
	node string // "" if the list does not say
}

// setFrontendType takes the outline's type, unless the list shows that the job has another.
func (l *List) setFrontendType(d *deploy.Deployment, outline deploy.Outline) {
	d.FrontendType = outline.FrontendType
	direct := l.directServer(d) != nil
	switch {
	case len(l.frontends) > 0 && l.frontends[0].path == deploy.TRTLLMPath:
		d.FrontendType = deploy.TRTLLMServe
	case d.FrontendType == deploy.SGLangRouter && direct:
		d.FrontendType = deploy.SGLang // schema 1 has one name for both
	case d.FrontendType == deploy.SGLang && !direct && l.sglangIsRouter(d, outline):
		d.FrontendType = deploy.SGLangRouter
	}

	if d.FrontendType != "" && (d.CheckDirect() != nil || (direct && !d.Direct())) {
		d.Unverify("%s is not the list of a job whose frontend is %s, and is used as it is written; "+
			"give the recipe and the list of one job", l.path, d.FrontendType)
		d.FrontendType = ""
	}
}

// sglangIsRouter tells what the type "sglang" means. Earlier versions of srt-slurm call the router so.
func (l *List) sglangIsRouter(d *deploy.Deployment, outline deploy.Outline) bool {
	if d.CheckDirect() != nil || l.knowsFrontendType() {
		return true
	}
	leader := d.Processes[0].Known
	hasPublicPort := leader != nil && leader.Port == deploy.PublicPort
	saidByRecipe := outline.Roles != nil
	return !hasPublicPort && !saidByRecipe
}

// directServer returns the address of the process that is also listed as the only frontend, or nil.
func (l *List) directServer(d *deploy.Deployment) *deploy.Address {
	if len(l.frontends) != 1 {
		return nil
	}
	only := l.frontends[0]

	// One entry may have the node's name where the other has its IP address.
	namesItsNode := func(host string) bool {
		return strings.EqualFold(host, only.Host) || strings.EqualFold(host, only.node)
	}
	for _, p := range d.Processes {
		if p.Known != nil && p.Known.Port == only.Port && (namesItsNode(p.Known.Host) || namesItsNode(p.Host)) {
			return p.Known
		}
	}
	return nil
}

func (l *List) placeFrontends(d *deploy.Deployment) {
	if server := l.directServer(d); server != nil {
		d.Public = *server
		return
	}
	if len(l.frontends) == 0 {
		return
	}

	first := l.frontends[0].Address
	isRouter := deploy.IsRouter(d.FrontendType) || (d.FrontendType == "" && slices.Contains(routerPorts, first.Port))
	if isRouter && !takesRequests(first) {
		d.RouterPort = first.Port
	}

	for _, f := range l.frontends {
		d.Frontends = append(d.Frontends, f.Address)
	}
	// The list does not say where nginx is, nor whether a router whose metrics it names stands behind one.
	if len(l.frontends) == 1 && first.Port != deploy.BalancedPort && (!isRouter || takesRequests(first)) {
		d.Public = first
	}
}

// takesRequests reports whether a frontend's address is the one for clients, not one for metrics alone.
func takesRequests(address deploy.Address) bool {
	return address.Port == deploy.PublicPort || address.Port == deploy.BalancedPort
}

// knowsFrontendType reports whether the list has a URL that earlier versions of srt-slurm, which ignore the type, never wrote.
func (l *List) knowsFrontendType() bool {
	return slices.ContainsFunc(l.frontends, func(f frontend) bool { return f.path == deploy.TRTLLMPath || !takesRequests(f.Address) })
}
