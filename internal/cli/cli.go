// Package cli holds what the commands share: exit codes, flag types and output.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"srtscope/internal/atomicfile"
	"srtscope/internal/buildinfo"
)

// Exit codes.
const (
	Failed     = 1
	WrongUsage = 2
	Invalid    = 3 // it worked, and the measurement is invalid
)

type exitError struct {
	code int
	err  error // nil if all has been said
}

func (e exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.err.Error()
}

// Exit returns an error that ends the program with code and prints nothing; nil for 0.
func Exit(code int) error {
	if code == 0 {
		return nil
	}
	return exitError{code: code}
}

// Exitf returns an error that ends the program with code and a message.
func Exitf(code int, format string, args ...any) error {
	return exitError{code, fmt.Errorf(format, args...)}
}

// Usagef returns an error for wrong usage.
func Usagef(format string, args ...any) error { return Exitf(WrongUsage, format, args...) }

// Execute runs root and turns its outcome into an exit code. It is the only
// place that does.
func Execute(ctx context.Context, root *cobra.Command) int {
	program := buildinfo.Program(root.Name())
	root.Version = fmt.Sprintf("%s (commit %s)", program.Version, cmp.Or(program.Commit, "unknown"))
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetUsageTemplate(usageTemplate)
	// Whatever cobra refuses before a command starts is wrong usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit := exitError{Failed, err}
	if !errors.As(err, &exit) && !started {
		exit = exitError{WrongUsage, fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())}
	}
	if exit.err != nil {
		fmt.Fprintf(root.ErrOrStderr(), "%s: %v\n", root.Name(), exit.err)
	}
	return exit.code
}

// usageTemplate differs from cobra's in that it ends with the examples.
const usageTemplate = `Usage:{{if .Runnable}}
  {{.UseLine}}{{end}}{{if .HasAvailableSubCommands}}
  {{.CommandPath}} COMMAND

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}{{if .HasAvailableLocalFlags}}

Flags:
{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}{{end}}{{if .HasExample}}

Examples:
{{.Example}}{{end}}
`

// Logger returns the logger of a command.
func Logger(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}

// PrintJSON writes v as indented JSON.
func PrintJSON(w io.Writer, v any) error { return atomicfile.EncodeJSON(w, v) }

// Plain makes text from a file or a server safe to print on a terminal.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}
