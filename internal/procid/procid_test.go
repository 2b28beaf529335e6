package procid

import (
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"srtscope/schema"
)

func TestOnlyTheSameProcessIsAlive(t *testing.T) {
	changed := func(change func(*schema.Process)) State {
		p := Self()
		require.NotNil(t, p)
		change(p)
		return Check(p)
	}

	assert.Equal(t, Alive, Check(Self()))
	assert.Equal(t, Gone, changed(func(p *schema.Process) { p.StartTicks-- }), "its pid was used again")
	assert.Equal(t, Unknown, changed(func(p *schema.Process) { p.BootID = "of another node" }))
	assert.Equal(t, Unknown, changed(func(p *schema.Process) { p.PIDNamespace = "of another container" }))
	assert.Equal(t, Unknown, changed(func(p *schema.Process) { p.PID = 0 }))
	assert.Equal(t, Unknown, Check(nil))
}

func TestAKilledProcessIsGoneBeforeItsParentWaitsForIt(t *testing.T) {
	child := exec.CommandContext(t.Context(), "sleep", "600")
	require.NoError(t, child.Start())
	started, err := ReadStat(strconv.Itoa(child.Process.Pid))
	require.NoError(t, err)

	p := Self()
	p.PID = started.PID
	p.StartTicks = started.StartTicks
	assert.Equal(t, Alive, Check(p))

	require.NoError(t, child.Process.Kill())
	require.NoError(t, unix.Waitid(unix.P_PID, p.PID, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil))
	assert.Equal(t, Gone, Check(p), "a zombie")

	require.Error(t, child.Wait())
	assert.Equal(t, Gone, Check(p))
}
