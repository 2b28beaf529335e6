// Package scrapeerror holds the texts in scrape_errors.jsonl that are no failure of the target. Readers
// of stored captures go by them, so they never change.
package scrapeerror

// The starts of such texts.
const (
	Skipped = "skipped: "
	Dropped = "dropped: "
	CutOff  = "no answer before the run ended"
)
