package lockfile

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"

	"srtscope/internal/openfile"
	"srtscope/internal/procid"
	"srtscope/schema"
)

// maxLockBytes is far above any holder.
const maxLockBytes = 4 << 10

// holder is the content of a lock. Later releases read it too, so keys may only be added.
type holder struct {
	Token        string          `json:"token"` // tells two locks of one process apart
	Host         string          `json:"host"`
	Process      *schema.Process `json:"process,omitempty"`
	JobID        string          `json:"job_id,omitempty"`
	RestartCount int             `json:"restart_count"`
}

func self() holder {
	host, _ := os.Hostname() // empty is truthful
	jobID, restartCount := ownJob()
	return holder{Token: rand.Text(), Host: host, Process: procid.Self(), JobID: jobID, RestartCount: restartCount}
}

// ownJob returns the SLURM job that this process is in, or "", and how often that has been requeued.
func ownJob() (id string, restartCount int) {
	restartCount, _ = strconv.Atoi(os.Getenv("SLURM_RESTART_COUNT")) // it is unset at first
	return os.Getenv("SLURM_JOB_ID"), restartCount
}

// IsOfEarlierRestart reports whether a process ran in this job before a requeue.
// It is dead then: SLURM requeues a job only after its processes have ended, or their node is down.
func IsOfEarlierRestart(jobID string, restartCount int) bool {
	ownID, ownCount := ownJob()
	return ownID != "" && jobID == ownID && restartCount < ownCount
}

func (h holder) encode() []byte {
	content, _ := json.Marshal(h) // it has only text and integers
	return append(content, '\n')
}

// foundLock is a lock as it was read. Its file stays open, so that no later one can pass for it.
type foundLock struct {
	file    *os.File
	content []byte
	holder  holder
}

func find(path string) (*foundLock, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s has the name of a lock, and is not a regular file: move it", path)
	}
	file, _, err := openfile.Regular(path)
	if err != nil {
		return nil, err
	}

	lock := &foundLock{file: file}
	lock.content, err = io.ReadAll(io.LimitReader(file, maxLockBytes))
	if err != nil {
		file.Close()
		return nil, err
	}
	_ = json.Unmarshal(lock.content, &lock.holder) // it is empty while it is being made, and then only time tells
	return lock, nil
}
