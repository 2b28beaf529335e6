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
	askBegin     = "begin"      // forget what came before the command; unless this is 0, kill it if the pipe closes
	askSaw       = "saw"        // this signal, since you were last asked?
	askSawEnding = "saw-ending" // any signal to end, ever?
)

// witness is an idle process beside the command. A terminal and scancel signal every process of a
// job, so what the witness has seen the command has seen too, and must not get again from us.
// It also outlives us, to kill a command that must not.
//
// A nil witness has seen nothing.
type witness struct {
	process  *exec.Cmd
	requests *os.File
	answers  *os.File
}

// startWitness returns nil if it fails: the command must run all the same.
func startWitness(sharesGroup bool) *witness {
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

	w := &witness{requests: requests, answers: answers, process: &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{witnessName}, Env: []string{"GOMAXPROCS=1"},
		Stdin: theirRequests, Stdout: theirAnswers,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: !sharesGroup},
	}}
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

func (w *witness) sawEnding() bool { return w.ask(askSawEnding, 0) }

// begin follows the start of the command.
func (w *witness) begin(command int, killIfWeDie bool) {
	if !killIfWeDie {
		command = 0
	}
	w.ask(askBegin, command)
}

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
