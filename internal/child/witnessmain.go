package child

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"srtscope/internal/procid"
)

// sightingLasts keeps a signal that only the witness saw from cancelling a later one that only its parent sees.
const sightingLasts = 2 * time.Second

// Any program that starts commands, a test too, is its own witness.
func init() {
	if os.Args[0] == witnessName {
		beWitness()
		os.Exit(0)
	}
}

// sighting is a signal that the parent has not yet asked about.
type sighting struct {
	signal os.Signal
	at     time.Time
}

// witnessState is the witness's side of the conversation.
type witnessState struct {
	sightings []sighting
	sawEnding bool
	guarded   int // the command's process id, or 0
}

// beWitness answers requests until their pipe closes, which means that its parent has died.
func beWitness() {
	_ = os.WriteFile("/proc/self/comm", []byte(witnessName), 0) // or ps would call it "exe"
	signal.Ignore(syscall.SIGPIPE, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU)
	signals := CatchSignals()
	requests := readLines(os.Stdin)

	var w witnessState
	for {
		select {
		case s := <-signals:
			w.note(s)

		case request, open := <-requests:
			if !open {
				if w.guarded != 0 {
					family{leader: w.guarded}.kill()
				}
				return
			}
			awaitCaughtSignals()
			for len(signals) > 0 {
				w.note(<-signals)
			}
			fmt.Println(w.answer(request))
		}
	}
}

func readLines(file *os.File) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(file); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
}

// awaitCaughtSignals returns once the runtime has handed over the signals that it holds, as signal.Stop does.
func awaitCaughtSignals() {
	barrier := make(chan os.Signal, 1)
	signal.Notify(barrier, syscall.SIGUSR1)
	signal.Stop(barrier)
}

func (w *witnessState) note(s os.Signal) {
	w.forgetOldSightings()
	w.sightings = append(w.sightings, sighting{s, time.Now()})
	w.sawEnding = w.sawEnding || Ends(s)
}

func (w *witnessState) forgetOldSightings() {
	w.sightings = slices.DeleteFunc(w.sightings, func(s sighting) bool { return time.Since(s.at) > sightingLasts })
}

func (w *witnessState) answer(line string) bool {
	var request string
	var number int
	_, _ = fmt.Sscan(line, &request, &number) // its parent wrote it

	switch request {
	case askBegin:
		w.sightings = nil
	case askGuard:
		w.guarded = number
	case askSuspend:
		passOnCtrlZ(family{leader: number, sharesGroup: true})
	case askSawEnding:
		return w.sawEnding
	case askSaw:
		return w.claim(syscall.Signal(number))
	}
	return true
}

// passOnCtrlZ does, until the witness dies, what its parent cannot do once it has stopped.
func passOnCtrlZ(command family) {
	ctrlZ := make(chan os.Signal, 1)
	signal.Notify(ctrlZ, syscall.SIGTSTP)
	go func() {
		for range ctrlZ {
			if parentStops() {
				command.signalGroupThatLeft(syscall.SIGTSTP)
			}
		}
	}()
}

// parentStops is false where no shell could resume the job, as under `ssh -t HOST COMMAND`: the kernel discards Ctrl-Z there.
func parentStops() bool {
	for deadline := time.Now().Add(witnessPatience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if parent, _ := procid.ReadStat(strconv.Itoa(os.Getppid())); parent.IsStopped {
			return true
		}
	}
	return false
}

// claim uses up one sighting of a signal, if there is one.
func (w *witnessState) claim(signal os.Signal) bool {
	w.forgetOldSightings()
	i := slices.IndexFunc(w.sightings, func(s sighting) bool { return s.signal == signal })
	if i < 0 {
		return false
	}
	w.sightings = slices.Delete(w.sightings, i, i+1)
	return true
}
