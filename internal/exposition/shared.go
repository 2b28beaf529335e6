package exposition

import (
	"strings"
	"sync"
)

const (
	// maxSharedHeads is several times the lines of the largest real body.
	maxSharedHeads = 20_000
	// maxSharedHeadBytes is several times its longest line.
	maxSharedHeadBytes = 2048
	// maxSharedTextBytes is several times that body.
	maxSharedTextBytes = 4 << 20
)

// Shared holds the parsed starts of sample lines, and the stretches of layouts, for all the Caches of a run.
// Workers send mostly the same lines, so each is parsed and stored once. The
// zero value is ready, and it is safe for concurrent use.
type Shared struct {
	mu    sync.Mutex
	heads map[string]head

	texts     map[string]string
	textBytes int
}

// head is the start of a sample line, up to its value.
type head struct {
	text string
	key  Key   // "" if text is not a series and a space
	size int32 // unescaped
}

func (s *Shared) head(text []byte) head {
	s.mu.Lock()
	h, known := s.heads[string(text)]
	s.mu.Unlock()
	if known {
		return h
	}

	h = parseHead(text)
	if len(text) > maxSharedHeadBytes {
		return h
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heads == nil || len(s.heads) == maxSharedHeads {
		s.heads = map[string]head{}
	}
	s.heads[h.text] = h
	return h
}

func parseHead(text []byte) head {
	decoded := unescape(text)
	h := head{text: string(text), size: int32(len(decoded))}

	series, rest := splitSample(decoded + "0") // it must be a sample line once it has a value
	if rest != " 0" || strings.Trim(series, blanks) != series {
		return h
	}
	if name, labels, ok := parseSeries(series); ok {
		h.key = newKey(name, labels)
	}
	return h
}

// text returns a copy of a stretch. One copy for all endpoints stays in the CPU's cache.
func (s *Shared) text(stretch []byte) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text, known := s.texts[string(stretch)]; known {
		return text
	}

	if s.texts == nil || s.textBytes > maxSharedTextBytes {
		s.texts = map[string]string{}
		s.textBytes = 0
	}
	text := string(stretch)
	s.texts[text] = text
	s.textBytes += len(text)
	return text
}
