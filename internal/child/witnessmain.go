package child

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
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

	// Each is the command's process id, or 0.
	guarded   int
	suspended int
}

// beWitness answers requests until their pipe closes, which means that its parent has died.
func beWitness() {
	_ = os.WriteFile("/proc/self/comm", []byte(witnessName), 0) // or ps would call it "exe"
	signal.Ignore(syscall.SIGPIPE, syscall.SIGTTIN, syscall.SIGTTOU)
	signals := CatchSignals()
	ctrlZ := make(chan os.Signal, 1)
	signal.Notify(ctrlZ, syscall.SIGTSTP)
	requests := readLines(os.Stdin)

	var w witnessState
	for {
		select {
		case s := <-signals:
			w.note(s)

		case <-ctrlZ: // the parent has stopped, and cannot pass it on
			if w.suspended != 0 {
				family{leader: w.suspended, sharesGroup: true}.signalGroupThatLeft(syscall.SIGTSTP)
			}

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
		w.suspended = number
	case askSawEnding:
		return w.sawEnding
	case askSaw:
		return w.claim(syscall.Signal(number))
	}
	return true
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
