package cli

import (
	"regexp"
	"strings"
)

// markup holds what Markdown, HTML or GitHub may act on anywhere in a line.
var markup = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "~", `\~`, "|", `\|`, "[", `\[`, "]", `\]`, "$", `\$`,
	"&", "&amp;", "<", "&lt;", ">", "&gt;",
	"://", `\://`, "www.", `www\.`,
	// GitHub finds mentions and references after it has read the escapes, so only a word joiner stops them.
	"@", "@&#8288;", "#", `\#&#8288;`,
)

var (
	// underscores matches a word that starts or ends with one. Within a word they are no emphasis.
	underscores = regexp.MustCompile(`\b_\w*|\w*_\b`)
	// blockStart matches what would make a line a list's item or a rule, up to the character that must be escaped.
	blockStart = regexp.MustCompile(`^(\d{1,9})([.)](?: |$))|^()([-+](?:[ -]|$))`)
)

// escapeMarkdown makes text from outside stay text, in a line or a cell.
func escapeMarkdown(text string) string {
	text = markup.Replace(strings.TrimSpace(Plain(text)))
	text = underscores.ReplaceAllStringFunc(text, func(word string) string { return strings.ReplaceAll(word, "_", `\_`) })
	if text == "-" { // a cell's unknown
		return text
	}
	return blockStart.ReplaceAllString(text, `$1$3\$2$4`)
}
