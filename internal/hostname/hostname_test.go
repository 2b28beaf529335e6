package hostname

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSame(t *testing.T) {
	for _, pair := range [][2]string{
		{"gpu01", "GPU01"}, {"gpu01", "gpu01.cluster"}, {"gpu01.cluster.", "gpu01.CLUSTER"},
		{"localhost", "127.0.0.1"}, {"::1", "0.0.0.0"}, {"192.0.2.1", "::ffff:192.0.2.1"},
	} {
		assert.True(t, Same(pair[0], pair[1]), pair)
		assert.Equal(t, Key(pair[0]), Key(pair[1]))
	}
	for _, pair := range [][2]string{
		{"gpu01", "gpu010"}, {"gpu01.a", "gpu01.b"}, {"192.0.2.1", "192.0.2.2"}, {"192", "192.0.2.1"}, {"127.0.0.1", "127.0.0.2"}, {"gpu01", ""},
	} {
		assert.False(t, Same(pair[0], pair[1]), pair)
	}
}

func TestNamesOfInterfaces(t *testing.T) {
	assert.Equal(t, "gpu01.site", WithoutInterface("gpu01-IB0.site"))
	assert.Equal(t, "gpu01-data", WithoutInterface("gpu01-data"))

	assert.True(t, Extends("GPU01-data.site", "gpu01"))
	for _, host := range []string{"gpu01", "gpu01-2", "gpu01-", "gpu011-data"} {
		assert.False(t, Extends(host, "gpu01"), host)
	}
}
