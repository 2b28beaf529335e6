package fetch

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"time"
	"unicode"

	"srtscope/internal/patient"
	"srtscope/schema"
)

const (
	maxKeyFileBytes = 64 << 10
	keyFilePatience = 10 * time.Second
)

var errEmptyKey = errors.New("it is empty: expected the key alone")

var (
	bearerPrefix = regexp.MustCompile(`(?i)^bearer +`)
	assignment   = regexp.MustCompile(`^(export +)?[A-Z_]*(KEY|TOKEN) *=`)
)

// ReadAPIKey returns the first key in a file, or in a pipe such as <(command). Its errors never quote the content.
func ReadAPIKey(path string) (string, error) {
	text, err := patient.Do(keyFilePatience, func() ([]byte, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.LimitReader(schema.TextReader(file), maxKeyFileBytes+1))
	})
	if err != nil {
		return "", err
	}
	if len(text) > maxKeyFileBytes {
		return "", errors.New("it is over 64 KiB: expected the key alone")
	}

	// llama.cpp's own file has a key on each line, and takes any of them.
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(string(text), isLineEnd) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "# ") {
			return parseKey(line)
		}
	}
	return "", errEmptyKey
}

func parseKey(line string) (string, error) {
	if assignment.MatchString(line) {
		return "", errors.New("it sets a variable: expected the key alone, without NAME=")
	}
	if strings.ContainsFunc(line, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
		return "", errors.New("it has a character that is not printable ASCII: expected the key alone, as plain text")
	}

	key := bearerPrefix.ReplaceAllString(strings.Trim(line, `"'`), "")
	if key == "" {
		return "", errEmptyKey
	}
	return key, nil
}
