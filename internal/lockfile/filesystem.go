package lockfile

import (
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"srtscope/internal/atomicfile"
)

// zfsMagic is not among the kernel's own.
const zfsMagic = 0x2fc12fc1

var localTypes = []uint32{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfsMagic,
	unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
}

// IsShared takes every file system for a shared one that it does not know to be local.
func IsShared(dir string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(dir, &stat) != nil || !slices.Contains(localTypes, uint32(stat.Type))
}

// fileSystemTime reads the clock that dates the files of dir, which on NFS is the server's.
// Where no file can be made, ours stands in for it.
func fileSystemTime(dir string) time.Time {
	path := atomicfile.TempPath(dir, "clock")
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		return time.Now()
	}
	defer os.Remove(path)

	info, err := os.Stat(path)
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}
