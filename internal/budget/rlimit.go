package budget

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Affordable lowers limit to half of what `ulimit -d` and `ulimit -v` leave this process.
// Go's heap needs the rest, and crashes without it.
func Affordable(limit int64) int64 {
	var allPages, dataPages, other uint64
	statm, _ := os.ReadFile("/proc/self/statm") // without it, nothing counts as used
	_, _ = fmt.Sscan(string(statm), &allPages, &other, &other, &other, &other, &dataPages)

	for resource, pages := range map[int]uint64{unix.RLIMIT_AS: allPages, unix.RLIMIT_DATA: dataPages} {
		var allowed unix.Rlimit
		if unix.Getrlimit(resource, &allowed) != nil {
			continue
		}
		used := min(allowed.Cur, pages*uint64(os.Getpagesize()))
		limit = min(limit, int64((allowed.Cur-used)/2))
	}
	return limit
}
