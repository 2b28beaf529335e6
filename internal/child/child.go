// Package child runs the user's command as env would run it, and passes on the signals that
// would otherwise miss it. While this process lives, it never ends the command of its own accord.
//
// At a terminal the command stays in our process group, which is what lets it read the terminal
// and be suspended with the rest of its pipeline. Elsewhere it leads a group of its own, so that
// a `kill 0` in a benchmark script ends neither the capture nor the batch script.
package child

import (
	"io"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"srtscope/internal/procid"
)

// Command is what to run, and with what.
type Command struct {
	Args           []string
	Env            []string
	Stdin          *os.File
	Stdout, Stderr io.Writer
	Signals        <-chan os.Signal
	// DiesWithUs has the command and its processes killed if this process is.
	DiesWithUs bool
}

// Process is a started Command.
type Process struct {
	// Exited is closed when the command has ended.
	Exited <-chan struct{}
	// Interrupted is closed when a signal to end has come for it.
	Interrupted <-chan struct{}

	family      family
	outcome     syscall.WaitStatus
	interrupted func() // may be called again
}

// Start starts c. If that fails, status is what a shell would exit with.
func Start(c Command) (p *Process, status int, err error) {
	exited := make(chan struct{})
	interrupted := make(chan struct{})
	p = &Process{Exited: exited, Interrupted: interrupted}
	p.family.sharesGroup = AtTerminal()
	p.interrupted = sync.OnceFunc(func() {
		// Adopt the orphans to come: where init reaps none, Gone could never tell that they died.
		_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
		close(interrupted)
	})

	started := make(chan error)
	go func() {
		defer close(exited)
		p.run(c, started)
	}()
	if err := <-started; err != nil {
		<-exited
		return nil, startStatus(err), err
	}
	return p, 0, nil
}

// run lasts as long as the command.
func (p *Process) run(c Command, started chan<- error) {
	// The kernel sends Pdeathsig when the thread that started the command ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	witnesses := startWitnesses(p.family.sharesGroup)
	defer witnesses.dismiss()

	attributes := &syscall.SysProcAttr{Setpgid: !p.family.sharesGroup}
	if c.DiesWithUs && witnesses.apart == nil { // a witness needs the command alive to find its processes
		attributes.Pdeathsig = syscall.SIGKILL
	}
	cmd, err := findAndStart(c, attributes)
	if err != nil {
		started <- err
		return
	}
	p.family.leader = cmd.Process.Pid
	witnesses.begin(p.family.leader, c.DiesWithUs)
	started <- nil

	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // ProcessState has the outcome
	}()
	p.forward(c.Signals, witnesses, ended)
	p.outcome = cmd.ProcessState.Sys().(syscall.WaitStatus)
}

// heldSignal waits for the witnesses to see it too.
type heldSignal struct {
	signal syscall.Signal
	due    time.Time
}

// forward passes on, in their order, the signals that missed the command, until the command has ended.
func (p *Process) forward(signals <-chan os.Signal, witnesses witnesses, ended <-chan struct{}) {
	var held []heldSignal
	for {
		var due <-chan time.Time
		if len(held) > 0 {
			due = time.After(time.Until(held[0].due))
		}

		select {
		case signal := <-signals:
			if Ends(signal) {
				p.interrupted()
			}
			held = append(held, heldSignal{signal.(syscall.Signal), time.Now().Add(SignalLag)})

		case <-due:
			p.passOn(held[0].signal, witnesses)
			held = held[1:]

		case <-ended:
			// The command may have answered a signal faster than we could see our copy of it.
			if witnesses.sawEnding() {
				p.interrupted()
			}
			return
		}
	}
}

func (p *Process) passOn(signal syscall.Signal, witnesses witnesses) {
	// Both are asked, since a sighting lasts until it is claimed.
	sentToAll := witnesses.apart.saw(signal)
	sentToOurGroup := witnesses.inOurGroup.saw(signal)

	switch {
	case sentToAll:
	case sentToOurGroup:
		p.family.signalGroupThatLeft(signal)
	default:
		p.family.signal(signal)
	}
}

// Wait returns the command's exit status as a shell gives it, once it has one.
func (p *Process) Wait() int {
	<-p.Exited
	if p.outcome.Signaled() {
		return SignalStatus(p.outcome.Signal())
	}
	return p.outcome.ExitStatus()
}

// DiedOfCtrlC waits for the command, and reports whether SIGINT killed it.
func (p *Process) DiedOfCtrlC() bool {
	<-p.Exited
	return p.outcome.Signaled() && p.outcome.Signal() == syscall.SIGINT
}

// Gone reports whether the command and all its processes end within patience.
func (p *Process) Gone(patience time.Duration) bool {
	deadline := time.Now().Add(patience)
	for !p.isGone() {
		if !time.Now().Before(deadline) {
			return false
		}
		time.Sleep(20 * time.Millisecond)
	}
	return true
}

func (p *Process) isGone() bool {
	select {
	case <-p.Exited:
		return p.family.gone()
	default:
		return false
	}
}

// AtTerminal reports whether this process has a controlling terminal.
func AtTerminal() bool {
	self, err := procid.ReadStat("self")
	return err == nil && self.HasTerminal
}
