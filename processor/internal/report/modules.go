package report

import (
	"html/template"
	"regexp"
	"strings"
)

// The modules in assets/script keep to these forms, which their formatter gives them.
var (
	importLine  = regexp.MustCompile(`(?m)^import \{[^}]*\} from "\./(.+)";\n`)
	exportStart = regexp.MustCompile(`(?m)^export `)
)

// joinModules makes one module of an entry and all that it imports, each after its own imports, so
// that building needs no bundler. They then share one scope, in which a name may be declared only once.
func joinModules(entry string) (template.JS, error) {
	var joined strings.Builder
	err := appendModule(&joined, entry, map[string]bool{})
	return template.JS(joined.String()), err
}

func appendModule(joined *strings.Builder, name string, seen map[string]bool) error {
	if seen[name] {
		return nil
	}
	seen[name] = true

	source, err := asset("script/" + name)
	if err != nil {
		return err
	}
	for _, imported := range importLine.FindAllStringSubmatch(source, -1) {
		if err := appendModule(joined, imported[1], seen); err != nil {
			return err
		}
	}

	joined.WriteString(exportStart.ReplaceAllString(importLine.ReplaceAllString(source, ""), ""))
	return nil
}
