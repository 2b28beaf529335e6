// Package srtenv reads the variables that srt-slurm gives a custom benchmark.
package srtenv

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/reason"
	"srtscope/launcher/internal/deploy"
	"srtscope/schema"
)

func variable(role string) string { return "SRT_" + strings.ToUpper(role) + "_ENDPOINTS" }

// FrontendType returns the type that the variables name, or "".
func FrontendType(getenv func(string) string) (string, error) {
	name := getenv("SRTCTL_FRONTEND_TYPE")
	if name != "" && !slices.Contains(deploy.FrontendTypes(), name) {
		return "", fmt.Errorf("SRTCTL_FRONTEND_TYPE: expected one of %s, not %q", strings.Join(deploy.FrontendTypes(), ", "), name)
	}
	return name, nil
}

// Read returns the deployment as far as the variables tell it, or nil if they are not set.
func Read(getenv func(string) string) (*deploy.Deployment, error) {
	leaders, err := readLeaders(getenv)
	if err != nil {
		return nil, err
	}
	public, err := readPublic(getenv)
	if err != nil {
		return nil, err
	}
	if len(leaders) == 0 && public.Host == "" {
		return nil, nil
	}

	frontendType, err := FrontendType(getenv)
	if err != nil {
		return nil, err
	}
	// Earlier versions of srt-slurm call the router "sglang". Without one, the worker has the public port.
	if frontendType == deploy.SGLang && (len(leaders) != 1 || leaders[0].Known.Port != public.Port) {
		frontendType = deploy.SGLangRouter
	}

	d := &deploy.Deployment{
		FrontendType: cmp.Or(frontendType, deploy.Dynamo),
		Public:       public,
		Processes:    leaders,
		MayBeNginx:   true,
		Facts:        schema.Plan{Source: "environment"},
	}
	d.Unverify("srt-slurm's variables cannot tell a frontend from nginx, and name no data-parallel processes and no GPUs; add --recipe")
	if public.Host != "" {
		d.Frontends = []deploy.Address{public}
	}
	if d.Direct() && len(leaders) == 0 {
		d.Processes = []deploy.Process{{Role: schema.RoleAgg, Host: public.Host, Known: &public}}
	}
	return d, nil
}

func readLeaders(getenv func(string) string) (leaders []deploy.Process, err error) {
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
	for _, role := range deploy.WorkerRoles {
		for worker, text := range strings.FieldsFunc(getenv(variable(role)), isSeparator) {
			address, ok := deploy.ParseAddress(text)
			if !ok {
				return nil, fmt.Errorf("%s: expected IP:PORT,IP:PORT,..., and entry %d is not that", variable(role), worker+1)
			}
			leaders = append(leaders, deploy.Process{Role: role, Worker: worker, Host: address.Host, Known: &address})
		}
	}
	return leaders, nil
}

// readPublic returns where clients connect, or the zero address if the variables do not say.
func readPublic(getenv func(string) string) (deploy.Address, error) {
	host := getenv("SRT_FRONTEND_HOST")
	port := getenv("SRT_FRONTEND_PORT")
	if host == "" {
		return deploy.Address{}, nil
	}

	address, ok := deploy.ParseAddress(net.JoinHostPort(host, cmp.Or(port, strconv.Itoa(deploy.PublicPort))))
	if !ok {
		return address, fmt.Errorf("SRT_FRONTEND_HOST and SRT_FRONTEND_PORT: expected a host and a port, not %q and %q", host, port)
	}
	return address, nil
}

// Apply gives the leaders of a recipe's deployment their addresses from env,
// and warns where the two disagree.
func Apply(d, env *deploy.Deployment) {
	if env.FrontendType != d.FrontendType {
		warnOfDisagreement(d, "the frontend is %s in the recipe, and %s by SRTCTL_FRONTEND_TYPE", d.FrontendType, env.FrontendType)
	}

	for _, role := range deploy.WorkerRoles {
		applyLeaders(d, env, role)
	}
	d.Sort()

	if env.Public.Host != "" {
		if len(d.Frontends) == 1 && d.Frontends[0] == d.Public { // no nginx: the public endpoint is the frontend
			d.Frontends[0] = env.Public
		}
		d.Public = env.Public
	}
}

// applyLeaders also adds the workers of a role that only env has.
func applyLeaders(d, env *deploy.Deployment, role string) {
	planned, given := d.Leaders(role), env.Leaders(role)
	if len(planned) != len(given) {
		warnOfDisagreement(d, "the recipe has %s, and %s lists %d", reason.HowMany(len(planned), role+" worker"), variable(role), len(given))
	}

	for i, index := range given {
		leader := env.Processes[index]
		if i >= len(planned) {
			if len(planned) > 0 {
				leader.Engine = d.Processes[planned[0]].Engine
			}
			d.Processes = append(d.Processes, leader)
			continue
		}

		p := &d.Processes[planned[i]]
		if address, _ := d.MetricsAddress(*p); differ(address, *leader.Known) {
			warnOfDisagreement(d, "%s is at %s by the recipe, and at %s by %s, which is used",
				p.Name(), address, leader.Known, variable(role))
		}
		p.Known = leader.Known
	}
}

func warnOfDisagreement(d *deploy.Deployment, format string, args ...any) {
	d.Warnf("the recipe and srt-slurm's variables disagree: %s; is this the job's recipe?", fmt.Sprintf(format, args...))
}

// differ compares a node's name with an IP address by the ports alone, since nothing is resolved.
func differ(planned, given deploy.Address) bool {
	alike := (net.ParseIP(planned.Host) == nil) == (net.ParseIP(given.Host) == nil) && given.Host != "localhost"
	return planned.Port != given.Port || (alike && planned.Host != given.Host)
}
