//go:build integration && spark

package tests

import "testing"

func TestSparkSeesManyRunsAsOneDataSet(t *testing.T) {
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	requireSameTotals(t, "spark")
}
