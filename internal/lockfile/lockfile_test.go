package lockfile

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func lockPath(t *testing.T) string { return filepath.Join(t.TempDir(), "lock") }

// asShared makes every file system a shared one, on which flock is not used.
func asShared(t *testing.T) {
	before := localTypes
	localTypes = nil
	t.Cleanup(func() { localTypes = before })
}

// onBothKinds runs a test in a bubble, whose clock lies decades from that of the files.
func onBothKinds(t *testing.T, test func(*testing.T)) {
	t.Run("local", func(t *testing.T) { synctest.Test(t, test) })
	t.Run("shared", func(t *testing.T) {
		asShared(t)
		synctest.Test(t, test)
	})
}

func TestALockIsHeldUntilItIsReleased(t *testing.T) {
	onBothKinds(t, func(t *testing.T) {
		path := lockPath(t)
		first, err := Take(path)
		require.NoError(t, err)
		_, err = Take(path)
		require.ErrorContains(t, err, "it is running")

		time.AfterFunc(time.Second, first.Release)
		second, err := Await(path, 2*time.Second)
		require.NoError(t, err)
		require.ErrorContains(t, Check(path), "it is running")

		second.Release()
		assert.ErrorIs(t, Check(path), os.ErrNotExist)
	})
}

func TestASilentHolderOfABriefLockDelaysOnlyTheFirstThatFollows(t *testing.T) {
	onBothKinds(t, func(t *testing.T) {
		ofOtherNode := testkit.LockOfOtherNode(t, lockPath(t))
		testkit.LockOfOtherNode(t, ofOtherNode+successorSuffix)
		ofSuspended := lockPath(t)
		suspended, err := Take(ofSuspended)
		require.NoError(t, err)
		defer suspended.Release()

		for _, path := range []string{ofOtherNode, ofSuspended} {
			began := time.Now()
			for range 3 {
				lock, err := Await(path, 2*time.Second)
				require.NoError(t, err)
				lock.Release()
			}
			assert.Equal(t, 2*time.Second, time.Since(began))
			assert.NoFileExists(t, path)
			assert.NoFileExists(t, path+successorSuffix)
		}
	})
}

func TestALockThatIsBeingMadeDoesNotPassForAnEarlierOne(t *testing.T) {
	path := testkit.Write(t, lockPath(t), "")
	lock, err := replace(path, func(*foundLock) error {
		require.NoError(t, os.Remove(path))
		testkit.Write(t, path, "")
		return nil
	})
	require.NoError(t, err)
	assert.Nil(t, lock)
}

func TestALockFromTheFarFutureIsNotWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := testkit.LockOfOtherNode(t, lockPath(t))
		testkit.Age(t, path, -time.Hour)
		assert.NoError(t, Check(path))
	})
}

func TestAHolderTouchesItsLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := lockPath(t)
		lock, err := Take(path)
		require.NoError(t, err)
		defer lock.Release()

		testkit.Age(t, path, time.Hour)
		assert.EqualError(t, Watch(Writer{Host: "node2"}, path), "it is running on node2")
	})
}

func TestAHolderThatDiedOnThisNodeIsReplacedAtOnce(t *testing.T) {
	onBothKinds(t, func(t *testing.T) {
		dead := self()
		dead.Process.StartTicks--
		path := testkit.Write(t, lockPath(t), string(dead.encode()))
		testkit.Write(t, path+successorSuffix, string(dead.encode())) // another died while it replaced the first

		began := time.Now()
		lock, err := Take(path)
		require.NoError(t, err)
		defer lock.Release()
		assert.Zero(t, time.Since(began))
		assert.Equal(t, []string{path}, testkit.Glob(t, path+"*"))
	})
}

func TestAHolderOnAnotherNodeIsDeadAfterAMinuteOfSilence(t *testing.T) {
	onBothKinds(t, func(t *testing.T) {
		path := testkit.LockOfOtherNode(t, lockPath(t))
		testkit.Age(t, path, 50*time.Second)
		_, err := Take(path)
		require.ErrorContains(t, err, "it has fallen silent on node2, and may still be running: if it was killed, try again in")

		testkit.Age(t, path, 11*time.Second)
		lock, err := Take(path)
		require.NoError(t, err)
		lock.Release()
	})
}

func TestAHolderWhoseClockIsBehindIsSeenToLive(t *testing.T) {
	onBothKinds(t, func(t *testing.T) {
		path := testkit.LockOfOtherNode(t, lockPath(t))
		testkit.Age(t, path, time.Hour)
		time.AfterFunc(2*time.Second, func() { testkit.Age(t, path, -time.Second) })
		assert.EqualError(t, Check(path), "it is running on node2")
	})
}

func TestOnlyALaterRestartOfItsJobProvesAHolderDead(t *testing.T) {
	for _, c := range []struct {
		job, restarts string
		isDead        bool
	}{{"7", "2", true}, {"7", "1", false}, {"7", "", false}, {"8", "2", false}, {"", "2", false}} {
		t.Setenv("SLURM_JOB_ID", c.job)
		t.Setenv("SLURM_RESTART_COUNT", c.restarts)
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			err := Check(testkit.LockOfOtherNode(t, lockPath(t)))
			assert.Equal(t, c.isDead, err == nil, c)
			assert.Equal(t, c.isDead, time.Since(began) == 0, c)
		})
	}
}

func TestFilesOfAnUnknownWriterPassForAliveOnlyOnASharedFileSystem(t *testing.T) {
	onBothKinds(t, func(t *testing.T) {
		path := testkit.Write(t, lockPath(t), "")
		assert.Equal(t, IsShared(path), Check(path) != nil)
	})
}

func TestOfManyThatFindAHolderDeadOneReplacesIt(t *testing.T) {
	dead := self()
	dead.Process.StartTicks--
	onBothKinds(t, func(t *testing.T) {
		for range 20 {
			path := testkit.Write(t, lockPath(t), string(dead.encode()))
			var holders atomic.Int64
			var all sync.WaitGroup
			for range 8 {
				all.Go(func() {
					if lock, err := Take(path); err == nil {
						holders.Add(1)
						t.Cleanup(lock.Release)
					}
				})
			}
			all.Wait()
			require.EqualValues(t, 1, holders.Load())
		}
	})
}

func TestAHolderThatWasTakenForDeadLeavesItsSuccessorAlone(t *testing.T) {
	onBothKinds(t, func(t *testing.T) {
		path := lockPath(t)
		lock, err := Take(path)
		require.NoError(t, err)
		require.NoError(t, os.Remove(path))
		testkit.Age(t, testkit.LockOfOtherNode(t, path), time.Hour)

		assert.False(t, lock.IsHeld())
		require.NoError(t, Check(path), "it is not touched")
		lock.Release()
		assert.FileExists(t, path)
	})
}

func TestAFolderIsNoLock(t *testing.T) {
	_, err := Take(t.TempDir())
	assert.ErrorContains(t, err, "is not a regular file: move it")
}
