package powerlog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALogInSeveralFilesTakesLittleMoreRoomThanItsRows(t *testing.T) {
	const parts, rowsEach = 2, 5000

	var files []File
	for part := range parts {
		var text strings.Builder
		text.WriteString("timestamp,index,power.draw,utilization.gpu\n")
		for row := range rowsEach {
			fmt.Fprintf(&text, "%d,0,300 W,90 %%\n", 1_700_000_000+part*rowsEach+row)
		}

		path := filepath.Join(t.TempDir(), "power.csv")
		require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o600))
		files = append(files, File{Path: path, Node: "node"})
	}

	log, err := Read(t.Context(), files, Options{Zone: time.UTC})
	require.NoError(t, err)

	card := log.Cards()[0]
	require.Len(t, card.statuses, parts*rowsEach)
	assert.Less(t, cap(card.statuses), 2*parts*rowsEach)
	assert.Less(t, cap(card.Readings), 2*parts*rowsEach)
}
