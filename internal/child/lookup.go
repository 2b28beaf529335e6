package child

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// What execvp falls back on.
const (
	defaultPath = "/bin:/usr/bin"
	shell       = "/bin/sh"
)

// Exit statuses of a shell.
const (
	statusNotExecutable = 126
	statusNotFound      = 127
)

// findAndStart follows execvp. exec.LookPath would refuse a relative entry of PATH, and call a file that may not be run missing.
func findAndStart(c Command, attributes *syscall.SysProcAttr) (*exec.Cmd, error) {
	name := c.Args[0]
	if strings.Contains(name, "/") {
		return startFile(c, name, attributes)
	}

	var firstErr error
	for dir := range strings.SplitSeq(searchPath(), ":") {
		path := cmp.Or(dir, ".") + "/" + name
		if _, err := os.Stat(path); err != nil || name == "" {
			continue
		}

		cmd, err := startFile(c, path, attributes)
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
			return cmd, err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, cmp.Or(firstErr, error(&exec.Error{Name: name, Err: exec.ErrNotFound}))
}

func searchPath() string {
	if path, set := os.LookupEnv("PATH"); set {
		return path
	}
	return defaultPath
}

// startFile hands a file that the kernel cannot run, such as a script without #!, to the shell.
func startFile(c Command, path string, attributes *syscall.SysProcAttr) (*exec.Cmd, error) {
	start := func(path string, args []string) (*exec.Cmd, error) {
		cmd := &exec.Cmd{Path: path, Args: args, Env: c.Env, Stdout: c.Stdout, Stderr: c.Stderr, SysProcAttr: attributes}
		if c.Stdin != nil {
			cmd.Stdin = c.Stdin
		}
		return cmd, cmd.Start()
	}

	cmd, err := start(path, c.Args)
	if errors.Is(err, syscall.ENOEXEC) {
		return start(shell, append([]string{shell, path}, c.Args[1:]...))
	}
	if _, statErr := os.Stat(path); errors.Is(err, fs.ErrNotExist) && statErr == nil {
		return nil, fmt.Errorf("%w: the file is there, so check the interpreter in its #! line, and that its line ends are not CRLF", err)
	}
	return cmd, err
}

func startStatus(err error) int {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return statusNotFound
	}
	return statusNotExecutable
}
