package tests

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// job is a program in a session of its own, as a login shell or SLURM starts one. Its commands append what they see to the file `note`.
type job struct {
	t        *testing.T
	cmd      *exec.Cmd
	dir      string
	keyboard io.Writer // the terminal, or the pipe to its standard input
	exited   chan struct{}
}

func startJob(t *testing.T, dir string, onTerminal bool, args ...string) *job {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: onTerminal}
	j := &job{t: t, cmd: cmd, dir: dir, exited: make(chan struct{})}

	if onTerminal {
		keyboard, terminal := openTerminal(t)
		defer terminal.Close()
		go func() { _, _ = io.Copy(io.Discard, keyboard) }()
		cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
		j.keyboard = keyboard
	} else {
		var err error
		j.keyboard, err = cmd.StdinPipe()
		require.NoError(t, err)
	}

	require.NoError(t, cmd.Start())
	go func() {
		defer close(j.exited)
		_ = cmd.Wait()
	}()
	t.Cleanup(func() {
		j.signalEveryProcess(syscall.SIGKILL)
		<-j.exited
	})
	return j
}

func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	descriptor, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	require.NoError(t, err)
	require.NoError(t, unix.IoctlSetPointerInt(descriptor, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(descriptor, unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)

	keyboard = os.NewFile(uintptr(descriptor), "keyboard")
	t.Cleanup(func() { keyboard.Close() })
	return keyboard, terminal
}

func (j *job) typeIn(text string) {
	_, err := io.WriteString(j.keyboard, text)
	require.NoError(j.t, err)
}

func (j *job) await(text string) { awaitText(j.t, filepath.Join(j.dir, "note"), text) }

func (j *job) note() string {
	text, _ := os.ReadFile(filepath.Join(j.dir, "note")) // a command that never ran has left none
	return strings.Join(strings.Fields(string(text)), " ")
}

func (j *job) signalFirstProcess(signal syscall.Signal) {
	require.NoError(j.t, j.cmd.Process.Signal(signal))
}

func (j *job) signalGroup(signal syscall.Signal) {
	require.NoError(j.t, syscall.Kill(-j.cmd.Process.Pid, signal))
}

// signalEveryProcess does as scancel does.
func (j *job) signalEveryProcess(signal syscall.Signal) {
	for _, pid := range j.processes() {
		_ = syscall.Kill(pid, signal) // it may just have ended
	}
}

// processes lists the live ones of the job's session.
func (j *job) processes() (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) > 3 && fields[0] != "Z" && fields[3] == strconv.Itoa(j.cmd.Process.Pid) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// status waits for the job, and returns what a shell would put in $?.
func (j *job) status() int {
	select {
	case <-j.exited:
	case <-time.After(patience):
		require.FailNow(j.t, "the job has not ended", "its note: %s", j.note())
	}

	outcome := j.cmd.ProcessState.Sys().(syscall.WaitStatus)
	if outcome.Signaled() {
		return 128 + int(outcome.Signal())
	}
	return outcome.ExitStatus()
}
