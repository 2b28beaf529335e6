package client

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// The errors of requests whose client gave no text of its own.
const (
	unexplained = "failed"
	cutOff      = "incomplete" // by the client's time limit, which is no failure
)

const maxErrorWords = 8

var (
	// An HTTP status, or the name of an exception.
	statusOrException = lazyPattern(`^([1-5]\d\d|[A-Za-z_.]{1,80}(Error|Exception|Timeout))$`)
	// In Python's traceback, this line is the first that is not indented.
	exceptionLine = regexp.MustCompile(`\n\S.*`)
)

// errorWords are the only others that are kept of an error: those of HTTP's status lines, and these.
const errorWords = `a aborted address an answer api are authentication been before blocked body broken busy by calculate call
can canceled cancelled cannot capacity chunk client closed code complete completed connect connection context could crashed
cuda data dead deadline decode denied did died disconnected down dropped empty end ended engine eof error exceeded exceeds
exception exhausted fail failed failure for from full got gpu had has host http in incomplete input invalid is json key length
limit long lost malformed max maximum memory message missing model never no not of on oom open out output over overloaded
parse payload peer pipe prompt queue rate reached read received refused rejected remote reply request reset response returned
server service short shut socket ssl status stream the time timed timeout to token tokens too truncated ttft unable unavailable
unexpected unknown unreachable unsupported upstream valid was while with worker write`

var isErrorWord = func() map[string]bool {
	texts := []string{errorWords}
	for status := http.StatusContinue; status <= http.StatusNetworkAuthenticationRequired; status++ {
		texts = append(texts, http.StatusText(status))
	}

	words := map[string]bool{}
	for word := range strings.FieldsSeq(strings.ToLower(strings.Join(texts, " "))) {
		words[word] = true
	}
	return words
}()

// errorKind returns the words that open an error, such as "Bad Request", for as long as they are from a fixed
// list. The rest may be the server's answer, and that can repeat a prompt or a key.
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
		if !isErrorWord[strings.ToLower(word)] && !statusOrException().MatchString(word) {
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

// rejections are the statuses that a server answers at once, before it does any work.
var rejections = []int{
	http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound,
	http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusTooManyRequests,
}

// wasRejected reports whether a kind of error tells that the request ended as soon as it began.
func wasRejected(kind string) bool {
	for _, status := range rejections {
		if strings.Contains(kind, http.StatusText(status)) || strings.Contains(kind, strconv.Itoa(status)) {
			return true
		}
	}
	return false
}
