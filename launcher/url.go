package launcher

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"srtscope/launcher/internal/deploy"
	"srtscope/schema"
)

// endpointKey is the same for URLs that lead to the same metrics: one without
// a path ends up at one of the two usual ones.
func endpointKey(t schema.Target) string {
	address, _, _ := strings.Cut(t.URL, "?")
	_, query, _ := strings.Cut(cmp.Or(t.SecretURL, t.URL), "?")
	if u, err := url.Parse(address); err == nil {
		u.Host = strings.ToLower(u.Host)
		address = u.String()
	}

	address = strings.TrimSuffix(address, "/")
	if base, ok := strings.CutSuffix(address, deploy.TRTLLMPath); ok {
		return base + "?" + query
	}
	return strings.TrimSuffix(address, deploy.UsualPath) + "?" + query
}

var secretParameter = regexp.MustCompile(`(?i)((?:^|&)[^=&]*(?:token|key|secret|pass|pwd|auth|sig|credential)[^=&]*=)[^&]*`)

// parseTarget parses a URL, whose scheme may be left out, and sets its credentials apart.
func parseTarget(address, role string) (schema.Target, bool) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !isServersURL(u) {
		return schema.Target{}, false
	}

	u.Fragment = ""
	if role == schema.RoleHost && (u.Path == "" || u.Path == "/") { // an exporter has no other place to look in
		u.Path = deploy.UsualPath
	}
	withCredentials := u.String()

	u.User = nil
	u.RawQuery = secretParameter.ReplaceAllString(u.RawQuery, "${1}REDACTED")
	t := schema.Target{Role: role, Host: u.Hostname(), URL: u.String()}
	if withCredentials != t.URL {
		t.SecretURL = withCredentials
	}
	return t, true
}

func isServersURL(u *url.URL) bool {
	if (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		return false
	}

	// An @ after the host is the rest of a password with an unescaped / ? or # in it.
	if strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return false
	}

	port, err := strconv.Atoi(u.Port())
	return u.Port() == "" || (err == nil && isPort(port))
}

func isPort(port int) bool { return port > 0 && port < 1<<16 }
