package budget

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mib = 1 << 20

func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// read returns a whole body, or nil.
func read(b *Budget, usual, size int) (*Body, error) {
	ctx, body := b.NewBody(context.Background(), usual)
	if err := body.Fill(ctx, bytes.NewReader(make([]byte, size)), 100*mib); err != nil {
		body.Release()
		return nil, err
	}
	body.Keep()
	return body, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// stall reads size bytes of a body that then neither goes on nor ends. It sends why it was cut off.
func stall(ctx context.Context, b *Budget, usual, size int) <-chan error {
	cause := make(chan error, 1)
	ctx, body := b.NewBody(ctx, usual)
	silence := readerFunc(func([]byte) (int, error) {
		<-ctx.Done()
		return 0, context.Cause(ctx)
	})
	go func() {
		defer body.Release()
		cause <- body.Fill(ctx, io.MultiReader(bytes.NewReader(make([]byte, size)), silence), 100*mib)
	}()
	synctest.Wait()
	return cause
}

func TestABodyIsWholeAtEverySizeUpToItsLimit(t *testing.T) {
	b := New(8 * mib)
	defer b.Close()
	for _, size := range []int{0, 1, minStep - 1, minStep, minStep + 1, mib, mib + 1, 8 * mib} {
		data := randomBytes(size)
		ctx, body := b.NewBody(t.Context(), size/3)
		require.NoError(t, body.Fill(ctx, iotest.DataErrReader(bytes.NewReader(data)), int64(size)), size)
		assert.Equal(t, string(data), string(body.Bytes()), size)
		require.ErrorIs(t, body.Fill(ctx, bytes.NewReader(append(data, 0)), int64(size)), ErrTooLarge, size)
		body.Release()
	}
	assert.Zero(t, b.held)
}

func TestTheBodyThatHasMostOutgrownItsKindIsCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(12 * mib)
		defer b.Close()
		alwaysLarge := stall(t.Context(), b, 6*mib, 6*mib)
		swollen := stall(t.Context(), b, 0, 4*mib)
		lessSwollen := stall(t.Context(), b, 0, 2*mib)

		small, err := read(b, 0, 100)
		require.NoError(t, err)
		defer small.Release()
		require.ErrorIs(t, <-swollen, ErrNoRoom)

		_, err = read(b, 0, 5*mib)
		require.ErrorIs(t, err, ErrNoRoom, "it is now the worst itself")
		synctest.Wait()
		assert.Empty(t, alwaysLarge)
		assert.Empty(t, lessSwollen)
	})
}

func TestRoomThatWasMadeForABodyGoesToNoWorseOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(8 * mib)
		defer b.Close()
		_, swollen := b.NewBody(t.Context(), 0)
		_, err := b.grant(t.Context(), swollen, 8*mib)
		require.NoError(t, err)

		go func() {
			healthy, err := read(b, mib, mib)
			if assert.NoError(t, err) {
				t.Cleanup(healthy.Release)
			}
		}()
		synctest.Wait()

		// The next one asks before the healthy one has woken.
		ctx, next := b.NewBody(t.Context(), 0)
		swollen.Release()
		_, err = b.grant(ctx, next, 8*mib)
		require.ErrorIs(t, err, ErrNoRoom)
		next.Release()
		synctest.Wait()
	})
}

func TestBodiesOfAnySizeCanFillThreeQuartersOfTheBudget(t *testing.T) {
	const limit = 32 * mib
	for _, size := range []int{mib/16 + 1, mib/2 + 1, mib + 1, 4*mib + 1} {
		b := New(limit)
		t.Cleanup(b.Close)
		for range limit * 3 / 4 / size {
			body, err := read(b, 0, size)
			require.NoError(t, err, size)
			t.Cleanup(body.Release)
		}
	}
}

func TestASlowDiskLeavesRoomForReading(t *testing.T) {
	b := New(8 * mib)
	defer b.Close()
	var fitted []bool
	for range 8 {
		body, err := read(b, 0, mib)
		require.NoError(t, err)
		defer body.Release()
		fitted = append(fitted, body.Queue(0.75))
	}
	assert.Equal(t, []bool{true, true, true, true, true, true, false, false}, fitted)

	_, err := read(b, 0, 1)
	assert.ErrorIs(t, err, ErrNoRoom, "a whole body is never cut off")
}

func TestManyReadersStayWithinTheBudget(t *testing.T) {
	b := New(6 * mib)
	defer b.Close()
	var readers sync.WaitGroup
	for seed := range 16 {
		readers.Go(func() {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for range 20 {
				body, err := read(b, random.IntN(mib), random.IntN(3*mib))
				b.mu.Lock()
				assert.LessOrEqual(t, b.held+b.spareBytes, 6*mib)
				b.mu.Unlock()
				if err == nil {
					body.Release()
				} else {
					assert.ErrorIs(t, err, ErrNoRoom)
				}
			}
		})
	}
	readers.Wait()
	assert.Equal(t, []int{0, 0, 0, 0}, []int{b.held, b.doomed, len(b.growing), len(b.waiting)})
}
