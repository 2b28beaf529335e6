package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAFormatMakesLinesAndColumns(t *testing.T) {
	var out strings.Builder
	table := NewTable(&out)
	table.Printf("%s\t%3d\t%v\n", "a\tb\n", 7, errors.New("\x1b[2J"))
	table.Row("\u009b\u202e\x7fé", "\xff\v", "\u2028x")
	require.NoError(t, table.Flush())

	assert.Equal(t, "a b     7   [2J\n   é  \ufffd     x\n", out.String())
}

func TestJSONIsExactAndEscaped(t *testing.T) {
	const value = "é\n\x1b\x7f\u009b\u202e\\"
	var out strings.Builder
	require.NoError(t, PrintJSON(&out, []string{value}))
	assert.Equal(t, "[\n  "+`"é\n\u001b\u007f\u009b\u202e\\"`+"\n]\n", out.String())

	var decoded []string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &decoded))
	assert.Equal(t, []string{value}, decoded)
}

func TestALogLineHasNoControlCharacter(t *testing.T) {
	var out strings.Builder
	cmd := &cobra.Command{}
	cmd.SetErr(&out)
	Logger(cmd).Warn("a\x7f", "dir", "b\n\u009b\xff")

	assert.Contains(t, out.String(), `msg=a\u007f dir="b\n\u009b\xff"`+"\n")
}

func TestAnErrorKeepsOnlyItsOwnLines(t *testing.T) {
	forged := fmt.Errorf("reading %s: %w", "a\nb\x1b", errors.New("c\td"))
	for name, c := range map[string]struct {
		arg  string
		err  error
		want string
	}{
		"a name":      {"run", forged, "x: reading a b : c d\n"},
		"with a code": {"run", Usagef("%w", forged), "x: reading a b : c d\n"},
		"a list":      {"run", fmt.Errorf("both:\n%w", errors.Join(forged, errors.New("e"))), "x: both:\nreading a b : c d\ne\n"},
		"two causes":  {"run", fmt.Errorf("%w, %w", forged, errors.New("e")), "x: reading a b : c d, e\n"},
		"a flag":      {"--a\n\x1b", nil, "x: unknown flag: --a  ; see 'x --help'\n"},
		"a command":   {"ru\x7f", nil, `x: unknown command "ru\x7f" for "x"` + "; see 'x --help'\n\nDid you mean this?\n\trun\n"},
	} {
		var out strings.Builder
		root := &cobra.Command{Use: "x"}
		root.AddCommand(&cobra.Command{Use: "run", RunE: func(*cobra.Command, []string) error { return c.err }})
		root.SetArgs([]string{c.arg})
		root.SetErr(&out)

		assert.NotZero(t, Execute(t.Context(), root), name)
		assert.Equal(t, c.want, out.String(), name)
	}
}
