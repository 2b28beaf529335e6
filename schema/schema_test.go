package schema

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzAppendEscaped(f *testing.F) {
	for _, seed := range []string{"", "a{x=\"1\"} 3\n", "12345678\\12345678\"", "\x00\x1f\x7f\t\r !#[]", "h\xc3\xa9llo \xff\xc3 w\xf0\x9f\x98\x80rld\xed\xa0\x80"} {
		for shift := range 33 {
			f.Add([]byte(strings.Repeat("x", shift) + strings.Repeat(seed, 20)))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		plain, err := json.Marshal(string(text))
		require.NoError(t, err)
		var want, got string
		require.NoError(t, json.Unmarshal(plain, &want))
		require.NoError(t, json.Unmarshal(append(AppendEscaped([]byte(`"`), text), '"'), &got))
		assert.Equal(t, want, got)
	})
}

func TestRecordSpeaksSrtSlurmsRoles(t *testing.T) {
	for name, c := range map[string]struct {
		target Target
		want   string
	}{
		"frontend":  {Target{Role: RoleFrontend, Host: "n1"}, `"role":"frontend","worker_id":null,"schema_version":1,"rank"`},
		"prefill":   {Target{Role: RolePrefill, Host: "n1"}, `"role":"prefill","worker_id":"n1","schema_version":1,"rank"`},
		"aggregate": {Target{Role: RoleAgg, Host: "n1"}, `"role":"decode","worker_id":"n1","schema_version":1,"mode":"agg"`},
		"direct":    {Target{Role: RoleAgg, Host: "n1", Direct: true}, `"role":"frontend","worker_id":null,"schema_version":1,"mode":"agg"`},
	} {
		assert.Contains(t, string(NewRecord(c.target).AppendLine(nil, nil)), c.want, name)
	}
}

func TestErrorRecordHasNoText(t *testing.T) {
	line := Record{TimestampNS: 1, EndpointURL: "u", Role: "decode", Error: "no"}.AppendLine(nil, []byte("a 1\n"))
	assert.JSONEq(t, `{"timestamp_ns":1,"endpoint_url":"u","role":"decode","worker_id":null,"error":"no"}`, string(line))
}

func TestSegmentNames(t *testing.T) {
	for name, want := range map[string]Segment{
		"raw_prometheus.jsonl":       {StreamMetrics, 1, ""},
		"raw_prometheus.12.jsonl.gz": {StreamMetrics, 12, Gzip},
		"raw_dcgm.2.jsonl.zst":       {StreamGPU, 2, Zstd},
		"capture.3.json":             {StreamCapture, 3, ""},
	} {
		got, ok := ParseSegment(name)
		assert.True(t, ok, name)
		assert.Equal(t, want, got)
	}
	for _, name := range []string{"raw_prometheus.json", "raw_prometheus.jsonl.bak", "capture.jsonl", "raw_prometheus.02.jsonl"} {
		_, ok := ParseSegment(name)
		assert.False(t, ok, name)
	}
}

func TestEveryByteIsEscapedAtEveryPlaceOfABlock(t *testing.T) {
	for c := range 256 {
		for place := range 40 {
			text := []byte(strings.Repeat(`a"`, 20)[:place] + string([]byte{byte(c)}) + strings.Repeat("\"\n! #", 40))
			var got string
			require.NoError(t, json.Unmarshal(append(AppendEscaped([]byte(`"`), text), '"'), &got))
			require.Equal(t, strings.ToValidUTF8(string(text), "\ufffd"), got)
		}
	}
}
