package outfile

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// maxLinks is as many as Linux follows in one path.
const maxLinks = 40

// descriptorPath has the process and the number. /dev/stdout and /dev/fd/N lead to such a path.
var descriptorPath = regexp.MustCompile(`^(/proc/\d+)(?:/task/\d+)?/fd/(\d+)$`)

// RealPath returns the absolute path at which opening path would find or create a file. Unlike
// filepath.EvalSymlinks it follows a link that dangles, and stops at the name of an open descriptor.
func RealPath(path string) string {
	if !filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err != nil {
			return path
		}
		path = dir + "/" + path // filepath.Join would take link/.. for nothing
	}

	r := resolver{linksLeft: maxLinks}
	return r.resolve(path, true)
}

// IsDescriptor reports whether path names an open descriptor, as /dev/stdout does. It leads elsewhere for each process.
func IsDescriptor(path string) bool { return descriptorPath.MatchString(RealPath(path)) }

type resolver struct{ linksLeft int }

func (r *resolver) resolve(path string, isLast bool) string {
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if name == "" {
		return "/"
	}
	path = filepath.Join(r.resolve(dir, false), name)
	if isLast && descriptorPath.MatchString(path) {
		return path
	}

	target, err := os.Readlink(path)
	if err != nil || r.linksLeft == 0 {
		return path
	}
	r.linksLeft--
	if !filepath.IsAbs(target) {
		target = filepath.Dir(path) + "/" + target
	}
	return r.resolve(target, isLast)
}

// Same reports whether two paths lead to one file, by any link, or would if it were created.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	return RealPath(a) == RealPath(b)
}
