package launcher

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"srtscope/schema"
)

var roles = []string{schema.RoleFrontend, schema.RolePrefill, schema.RoleDecode, schema.RoleAgg}

func workerName(role string, index int) string { return role + "-" + strconv.Itoa(index) }

// addTargets adds the --target flags to plan. Messages count the flags and do
// not quote them, since they may hold credentials.
func addTargets(plan *schema.Plan, flags []string) error {
	workers, known := map[string]bool{}, map[string]bool{}
	next := map[string]int{}
	for _, t := range plan.Targets {
		workers[t.Worker], known[endpointKey(t.URL)] = true, true
	}
	for i, flag := range flags {
		role, address, _ := strings.Cut(flag, "=")
		if !slices.Contains(roles, role) {
			return fmt.Errorf("--target number %d: expected ROLE=URL, where ROLE is one of %s", i+1, strings.Join(roles, ", "))
		}
		t, ok := parseTarget(address)
		if !ok {
			return fmt.Errorf("--target number %d: expected a URL such as %s=http://node01:8000/metrics", i+1, role)
		}
		if known[endpointKey(t.URL)] {
			plan.Warnings = append(plan.Warnings, t.URL+" is named twice: it is scraped once")
			continue
		}
		for workers[workerName(role, next[role])] {
			next[role]++
		}
		t.Role, t.Worker, t.Why = role, workerName(role, next[role]), "named by --target"
		workers[t.Worker], known[endpointKey(t.URL)] = true, true
		plan.Targets = append(plan.Targets, t)
	}
	return nil
}

// endpointKey is the same for URLs that lead to the same metrics: one without
// a path ends up at one of the two usual ones.
func endpointKey(address string) string {
	address = strings.TrimSuffix(address, "/")
	if base, ok := strings.CutSuffix(address, "/prometheus/metrics"); ok {
		return base
	}
	return strings.TrimSuffix(address, "/metrics")
}

var secretParameter = regexp.MustCompile(`(?i)((?:^|&)[^=&]*(?:token|key|secret|pass|pwd|auth|sig|credential)[^=&]*=)[^&]*`)

// parseTarget parses a URL, whose scheme may be left out, and sets its credentials apart.
func parseTarget(address string) (schema.Target, bool) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(strings.TrimSpace(address))
	// An @ after the host is the rest of a password with an unescaped / ? or # in it.
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" ||
		strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return schema.Target{}, false
	}
	if port, err := strconv.Atoi(u.Port()); u.Port() != "" && (err != nil || !isPort(port)) {
		return schema.Target{}, false
	}
	u.Fragment = ""
	t := schema.Target{Host: u.Hostname(), SecretURL: u.String()}
	u.User, u.RawQuery = nil, secretParameter.ReplaceAllString(u.RawQuery, "${1}REDACTED")
	if t.URL = u.String(); t.URL == t.SecretURL {
		t.SecretURL = ""
	}
	return t, true
}

func isPort(port int) bool { return port > 0 && port < 1<<16 }
