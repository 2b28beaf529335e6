//go:build integration || bench

package tests

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func awaitOK(t testing.TB, url string) {
	eventually(t, url+" answers 200", func() bool {
		response, err := http.Get(url)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// duckdb runs a query of numbers in dir.
func duckdb(t testing.TB, dir, query string) [][]float64 {
	const script = `import duckdb, json, os, sys; os.chdir(sys.argv[1]); print(json.dumps(duckdb.sql(sys.argv[2]).fetchall()))`
	return testkit.Decode[[][]float64](t, run(t, "python", "-c", script, dir, query))
}

func get(t testing.TB, url string) string {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}
