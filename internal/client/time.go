package client

import (
	"strings"
	"time"
)

// ParseTime parses a time as ISO 8601 or nvidia-smi writes it. zone applies if it names none.
func ParseTime(text string, zone *time.Location) (time.Time, bool) {
	text = strings.ReplaceAll(text, "/", "-")
	text = strings.Replace(text, " ", "T", 1)

	t, err := time.ParseInLocation("2006-01-02T15:04:05", text, zone)
	if err != nil {
		t, err = time.Parse(time.RFC3339, text)
	}
	return t, err == nil
}

// unixSeconds returns a time as Result holds its bounds.
func unixSeconds(t time.Time) float64 {
	return float64(t.Unix()) + float64(t.Nanosecond())/1e9
}
