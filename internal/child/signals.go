package child

import (
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// endingSignals ask a run to end.
var endingSignals = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGTERM}

// The real-time signals that Go can catch.
const (
	firstRealTime = syscall.Signal(35)
	lastRealTime  = syscall.Signal(64)
)

// queuedSignals is room for a burst, and for those that come before the command has started.
const queuedSignals = 256

// passedOn lists the signals that are meant for the command. Of the others, some stop the whole
// job, and some tell of this process's own faults and limits.
func passedOn() []os.Signal {
	signals := []os.Signal{
		syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGVTALRM, syscall.SIGCONT, syscall.SIGWINCH, syscall.SIGPWR,
	}
	for s := firstRealTime; s <= lastRealTime; s++ {
		signals = append(signals, s)
	}
	return append(signals, endingSignals...)
}

// CatchSignals catches, from now on, the signals that are meant for a command. One that
// is ignored, as under nohup, is left so, and the command inherits that.
func CatchSignals() chan os.Signal {
	signals := make(chan os.Signal, queuedSignals)
	signal.Notify(signals, slices.DeleteFunc(passedOn(), signal.Ignored)...)
	return signals
}

// Ends reports whether a signal asks us to end, and is not only to be passed on.
func Ends(signal os.Signal) bool { return slices.Contains(endingSignals, signal) }

// SignalStatus is the exit status that a shell gives for death by signal.
func SignalStatus(signal os.Signal) int { return 128 + int(signal.(syscall.Signal)) }

// DieOfCtrlC ends this process by SIGINT. A shell leaves a loop for that, and not for exit status 130.
// It returns only if the signal is ignored.
func DieOfCtrlC() {
	signal.Reset(syscall.SIGINT)
	if signal.Ignored(syscall.SIGINT) {
		return
	}
	_ = syscall.Kill(os.Getpid(), syscall.SIGINT) // a process may always signal itself
	time.Sleep(time.Second)                       // another thread may be the one to take it
}
