package capture

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/gzip"
)

// gzipReach holds a member's header with a file's name, the codes of its first block, and some text.
const gzipReach = 2048

// gzipSign knows a member by a record at its start. Any text would not do: its magic
// number is short, and nearly any bits unpack to something.
func gzipSign() startSign {
	var trial gzip.Reader
	var source bytes.Reader
	text := make([]byte, minProof)

	unpack := func(packed []byte) []byte {
		source.Reset(packed)
		if trial.Reset(&source) != nil {
			return nil
		}
		if _, err := io.ReadFull(&trial, text); err != nil || !bytes.HasPrefix(text, []byte(recordStart)) {
			return nil
		}
		return text
	}
	return startSign{magic: []byte{0x1f, 0x8b, 0x08}, reach: gzipReach, unpack: unpack}
}

type gzipMembers struct {
	fence  *fence
	packed *bufio.Reader // gzip reads no further than a member's end from such a reader
	member gzip.Reader
}

func openGzip(file io.Reader) *gzipMembers {
	f := &fence{file: newPackedFile(file, gzipSign(), readBuffer)}
	return &gzipMembers{fence: f, packed: bufio.NewReaderSize(f, readBuffer)}
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	n, err := g.member.Read(p)
	return n, markCutShort(err)
}

func (g *gzipMembers) next() error {
	if _, err := g.packed.Peek(1); errors.Is(err, errOverrun) {
		g.fence.open = true
	}

	err := g.member.Reset(g.packed)
	g.member.Multistream(false)
	return markCutShort(err)
}

func (g *gzipMembers) skipDamage() error {
	g.packed.Reset(g.fence)
	return g.fence.file.skipToStart(math.MaxInt64)
}

func (g *gzipMembers) hasChecksum() bool { return true }

func (g *gzipMembers) close() {}

// fence gives errOverrun at the start of each member, so that one that is damaged cannot swallow the next.
type fence struct {
	file packedFile
	open bool // it lets one start pass
}

func (f *fence) Read(p []byte) (int, error) {
	if f.open {
		f.open = false
		return f.file.Read(p[:1])
	}

	p = p[:min(len(p), readBuffer)]
	at, err := f.file.findStart(len(p))
	switch {
	case err != nil:
		return 0, err
	case at == 0:
		return 0, errOverrun
	case at > 0:
		p = p[:at]
	}
	return f.file.Read(p)
}
