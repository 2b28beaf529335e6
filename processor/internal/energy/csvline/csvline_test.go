package csvline

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
)

func TestLinesKeepTheirEndsHoweverTheyAreRead(t *testing.T) {
	want := []string{"a,b\r\n", "\r\n", "c\r", "d\n", "\r", "\r\n", "torn"}
	text := strings.Join(want, "")

	var whole, byByte []string
	for lines := NewScanner(strings.NewReader(text)); lines.Scan(); {
		whole = append(whole, lines.Text())
	}
	for lines := NewScanner(iotest.OneByteReader(strings.NewReader(text))); lines.Scan(); {
		byByte = append(byByte, lines.Text())
	}
	assert.Equal(t, want, whole)
	assert.Equal(t, want, byByte)
}
