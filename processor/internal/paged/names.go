package paged

import (
	"bytes"
	"hash/maphash"
	"iter"
)

// Names numbers texts from 0, in the order in which they first come. Only a hash of each stays in memory.
type Names struct {
	hash   func([]byte) uint32
	byHash map[uint32]int32 // a name whose hash is taken has the next one that is free

	extents *Array[extent] // by number
	pieces  *Array[piece]
	buffer  []byte
}

// extent is where a name lies among the pieces.
type extent struct{ firstPiece, bytes int32 }

type piece [32]byte

// NewNames returns an empty Names.
func NewNames(store *Store) *Names {
	seed := maphash.MakeSeed()
	return &Names{
		hash:    func(name []byte) uint32 { return uint32(maphash.Bytes(seed, name)) },
		byHash:  map[uint32]int32{},
		extents: NewArray[extent](store),
		pieces:  NewArray[piece](store),
	}
}

// Number returns that of a name, and whether it is new.
func (n *Names) Number(name []byte) (number int32, isNew bool) {
	for hash := n.hash(name); ; hash++ {
		number, taken := n.byHash[hash]
		if !taken {
			n.byHash[hash] = n.Len()
			return n.add(name), true
		}

		n.buffer = n.extents.At(number).appendTo(n.buffer[:0], n.pieces.At)
		if bytes.Equal(n.buffer, name) {
			return number, false
		}
	}
}

func (n *Names) add(name []byte) int32 {
	number := n.extents.Append(extent{firstPiece: n.pieces.Len(), bytes: int32(len(name))})
	for len(name) > 0 {
		var next piece
		name = name[copy(next[:], name):]
		n.pieces.Append(next)
	}
	return number
}

func (e *extent) appendTo(name []byte, pieceAt func(int32) *piece) []byte {
	for index := e.firstPiece; len(name) < int(e.bytes); index++ {
		name = append(name, pieceAt(index)[:]...)
	}
	return name[:e.bytes]
}

// Len returns how many names there are.
func (n *Names) Len() int32 { return n.extents.Len() }

// All yields the names in the order of their numbers, through a View.
func (n *Names) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		pieces := n.pieces.NewView()
		var name []byte
		for e := range n.extents.All() {
			name = e.appendTo(name[:0], pieces.At)
			if !yield(name) {
				return
			}
		}
	}
}
