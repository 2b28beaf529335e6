package procid

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Places among the fields that follow the name, from proc_pid_stat(5).
const (
	stateField    = 0
	parentField   = 1
	groupField    = 2
	terminalField = 4
	startField    = 19
)

// Stat is a part of /proc/PID/stat.
type Stat struct {
	PID, Parent, Group int
	HasTerminal        bool // a controlling one
	IsStopped          bool
	IsZombie           bool
	StartTicks         int64
}

// ReadStat takes the name of a folder of /proc: a process id, or "self".
func ReadStat(process string) (Stat, error) {
	path := "/proc/" + process + "/stat"
	data, err := os.ReadFile(path)
	if err != nil {
		return Stat{}, err
	}

	text := string(data)
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:]) // the name may hold anything
	if len(fields) <= startField {
		return Stat{}, fmt.Errorf("%s has too few fields", path)
	}

	pidText, _, _ := strings.Cut(text, " ")
	pid, pidErr := strconv.Atoi(pidText)
	parent, parentErr := strconv.Atoi(fields[parentField])
	group, groupErr := strconv.Atoi(fields[groupField])
	startTicks, startErr := strconv.ParseInt(fields[startField], 10, 64)
	stat := Stat{
		PID:         pid,
		Parent:      parent,
		Group:       group,
		HasTerminal: fields[terminalField] != "0",
		IsStopped:   fields[stateField] == "T",
		IsZombie:    fields[stateField] == "Z" || fields[stateField] == "X",
		StartTicks:  startTicks,
	}
	return stat, errors.Join(pidErr, parentErr, groupErr, startErr)
}
