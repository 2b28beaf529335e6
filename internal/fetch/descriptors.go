package fetch

import (
	"cmp"
	"errors"
	"math"
	"net"
	"os"
	"sync"
	"syscall"
)

// reservedDescriptors are kept from sockets, for the files of the capture and for starting the command.
const reservedDescriptors = 32

var errNoDescriptor = errors.New("no file descriptor is left for its connection: raise `ulimit -n`, or split the targets with --shard")

// socketLimit returns the first descriptor that a socket may not have. Go has raised the soft limit as far as it goes.
var socketLimit = sync.OnceValue(func() int {
	allowed := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &allowed) // cannot fail with these arguments
	limit := int(min(allowed.Cur, math.MaxInt32))
	return limit - min(reservedDescriptors, limit/2)
})

// SpareConnections returns how many more connections may be open at once.
func SpareConnections() int {
	const filesToCome = 8
	open, _ := os.ReadDir("/proc/self/fd") // without it, leaveReserve still holds
	return max(1, socketLimit()-len(open)-filesToCome)
}

// RequestsWithin returns how many requests may be under way at once with so many descriptors. Each may take two, to look a name up.
func RequestsWithin(descriptors int) int { return max(1, descriptors/2) }

// leaveReserve refuses a socket that has one of the highest descriptors. The kernel gives out
// the lowest that is free, so these stay for files however many sockets are wanted.
func leaveReserve(_, _ string, socket syscall.RawConn) (refusal error) {
	err := socket.Control(func(descriptor uintptr) {
		if int(descriptor) >= socketLimit() {
			refusal = errNoDescriptor
		}
	})
	return cmp.Or(err, refusal)
}

// dialer keeps the lookups of names out of the reserve too.
var dialer = &net.Dialer{
	Control:  leaveReserve,
	Resolver: &net.Resolver{Dial: (&net.Dialer{Control: leaveReserve}).DialContext},
}
