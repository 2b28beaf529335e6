package run

// Origin says what a run's tables were made from, so that a reader can tell whether they are still those of its log directory.
type Origin struct {
	// Files has a fingerprint of each file that was read, by its name in the log directory. Those outside it are left out.
	Files map[string]string `json:"files"`
	// Results are the globs of --result that lead into the log directory, relative to it.
	Results []string `json:"results,omitempty"`
	// InPlace means that the tables were written into the log directory itself.
	InPlace bool `json:"in_place,omitempty"`
}
