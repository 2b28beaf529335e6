package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// scontrolPatience is half of what scontrol itself waits for one answer of a busy controller. It may try several times.
const scontrolPatience = 5 * time.Second

// showJob is a launcher.Job's ShowJob.
func showJob(id string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), scontrolPatience)
	defer cancel()

	scontrol := exec.CommandContext(ctx, "scontrol", "show", "job", "--details", id)
	scontrol.WaitDelay = time.Second // a site's wrapper may leave a child that holds the pipe
	output, err := scontrol.Output()

	failure, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return string(output), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("there is no scontrol here")
	case ctx.Err() != nil:
		return "", fmt.Errorf("scontrol did not answer within %s", scontrolPatience)
	case exited && len(failure.Stderr) > 0:
		firstLine, _, _ := bytes.Cut(failure.Stderr, []byte("\n"))
		return "", fmt.Errorf("scontrol failed: %.200s", firstLine)
	}
	return "", fmt.Errorf("scontrol failed: %w", err)
}
