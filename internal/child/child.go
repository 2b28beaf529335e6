// Package child runs the user's command in a process group of its own. It
// passes signals on, and never ends the command of its own accord.
package child

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Command is what to run, and with what.
type Command struct {
	Args           []string
	Env            []string
	Stdin          *os.File
	Stdout, Stderr io.Writer
	Signals        <-chan os.Signal
}

// Process is a started Command.
type Process struct {
	// Exited is closed when the command has ended.
	Exited <-chan struct{}
	// Interrupted is closed when a signal to end has been passed on to it.
	Interrupted <-chan struct{}

	pid    int
	status int
}

// Start starts c. If that fails, status is what a shell would exit with.
func Start(c Command) (p *Process, status int, err error) {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = c.Env, c.Stdout, c.Stderr
	// Outside the terminal's process group, a read from it would stop the command.
	if c.Stdin != nil && !term.IsTerminal(int(c.Stdin.Fd())) {
		cmd.Stdin = c.Stdin
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, 127, err
	} else if err != nil {
		return nil, 126, err
	}

	exited, interrupted := make(chan struct{}), make(chan struct{})
	p = &Process{Exited: exited, Interrupted: interrupted, pid: cmd.Process.Pid}
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome
		p.status = cmd.ProcessState.ExitCode()
		if wait := cmd.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
			p.status = SignalStatus(wait.Signal())
		}
		close(exited)
	}()
	go p.forward(c.Signals, interrupted)
	return p, 0, nil
}

// Ends reports whether a signal asks us to end, and is not only to be passed on.
func Ends(signal os.Signal) bool { return signal != syscall.SIGUSR1 && signal != syscall.SIGUSR2 }

// SignalStatus is the exit status that a shell gives for death by signal.
func SignalStatus(signal os.Signal) int { return 128 + int(signal.(syscall.Signal)) }

func (p *Process) forward(signals <-chan os.Signal, interrupted chan struct{}) {
	for {
		select {
		case <-p.Exited:
			return
		case signal := <-signals:
			if Ends(signal) && interrupted != nil {
				// Adopt the orphans to come: where init reaps none, Gone could never tell that they died.
				_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
				close(interrupted)
				interrupted = nil
			}
			_ = syscall.Kill(-p.pid, signal.(syscall.Signal)) // fails only if the group has just ended
			if Ends(signal) {
				_ = syscall.Kill(-p.pid, syscall.SIGCONT) // a command that the terminal has stopped would never see it
			}
		}
	}
}

// Wait returns the command's exit status, once it has one.
func (p *Process) Wait() int {
	<-p.Exited
	return p.status
}

// Gone reports whether the command and its whole process group end within patience.
func (p *Process) Gone(patience time.Duration) bool {
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		select {
		case <-p.Exited:
			for reaped := 1; reaped > 0; {
				reaped, _ = syscall.Wait4(-p.pid, nil, syscall.WNOHANG, nil)
			}
			if syscall.Kill(-p.pid, 0) != nil {
				return true
			}
		default:
		}
		if !time.Now().Before(deadline) {
			return false
		}
	}
}
