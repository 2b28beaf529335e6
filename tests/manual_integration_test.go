//go:build integration

package tests

import "testing"

func TestIntegrationManual(t *testing.T) {
	t.Parallel()
	followPages(t, manualPage.needsIntegration)
}
