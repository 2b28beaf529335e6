// Package cli holds what the commands share: exit codes, the layout of help, flag types and output.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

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
	root.SilenceErrors = true
	root.SilenceUsage = true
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

	exit, hasCode := errors.AsType[exitError](err)
	switch {
	case !hasCode && !started:
		fmt.Fprintf(root.ErrOrStderr(), "%s: %s\n", root.Name(), refusal(err, cmd))
		return WrongUsage
	case !hasCode:
		exit = exitError{Failed, err}
	}

	if exit.err != nil {
		fmt.Fprintf(root.ErrOrStderr(), "%s: %s\n", root.Name(), plainError(exit.err))
	}
	return exit.code
}

// refusal tells why cobra would not start a command, and where to look.
func refusal(err error, cmd *cobra.Command) string {
	hint := fmt.Sprintf("; see '%s --help'", cmd.CommandPath())
	if !strings.HasPrefix(err.Error(), `unknown command "`) {
		return plainError(err) + hint
	}

	// Cobra has quoted the unknown command, and may suggest others on lines of their own.
	unknown, suggestions, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimSpace(unknown + hint + "\n" + suggestions)
}
