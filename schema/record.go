package schema

import "encoding/json"

// Record is one line of a raw capture or of scrape_errors.jsonl. The first four
// keys and text are srt-slurm's; its records have none of the others.
type Record struct {
	TimestampNS int64   `json:"timestamp_ns"` // when the answer arrived
	EndpointURL string  `json:"endpoint_url"`
	Role        string  `json:"role"`      // in srt-slurm's terms, which lack "agg"
	WorkerID    *string `json:"worker_id"` // the worker's host; null for a frontend

	Version     int      `json:"schema_version,omitempty"`
	Mode        string   `json:"mode,omitempty"` // the true role, where it differs from Role
	Worker      string   `json:"worker,omitempty"`
	Rank        *int     `json:"rank,omitempty"`
	ScheduledNS int64    `json:"scheduled_ns,omitempty"`
	DurationS   *float64 `json:"duration_s,omitempty"` // absent if no request was sent
	ContentType string   `json:"content_type,omitempty"`

	Error string  `json:"error,omitempty"`
	Text  *string `json:"text,omitempty"`
}

// NewRecord returns a record that identifies t, in srt-slurm's terms and in ours.
func NewRecord(t Target) Record {
	r := Record{EndpointURL: t.URL, Role: t.Role, Version: CaptureVersion, Worker: t.Worker, Rank: &t.Rank}
	switch {
	case t.Direct:
		r.Role = RoleFrontend
		r.Mode = t.Role
	case t.Role == RoleAgg:
		r.Role = RoleDecode
		r.Mode = t.Role
	}

	if r.Role != RoleFrontend {
		r.WorkerID = &t.Host
	}
	return r
}

// AppendLine appends r as one line to dst. Unless r has an Error, body becomes
// its text; r.Text is ignored.
func (r Record) AppendLine(dst, body []byte) []byte {
	r.Text = nil
	head, _ := json.Marshal(r) // only a non-finite duration could fail, and durations are measured
	if r.Error != "" {
		return append(append(dst, head...), '\n')
	}

	dst = append(dst, head[:len(head)-1]...) // without its closing brace
	dst = append(dst, `,"text":"`...)
	dst = AppendEscaped(dst, body)
	return append(dst, "\"}\n"...)
}
