//go:build corpus

package audit

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// srt-slurm finalized these, so apart from the two that were tampered with,
// our evidence must be exactly what it stored.
func TestCorpusEvidenceEqualsSrtSlurms(t *testing.T) {
	for _, manifest := range testkit.Glob(t, testkit.Corpus(t, "power-cases"), "*", "power", "manifest.json") {
		dir := filepath.Dir(manifest)
		name := filepath.Base(filepath.Dir(dir))
		r, err := Check(dir, filepath.Dir(dir))
		require.NoError(t, err)
		codes := schema.Codes(r.Faults...)
		assert.Equal(t, name == "forged-verdict", slices.Contains(codes, schema.EvidenceMismatch), "%s: %v", name, r.Faults)
		assert.Equal(t, name == "edited-samples", slices.Contains(codes, schema.DigestMismatch), name)
		assert.NotContains(t, codes, schema.ManifestMalformed, name)
	}
}
