package client

import (
	"fmt"
	"testing"

	"srtscope/internal/testkit"
)

const pageIntroduction = `# Clients

` + "`srt-capture window` and `--result`" + ` tell a client by the keys of its result, whatever the file's name. The first row
that fits applies. Any other JSON object with a ` + "`duration`" + ` is read by vLLM's keys.

Bounds from the result give measured energy. Inferred ones give an [estimate](power.md#estimates).

| Client | Recognized by | Bounds of the window |
|---|---|---|
`

func TestGoldenPage(t *testing.T) {
	page := testkit.GeneratedFrom("internal/client") + pageIntroduction
	for _, g := range generators {
		page += fmt.Sprintf("| %s | %s | %s |\n", g.name, g.sign, g.bounds)
	}
	testkit.Golden(t, testkit.Root("docs", "clients.md"), page)
}
