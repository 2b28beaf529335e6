package child

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// witnessName does not hold the program's own, so that `pkill srt-capture` passes the witness by.
const witnessName = "srt-witness"

const (
	// SignalLag is how far apart the processes of a job may see a signal that is sent to each in turn.
	SignalLag = 100 * time.Millisecond
	// witnessPatience bounds the wait for an answer.
	witnessPatience = 2 * time.Second
)

// Requests to the witness, each a line with a number. It answers true or false.
const (
	askReady     = "ready"      // are you catching signals?
	askBegin     = "begin"      // forget what came before the command
	askGuard     = "guard"      // kill this command if the pipe closes
	askSuspend   = "suspend"    // pass Ctrl-Z on to this command, if it has left the group
	askSaw       = "saw"        // this signal, since you were last asked?
	askSawEnding = "saw-ending" // any signal to end, ever?
)

// witnesses tell how widely a signal was sent, so that the command does not get it again from us.
type witnesses struct {
	// apart has a group of its own, so it sees what is sent to every process, as scancel does.
	// It also outlives us and our group, to kill a command that must not.
	apart *witness
	// inOurGroup sees the terminal's signals too. It is there only if the command starts in our group.
	inOurGroup *witness
}

func startWitnesses(sharesGroup bool) witnesses {
	w := witnesses{apart: startWitness(&syscall.SysProcAttr{Setpgid: true})}
	if sharesGroup {
		w.inOurGroup = startWitness(nil)
	}
	return w
}

// begin follows the start of the command.
func (w witnesses) begin(command int, killIfWeDie bool) {
	if killIfWeDie {
		w.apart.ask(askGuard, command)
	}
	w.apart.ask(askBegin, 0)
	w.inOurGroup.ask(askBegin, 0)
	w.inOurGroup.ask(askSuspend, command)
}

func (w witnesses) sawEnding() bool {
	return w.apart.ask(askSawEnding, 0) || w.inOurGroup.ask(askSawEnding, 0)
}

func (w witnesses) dismiss() {
	w.apart.dismiss()
	w.inOurGroup.dismiss()
}

// witness is an idle process beside the command. A nil one has seen nothing.
type witness struct {
	process  *exec.Cmd
	requests *os.File
	answers  *os.File
}

// startWitness returns nil if it fails: the command must run all the same.
func startWitness(attributes *syscall.SysProcAttr) *witness {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer theirRequests.Close()

	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		requests.Close()
		return nil
	}
	defer theirAnswers.Close()

	process := &exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        []string{witnessName},
		Env:         []string{"GOMAXPROCS=1"},
		Stdin:       theirRequests,
		Stdout:      theirAnswers,
		SysProcAttr: attributes,
	}
	w := &witness{process: process, requests: requests, answers: answers}
	if w.process.Start() != nil || !w.ask(askReady, 0) {
		w.dismiss()
		return nil
	}
	return w
}

func (w *witness) ask(request string, number int) (yes bool) {
	if w == nil {
		return false
	}

	_ = w.answers.SetReadDeadline(time.Now().Add(witnessPatience)) // every pipe takes one
	if _, err := fmt.Fprintln(w.requests, request, number); err != nil {
		return false
	}
	if _, err := fmt.Fscanln(w.answers, &yes); err != nil {
		_ = w.process.Process.Kill() // its late answer would be taken for the next
	}
	return yes
}

// saw reports whether a signal that we caught a moment ago came to the witness too.
func (w *witness) saw(signal syscall.Signal) bool { return w.ask(askSaw, int(signal)) }

func (w *witness) dismiss() {
	if w == nil {
		return
	}
	if w.process.Process != nil {
		_ = w.process.Process.Kill() // it may be dead already
		_ = w.process.Wait()
	}
	w.requests.Close()
	w.answers.Close()
}
