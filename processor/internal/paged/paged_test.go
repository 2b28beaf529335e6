package paged

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func scratch(t *testing.T) *os.File {
	file, err := os.Create(filepath.Join(t.TempDir(), "scratch"))
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

func TestArraysEqualSlicesUnderAnyLimit(t *testing.T) {
	type item struct {
		flag  bool
		value float64
	}
	for _, limit := range []int{0, 20_000, 1 << 30} {
		random := rand.New(rand.NewPCG(1, 2))
		store := NewStore(scratch(t))
		changed, appended := NewArray[item](store), NewArray[int32](store)
		wantChanged := make([]item, 20*pageItems)
		var wantAppended []int32

		for step := range int32(3000) {
			index := random.IntN(len(wantChanged))
			require.Equal(t, wantChanged[index], *changed.At(int32(index)))
			wantChanged[index] = item{true, random.Float64()}
			*changed.At(int32(index)) = wantChanged[index]

			wantAppended = append(wantAppended, random.Int32())
			require.Equal(t, step, appended.Append(wantAppended[step]))

			require.NoError(t, store.Trim(limit))
			require.LessOrEqual(t, store.memoryBytes-store.sparedBytes, limit)
			require.LessOrEqual(t, store.sparedBytes, pageItems*limit)
		}

		before := store.memoryBytes
		var got []int32
		for value := range appended.All() {
			got = append(got, *value)
		}
		assert.Equal(t, wantAppended, got)
		assert.Equal(t, before, store.memoryBytes, "All keeps no page")
	}
}

func TestThePagesInUseStayInMemory(t *testing.T) {
	const pageBytes = 8 * pageItems
	store := NewStore(scratch(t))
	array := NewArray[int64](store)
	live := array.At(0)

	for page := range int32(100) {
		require.Same(t, live, array.At(0))
		*array.At(page * pageItems) = 1
		require.NoError(t, store.Trim(6*pageBytes))
	}
	assert.GreaterOrEqual(t, store.fileSize, int64(94*pageBytes))
}

// countingFile counts the pages that are read back.
type countingFile struct {
	File
	reads int
}

func (f *countingFile) ReadAt(into []byte, offset int64) (int, error) {
	f.reads++
	return f.File.ReadAt(into, offset)
}

func TestItemsThatLieFarApartAreReadBackOnceWhileTheyLive(t *testing.T) {
	const (
		pageBytes = 8 * pageItems
		livePages = 40
		limit     = 4 * pageBytes
	)
	file := &countingFile{File: scratch(t)}
	store := NewStore(file)
	array := NewArray[int64](store)

	for round := range int64(20) {
		for page := range int32(livePages) {
			require.Equal(t, round, *array.At(page * pageItems))
			*array.At(page * pageItems)++
			require.NoError(t, store.Trim(limit))
		}
	}
	assert.InDelta(t, livePages, file.reads, 4, "each once, but for those that fit the limit")

	for page := range int32(3 * livePages) {
		array.At((livePages + page) * pageItems)
		require.NoError(t, store.Trim(limit))
	}
	assert.LessOrEqual(t, store.memoryBytes, limit, "once they are gone")
}

func TestAPageThatIsRarelyNeededIsNotSpared(t *testing.T) {
	usage := pageUsage{}
	usage.noteReadBack(maxSparedPause)
	assert.True(t, usage.isExpected(2*maxSparedPause))

	usage.noteReadBack(maxSparedPause + 1)
	assert.False(t, usage.isExpected(1))
}

func TestNamesEqualAMapThoughHashesCollide(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	store := NewStore(scratch(t))
	names := NewNames(store)
	names.hash = func(name []byte) uint32 { return uint32(len(name)) - 20 } // some wrap around
	numbers := map[string]int32{}
	var want []string

	for range 1000 {
		name := strings.Repeat(fmt.Sprint(random.IntN(8), "\x00"), random.IntN(40))
		_, known := numbers[name]
		if !known {
			numbers[name] = int32(len(want))
			want = append(want, name)
		}

		number, isNew := names.Number([]byte(name))
		require.Equal(t, numbers[name], number)
		require.Equal(t, !known, isNew)
		require.NoError(t, store.Trim(0))
	}

	var got []string
	for name := range names.All() {
		got = append(got, string(name))
	}
	assert.Equal(t, want, got)
}

func TestAnErrorOfTheFileIsKept(t *testing.T) {
	file := scratch(t)
	store := NewStore(file)
	array := NewArray[int32](store)
	array.Append(7)
	require.NoError(t, store.Trim(0))
	require.NoError(t, file.Close())

	array.At(0)
	require.ErrorContains(t, store.Err(), "reading the scratch file back")

	full := NewStore(file)
	NewArray[int32](full).Append(7)
	require.ErrorIs(t, full.Trim(0), os.ErrClosed)
}

func TestAnItemWithAPointerIsRefused(t *testing.T) {
	assert.Panics(t, func() { NewArray[struct{ inner [2]struct{ name string } }](NewStore(nil)) })
}
