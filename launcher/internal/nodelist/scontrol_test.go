//go:build integration

package nodelist

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func randomList(random *rand.Rand) string {
	items := make([]string, 1+random.IntN(3))
	for i := range items {
		items[i] = "login" + fmt.Sprint(random.IntN(20))
		for range random.IntN(4) {
			ranges := make([]string, 1+random.IntN(3))
			for k := range ranges {
				first, width := random.IntN(105), random.IntN(4)
				if ranges[k] = fmt.Sprintf("%0*d", width, first); random.IntN(3) > 0 {
					ranges[k] += fmt.Sprintf("-%0*d", width, first+random.IntN(4))
				}
			}
			items[i] += []string{"gpu", "-r", "_n", ".x"}[random.IntN(4)] + "[" + strings.Join(ranges, ",") + "]"
		}
	}
	return strings.Join(items, ",")
}

func TestIntegrationAgreesWithScontrol(t *testing.T) {
	t.Setenv("SLURM_CONF", testkit.Write(t, filepath.Join(t.TempDir(), "slurm.conf"), "ClusterName=c\nSlurmctldHost=localhost\n"))
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		list := randomList(random)
		want, err := exec.Command("scontrol", "show", "hostnames", list).Output()
		require.NoError(t, err)
		got, err := Expand(list, 100_000)
		require.NoError(t, err)
		require.Equal(t, strings.Fields(string(want)), got, list)
	}
}
