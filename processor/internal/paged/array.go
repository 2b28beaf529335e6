package paged

import (
	"fmt"
	"iter"
	"reflect"
	"unsafe"
)

// pageItems is small, so that a live item keeps few others in memory.
const pageItems = 256

// Array is a list in which every item is zero until it is changed.
type Array[T any] struct {
	store  *Store
	pages  []*page[T] // nil where all are zero
	length int32      // counts the calls of Append
}

type page[T any] struct {
	items *[pageItems]T // nil while they are in the file
	pageUsage
	offset int64 // in the file, or -1
}

// NewArray returns an empty Array. Its items are stored as they lie in memory, so T must hold no pointer.
func NewArray[T any](store *Store) *Array[T] {
	if item := reflect.TypeFor[T](); !isFlat(item) {
		panic(fmt.Sprintf("a paged.Array cannot hold %v, which has a pointer", item))
	}
	return &Array[T]{store: store}
}

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isFlat(field.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128 // the booleans and numbers
}

// At returns any item, to read or change until the Store's next Trim.
func (a *Array[T]) At(index int32) *T {
	number := uint32(index) / pageItems
	if int(number) >= len(a.pages) || a.pages[number] == nil || a.pages[number].items == nil {
		a.load(int(number))
	}

	p := a.pages[number]
	p.usedAt = a.store.now
	return &p.items[uint32(index)%pageItems]
}

func (a *Array[T]) load(number int) {
	for len(a.pages) <= number {
		a.pages = append(a.pages, nil)
	}
	if a.pages[number] == nil {
		a.pages[number] = &page[T]{offset: -1}
	}

	p := a.pages[number]
	p.items = new([pageItems]T)
	if p.offset >= 0 {
		a.store.read(bytesOf(p.items), p.offset)
		p.noteReadBack(a.store.now)
	}

	a.store.inMemory = append(a.store.inMemory, p)
	a.store.memoryBytes += p.bytes()
}

// Append adds an item to an Array that is filled in no other way, and returns its index.
func (a *Array[T]) Append(item T) int32 {
	*a.At(a.length) = item
	a.length++
	return a.length - 1
}

// Len returns how many items have been appended.
func (a *Array[T]) Len() int32 { return a.length }

// All yields the appended items through a View.
func (a *Array[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		view := a.NewView()
		for index := range a.length {
			if !yield(view.At(index)) {
				return
			}
		}
	}
}

// View reads appended items, with room for one page from the file. It changes nothing of the
// Store, so it may be used beside work on the Store's other Arrays, though not beside Trim.
type View[T any] struct {
	array  *Array[T]
	copyOf *page[T]
	items  [pageItems]T
}

// NewView returns a View for one goroutine.
func (a *Array[T]) NewView() *View[T] { return &View[T]{array: a} }

// At returns an item, which is valid until the next call.
func (v *View[T]) At(index int32) *T {
	p := v.array.pages[index/pageItems]
	if p.items != nil {
		return &p.items[index%pageItems]
	}

	if v.copyOf != p {
		v.array.store.read(bytesOf(&v.items), p.offset)
		v.copyOf = p
	}
	return &v.items[index%pageItems]
}

func (p *page[T]) usage() pageUsage { return p.pageUsage }

func (p *page[T]) bytes() int { return len(bytesOf(p.items)) }

func (p *page[T]) evict(store *Store) {
	data := bytesOf(p.items)
	if p.offset < 0 {
		p.offset = store.fileSize
		store.fileSize += int64(len(data))
	}

	store.write(data, p.offset)
	p.items = nil
}

func bytesOf[T any](items *[pageItems]T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(items)), unsafe.Sizeof(*items))
}
