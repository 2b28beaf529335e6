package client

import (
	"regexp"
	"strings"
)

// The errors of requests whose client gave no text of its own.
const (
	unexplained = "failed"
	cutOff      = "incomplete" // by the client's time limit, which is no failure
)

const maxErrorWords = 6

var (
	// An ordinary word, an abbreviation such as HTTP, a status such as 429, or the name of an exception.
	plainWord = regexp.MustCompile(`^([A-Z]?[a-z]{1,15}|[A-Z]{1,4}|\d{3}|[A-Za-z_.]{1,80}(Error|Exception|Timeout))$`)
	// In Python's traceback, this line is the first that is not indented.
	exceptionLine = regexp.MustCompile(`\n\S.*`)
)

// errorKind returns the first plain words of an error, such as "Bad Request". What
// follows them may be the server's answer, and that can repeat a prompt or a key.
func errorKind(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "Traceback") {
		text = strings.TrimSpace(exceptionLine.FindString(text))
	}
	if end := strings.IndexAny(text, ":;,=\"'`{[(<\n"); end >= 0 {
		text = text[:end]
	}

	var words []string
	for word := range strings.FieldsSeq(text) {
		word, endsSentence := strings.CutSuffix(word, ".")
		if !plainWord.MatchString(word) {
			break
		}
		words = append(words, word)
		if endsSentence || len(words) == maxErrorWords {
			break
		}
	}

	if len(words) == 0 {
		return unexplained
	}
	return strings.Clone(strings.Join(words, " ")) // one word alone would keep all the text in memory
}
