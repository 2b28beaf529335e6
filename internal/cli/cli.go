// Package cli holds what the commands share: exit codes, flag types and output.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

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
// place that does. An error may hold any text from outside.
func Execute(ctx context.Context, root *cobra.Command) int {
	program := buildinfo.Program(root.Name())
	root.Version = fmt.Sprintf("%s (commit %s)", program.Version, cmp.Or(program.Commit, "unknown"))
	root.SilenceErrors, root.SilenceUsage = true, true
	setUpHelp(root)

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
		fmt.Fprintf(root.ErrOrStderr(), "%s: %s; see '%s --help'\n", root.Name(), plainRefusal(err), cmd.CommandPath())
		return WrongUsage
	}
	if exit.err != nil {
		fmt.Fprintf(root.ErrOrStderr(), "%s: %s\n", root.Name(), plainError(exit.err))
	}
	return exit.code
}

// plainRefusal keeps the lines on which cobra suggests commands. It has quoted the unknown one.
func plainRefusal(err error) string {
	if strings.HasPrefix(err.Error(), `unknown command "`) {
		return err.Error()
	}
	return plainError(err)
}

// Logger returns the logger of a command. It escapes control characters.
func Logger(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(escaper{cmd.ErrOrStderr()}, nil))
}

// PrintJSON writes v as indented JSON, with every control character escaped.
func PrintJSON(w io.Writer, v any) error { return atomicfile.EncodeJSON(escaper{w}, v) }

// PrintJSONLine is PrintJSON on one line.
func PrintJSONLine(w io.Writer, v any) error { return json.NewEncoder(escaper{w}).Encode(v) }
