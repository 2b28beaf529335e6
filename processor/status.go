package processor

import (
	"context"
	"time"

	"srtscope/processor/internal/status"
	"srtscope/schema"
)

// Status tells the state of the capture in a log directory, which may be live. It reads only the end of
// the files, and writes nothing.
func Status(ctx context.Context, dir string) (*schema.Status, error) {
	return status.Read(ctx, dir, time.Now())
}
