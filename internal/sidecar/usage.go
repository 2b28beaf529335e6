package sidecar

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"srtscope/schema"
)

func ownUsage(bytesWritten int64) *schema.Usage {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail with these arguments

	// Maxrss counts the memory of the program that started us too, so /proc is asked first.
	peakKiB := usage.Maxrss
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		_, _ = fmt.Sscan(rest, &peakKiB)
	}

	return &schema.Usage{
		CPUS:         time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds(),
		PeakRSSBytes: peakKiB << 10,
		BytesWritten: bytesWritten,
		Goroutines:   runtime.NumGoroutine(),
	}
}
