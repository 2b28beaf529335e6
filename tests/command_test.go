package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"srtscope/internal/procid"
	"srtscope/internal/testkit"
	"srtscope/schema"
)

// wrappers gives what goes before a command.
func wrappers(t *testing.T) map[string]string {
	captureProgram, err := exec.LookPath("srt-capture")
	require.NoError(t, err)
	return map[string]string{
		"env":    "/usr/bin/env",
		"run":    captureProgram + " run --min-free 0 --log-dir logs --target agg=" + serveText(t, vllmBody) + " --",
		"window": captureProgram + " window --log-dir logs --result logs/result.json --",
	}
}

// commandCase is a line for bash, in which $WRAP stands before the command.
type commandCase struct {
	line         string
	act          func(*job)
	terminalOnly bool

	status int
	note   string
}

// programs are files that the cases may run.
var programs = map[string]struct {
	text string
	mode os.FileMode
}{
	"bin/bench":    {"#!/bin/sh\necho found >>note; exit 7\n", 0o755},
	"locked/bench": {"#!/bin/sh\nexit 8\n", 0o644},
	"here":         {"#!/bin/sh\nexit 9\n", 0o755},
	"bin/plain":    {`echo "$#" "$1" >>note; exit 5`, 0o755},
	"crlf":         {"#!/bin/sh\r\nexit 0\r\n", 0o755},

	// It notes each signal until SIGUSR2, which comes last.
	"count": {`#!/bin/bash
for s in HUP INT QUIT TERM USR1 ALRM RTMIN+3 RTMIN+4; do trap "echo $s >>note" $s; done
trap 'exit 6' USR2
mkfifo idle; exec 3<>idle
echo $$ >pid
echo ready >>note
for ((i = 0; i < 5000; i++)); do read -t 0.02 -u 3; done
echo gave up >>note`, 0o755},
}

// countInOwnGroup makes its group as timeout does, but repeats no signal.
const countInOwnGroup = `perl -e 'setpgrp; exec "./count"'`

const everySignal = "ready RTMIN+4 HUP INT QUIT TERM USR1 ALRM RTMIN+3"

// sendEverySignal ends with one for the first process alone. Signals are passed on in order, so a second copy of another would come before it.
func sendEverySignal(send func(*job, syscall.Signal)) func(*job) {
	const realTimePlus3, realTimePlus4 = syscall.Signal(37), syscall.Signal(38)
	return func(j *job) {
		j.await("ready")
		// Until the wrapper has finished starting, it cannot tell whether the command got a signal too, and passes it on.
		j.signalFirstProcess(realTimePlus4)
		j.await("RTMIN+4")

		for _, name := range strings.Fields(everySignal)[2:] {
			signal := unix.SignalNum("SIG" + name)
			if signal == 0 {
				signal = realTimePlus3
			}
			send(j, signal)
			j.await(name)
		}
		j.signalFirstProcess(syscall.SIGUSR2)
	}
}

func typeWhenReady(text string) func(*job) {
	return func(j *job) {
		j.await("ready")
		j.typeIn(text)
	}
}

const sweepLoop = `for c in 1 2; do $WRAP sh -c "echo ready $c >>note; exec sleep 100"; done`

var commandCases = map[string]commandCase{
	"exit status":    {line: `exec $WRAP sh -c 'exit 7'`, status: 7},
	"killed":         {line: `exec $WRAP sh -c 'kill -KILL $$'`, status: 137},
	"missing":        {line: `exec $WRAP no-such-program`, status: 127},
	"no interpreter": {line: `exec $WRAP ./crlf`, status: 127},
	"a directory":    {line: `exec $WRAP ./bin`, status: 126},
	"not executable": {line: `PATH=locked exec $WRAP bench`, status: 126},

	"a relative PATH, past a file that may not run": {line: `PATH=nowhere:locked:bin exec $WRAP bench`, status: 7, note: "found"},
	"an empty entry of PATH":                        {line: `PATH=bin: exec $WRAP here`, status: 9},
	"no PATH":                                       {line: `unset PATH; exec $WRAP sh -c 'exit 4'`, status: 4},
	"no #! line":                                    {line: `PATH=bin exec $WRAP plain 'a b'`, status: 5, note: "1 a b"},

	"what it inherits": {
		line: `ulimit -Sn 200; umask 27; trap '' HUP INT
			exec $WRAP sh -c 'kill -HUP $$; kill -INT $$; echo $0 $(ulimit -n) $(umask) >&7' 7>>note`,
		note: "sh 200 0027",
	},
	"reads its input": {
		line: `exec $WRAP sh -c 'echo ready >>note; read line; echo $line >>note'`,
		act:  typeWhenReady("yes\n"), note: "ready yes",
	},
	"asks for a password": {
		line: `exec $WRAP sh -ec 'stty -echo; echo ready >>note; read key </dev/tty; stty echo; echo $key >>note'`,
		act:  typeWhenReady("secret\n"), terminalOnly: true, note: "ready secret",
	},

	"signals to the first process": {line: `exec $WRAP ./count`, act: sendEverySignal((*job).signalFirstProcess), status: 6, note: everySignal},
	"signals to the group":         {line: `exec $WRAP ./count`, act: sendEverySignal((*job).signalGroup), status: 6, note: everySignal},
	"signals to every process":     {line: `exec $WRAP ./count`, act: sendEverySignal((*job).signalEveryProcess), status: 6, note: everySignal},
	"signals to the group that it has left": {
		line: `exec $WRAP ` + countInOwnGroup, act: sendEverySignal((*job).signalGroup), status: 6, note: everySignal,
	},
	"signals to every process, in a group of its own": {
		line: `exec $WRAP ` + countInOwnGroup, act: sendEverySignal((*job).signalEveryProcess), status: 6, note: everySignal,
	},
	"signals through two wrappers": {
		line: `exec $WRAP $WRAP ./count`, act: sendEverySignal((*job).signalFirstProcess), status: 6, note: everySignal,
	},

	"a signal that it handles spares its children": {
		line: `exec $WRAP bash -c 'trap "echo USR1 >>note; touch go" USR1; (while ! test -e go; do sleep 0.02; done; exit 5) &
			echo ready >>note; wait $!; wait $!'`,
		act: func(j *job) {
			j.await("ready")
			j.signalFirstProcess(syscall.SIGUSR1)
		},
		status: 5, note: "ready USR1",
	},

	"Ctrl-C reaches a command that makes its own group": {
		line: `exec $WRAP timeout 100 sh -c 'echo ready >>note; exec sleep 100'`,
		act:  typeWhenReady("\x03"), terminalOnly: true, status: 130, note: "ready",
	},
	"Ctrl-C ends a loop": {line: sweepLoop, act: typeWhenReady("\x03"), terminalOnly: true, status: 130, note: "ready 1"},
	"a loop goes on if its command handles Ctrl-C": {
		line: `$WRAP bash -c 'trap "exit 0" INT; echo ready >>note; while :; do read -t 0.02; done'; echo next >>note`,
		act:  typeWhenReady("\x03"), terminalOnly: true, note: "ready next",
	},
	"Ctrl-Z and fg": {
		line: `set -m; $WRAP sh -c 'echo ready >>note; read line; echo $line >>note; exit 3'; echo stopped >>note; fg`,
		act: func(j *job) {
			typeWhenReady("\x1a")(j)
			j.await("stopped")
			j.typeIn("resumed\n")
		},
		terminalOnly: true, status: 3, note: "ready stopped resumed",
	},
	"Ctrl-Z and fg reach a command that makes its own group": {
		line: `set -m; $WRAP ` + countInOwnGroup + `
			until grep -q stopped /proc/$(cat pid)/status; do sleep 0.02; done
			echo stopped >>note; kill -USR2 $(cat pid); fg`,
		act: func(j *job) {
			typeWhenReady("\x1c")(j) // once this has been passed on, the wrapper has finished starting
			j.await("QUIT")
			j.typeIn("\x1a")
		},
		terminalOnly: true, status: 6, note: "ready QUIT stopped",
	},
	"Ctrl-Z stops nothing that no shell could resume": {
		line: `exec $WRAP ` + countInOwnGroup,
		act: func(j *job) {
			typeWhenReady("\x1c")(j)
			j.await("QUIT")
			j.typeIn("\x1a\x03")
			j.await("INT")
			j.signalFirstProcess(syscall.SIGUSR2)
		},
		terminalOnly: true, status: 6, note: "ready QUIT INT",
	},
}

func startLine(t *testing.T, wrapper string, onTerminal bool, line string) *job {
	dir := t.TempDir()
	for name, program := range programs {
		// Another test's fork could inherit a file that is open for writing here, and the kernel would refuse to run it.
		syscall.ForkLock.RLock()
		path := testkit.Write(t, filepath.Join(dir, name), program.text)
		syscall.ForkLock.RUnlock()
		require.NoError(t, os.Chmod(path, program.mode))
	}
	return startJob(t, dir, onTerminal, "env", "--default-signal", "WRAP="+wrapper, "bash", "-c", line)
}

// The expected outcomes are env's own, since it is one of the wrappers.
func TestACommandBehavesAsUnderEnv(t *testing.T) {
	t.Parallel()
	for wrapperName, wrapper := range wrappers(t) {
		for name, c := range commandCases {
			for place, onTerminal := range map[string]bool{"pipe": false, "terminal": true} {
				if c.terminalOnly && !onTerminal {
					continue
				}
				t.Run(fmt.Sprintf("%s/%s/%s", name, place, wrapperName), func(t *testing.T) {
					t.Parallel()
					j := startLine(t, wrapper, onTerminal, c.line)
					if c.act != nil {
						c.act(j)
					}
					assert.Equal(t, c.status, j.status())
					assert.Equal(t, c.note, j.note())
				})
			}
		}
	}
}

func TestSIGINTToASweepEndsItsLoop(t *testing.T) {
	t.Parallel()
	all := wrappers(t)
	for name, send := range map[string]struct {
		line   string
		signal func(*job, syscall.Signal)
	}{
		"to its group":     {sweepLoop, (*job).signalGroup},
		"passed on by run": {fmt.Sprintf("exec %s bash -c '%s'", all["run"], sweepLoop), (*job).signalFirstProcess},
	} {
		j := startLine(t, all["window"], false, send.line)
		j.await("ready")
		send.signal(j, syscall.SIGINT)
		assert.Equal(t, 130, j.status(), name)
		assert.Equal(t, "ready 1", j.note(), name)
		assert.Contains(t, testkit.Read(t, j.dir, "logs", "windows", "result.json"), "the client exited with status 130", name)
	}
}

func TestAClientDiesWithItsWindowAndACommandOutlivesItsRun(t *testing.T) {
	t.Parallel()
	all := wrappers(t)
	const withAChild = `exec $WRAP sh -c 'timeout 100 sh -c "echo ready >>note; while ! test -e go; do sleep 0.05; done; echo survived >>note"; exit'`
	for _, onTerminal := range []bool{false, true} {
		// The shell stays, since the end of a session's leader hangs its terminal up.
		line := "(" + strings.Replace(withAChild, "exec", "echo $BASHPID >pid; exec", 1) + "); echo killed >>note; read line"
		kill := func(wrapper string) *job {
			j := startLine(t, wrapper, onTerminal, line)
			j.await("ready")
			require.NoError(t, syscall.Kill(testkit.Decode[int](t, testkit.Read(t, j.dir, "pid")), syscall.SIGKILL))
			j.await("killed")
			return j
		}

		window := kill(all["window"])
		eventually(t, "only the shell is left", func() bool { return len(window.processes()) == 1 })
		status := testkit.Decode[schema.Status](t, statusBeside(t, filepath.Join(window.dir, "logs")))
		assert.Nil(t, status.Window, "a window that was killed is not open")

		run := kill(all["run"])
		testkit.Write(t, filepath.Join(run.dir, "go"), "")
		run.await("survived")
		eventually(t, "nothing else is left", func() bool { return len(run.processes()) == 1 })
	}
}

func TestAClientInAGroupOfItsOwnDiesWhenTheShellKillsItsJob(t *testing.T) {
	t.Parallel()
	const line = `set -m; $WRAP ` + countInOwnGroup + ` & read line; kill -USR1 %1; read line; kill -KILL %1; read line`
	j := startLine(t, wrappers(t)["window"], true, line)
	typeWhenReady("\n")(j)
	j.await("USR1")
	j.typeIn("\n")
	eventually(t, "only the shell is left", func() bool { return len(j.processes()) == 1 })
	assert.Equal(t, "ready USR1", j.note())
}

// statusBeside returns the status of a directory in which a capture is running.
func statusBeside(t *testing.T, dir string) string {
	running := schema.Capture{Version: 1, StartedNS: 1, Process: procid.Self()}
	testkit.Write(t, filepath.Join(dir, "capture.json"), testkit.JSON(t, running))
	return run(t, "srt-process", "status", "--json", dir)
}

func TestSIGQUITMakesTheFilesFinal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, capture(serveText(t, vllmBody), dir)...)
	awaitText(t, filepath.Join(dir, "raw_prometheus.jsonl"), "vllm")
	require.NoError(t, p.Process.Signal(syscall.SIGQUIT))
	assert.NotContains(t, p.exits(0).stderr.String(), "goroutine")
	assert.Equal(t, "signal", state(t, dir).StopReason)
}

func TestKillZeroInABatchScriptEndsOnlyItsOwnProcesses(t *testing.T) {
	t.Parallel()
	j := startLine(t, wrappers(t)["run"], false, `$WRAP sh -c 'sleep 100 & trap "" TERM; kill 0'; echo next >>note`)
	assert.Equal(t, 0, j.status())
	assert.Equal(t, "next", j.note())
	assert.Equal(t, "the command ended", state(t, filepath.Join(j.dir, "logs")).StopReason)
}
