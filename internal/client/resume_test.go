package client

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

func TestTheRunsAfterADamagedLineAreRead(t *testing.T) {
	whole := func(concurrency int) string {
		return fmt.Sprintf(`{"max_concurrency": %d, "duration": 1}`+"\n", concurrency)
	}
	const (
		inText  = `{"max_concurrency": 9, "model_i` + "\n"
		inArray = `{"max_concurrency": 9, "ttfts": [0.1,` + "\n"
	)

	for name, c := range map[string]struct {
		text string
		want []int
	}{
		"cut in a text":     {whole(1) + inText + whole(2) + whole(3), []int{1, 2, 3}},
		"cut in an array":   {whole(1) + inArray + whole(2) + whole(3), []int{1, 2, 3}},
		"the first is cut":  {inArray + whole(2), []int{2}},
		"twice":             {inText + whole(1) + "\n\n" + inArray + whole(2), []int{1, 2}},
		"a long line":       {`{"a": "` + strings.Repeat("x", 200_000) + "\n" + whole(1), []int{1}},
		"items of an array": {"[\n" + whole(1) + ",\n" + whole(2) + ",\n" + inText, []int{1, 2}},
		"at the limit":      {strings.Repeat(inText, maxResumes) + whole(1), []int{1}},
		"past the limit":    {strings.Repeat(inText, maxResumes+1) + whole(1), nil},
	} {
		path := testkit.Write(t, filepath.Join(t.TempDir(), "r.json"), c.text)
		var read []int
		_, err := ReadFile(path, Options{Zone: time.UTC}, func(r *Result) error {
			read = append(read, r.LoadConcurrency())
			return nil
		})

		assert.Equal(t, c.want, read, name)
		assert.ErrorContains(t, err, "r.json: line ", name)
	}
}
