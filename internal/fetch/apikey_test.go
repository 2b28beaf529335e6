package fetch

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"srtscope/internal/testkit"
)

func TestAKeyFileAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(key + "\r\n")
	require.NoError(t, err)
	for _, text := range []string{
		key, key + "\n", "\ufeff" + key + "\r\n", utf16, "\n  " + key + " \n\n", `"` + key + `" ` + "\r\n",
		"Bearer " + key, "# for the server\n" + key + "\nanother-key\n",
	} {
		read, err := ReadAPIKey(testkit.Write(t, filepath.Join(t.TempDir(), "key"), text))
		require.NoError(t, err, text)
		assert.Equal(t, key, read)
	}
}

func TestAKeyFileThatIsNoneNamesTheCauseAndNotTheContent(t *testing.T) {
	for text, cause := range map[string]string{
		"\n\n":                       "is empty",
		`""`:                         "is empty",
		"export VLLM_API_KEY=" + key: "sets a variable",
		"“" + key + "”":              "not printable ASCII",
		strings.Repeat(key, 5000):    "over 64 KiB",
	} {
		_, err := ReadAPIKey(testkit.Write(t, filepath.Join(t.TempDir(), "key"), text))
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), key)
	}
}
