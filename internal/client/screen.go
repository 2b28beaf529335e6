package client

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Names that nobody has listed, such as those of --metadata and of a server's labels, are screened by the rules here.

// withheld stands for a value that may be private. It is the same in every run, so it never shows as a difference.
const withheld = "(withheld)"

// MaxSettingBytes is the length to which a name or a value is cut. It is well above that of a model's path.
const MaxSettingBytes = 256

// secretWords end the name of a secret that stands within a value.
const secretWords = `(key|key_id|token|secret|pass|passwd|password|pwd|credentials?|auth)`

// lazyPattern compiles on first use. The sidecar reads no result, and these would take a megabyte of its memory.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// wordsAtEnd matches a name that is one of some words, or has one as its last.
func wordsAtEnd(words ...string) func() *regexp.Regexp {
	return lazyPattern(`(?i)(^|[_.-])(` + strings.Join(words, "|") + `)$`)
}

var (
	// instanceWords are whole names that tell one process or machine from another. Within a longer name they
	// may not: gpus_per_node and max_lora_rank are options.
	instanceWords = []string{"engine", "rank", "worker", "node", "gpu", "index", "id", "job", "time"}
	// instanceName matches the other names of an instance, a place or a moment.
	instanceName = wordsAtEnd(
		`(dp|tp|pp|ep|cp|node|local|global|parallel)_rank`,
		`(engine|worker|node|gpu|instance|process|boot|machine|container|session|request|run|job|benchmark)_?(id|idx|index)`,
		`(host|node|pod)_?name`, "host", "pod", "instance", "pid", "uuid", "uid", `serial(_number)?`,
		`ports?`, "ip", "addr", "address", `urls?`, "uri",
		"date", "timestamp", `(start|end|boot)_time`, `(started|created)(_at)?`,
		`(result|output|log)_(dir|path|file|filename)`,
	)

	secretName = lazyPattern(`(?i)secret|passw|passphrase|pwd|credential|auth|bearer|cookie|header|api.?key|keys?($|[^a-z])`)
	// textName matches names whose value is private unless it is a number or a flag: hf_token, but not max_tokens.
	textName = lazyPattern(`(?i)token($|[^i])|prompt|reply|response|message|content|command|cmd|` +
		`(^|[^a-z])(text|body|args|env|jwt|dsn|(pass|pw|pat)$)`)
	numberOrFlag = lazyPattern(`(?i)^(-?[0-9.]{1,12}[km]?|true|false|none)$`)

	secretValue = lazyPattern(strings.Join([]string{
		`(?i:https?|wss?|grpcs?|tcp)://|://\S*[?@]`, // a server's URL, or any with a query or a user; s3://bucket/model passes
		`:\S*@`,                   // a password before a host
		`(?i:\b(bearer|basic)\s)`, // an Authorization header
		`(?i:` + secretWords + `['"]?\s*[=:])`,
		`(?i:--\S*` + secretWords + `\s)`, // a flag on a command line
		`(^|[^\w-])(sk-|nvapi-|hf_[A-Za-z0-9]{20}|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AKIA|AIza|eyJ)`, // how well-known keys start
	}, "|"))
)

// NamesInstance reports whether a name tells of an instance, a place or a moment, and so differs between runs that are alike.
func NamesInstance(name string) bool {
	return slices.Contains(instanceWords, strings.ToLower(name)) || instanceName().MatchString(name)
}

// namesKind reports whether a user's own option uses the name of an instance for its kind: gpu=H100, but not gpu=0.
func namesKind(name, value string) bool {
	return slices.Contains([]string{"engine", "gpu"}, strings.ToLower(name)) && !numberOrFlag().MatchString(value)
}

// Screen returns the value to keep of a setting: withheld if it or its name looks private, and else cut to MaxSettingBytes.
func Screen(name, value string) string {
	if secretName().MatchString(name) {
		return withheld
	}
	if textName().MatchString(name) && !numberOrFlag().MatchString(value) {
		return withheld
	}
	return screenValue(value)
}

func screenValue(value string) string {
	// What lies past the cut is not kept, and matters only where it ends a password that starts before it.
	start := value[:min(len(value), 4*MaxSettingBytes)]
	start = strings.ReplaceAll(start, "@sha256:", "") // image:tag@sha256:digest holds no password
	if secretValue().MatchString(start) {
		return withheld
	}
	return Cut(value, MaxSettingBytes)
}

// Cut returns text in at most maxBytes of valid UTF-8. If that is not all of it, its end says so.
func Cut(text string, maxBytes int) string {
	text = strings.ToValidUTF8(text, "?")
	if len(text) <= maxBytes {
		return text
	}
	mark := fmt.Sprintf("... (cut from %d bytes)", len(text))
	return strings.ToValidUTF8(text[:maxBytes-len(mark)], "") + mark
}
