package yamldoc

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxFilledBytes bounds what placeholders add to one text.
const maxFilledBytes = 64 << 10

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

// Filler returns the value of the placeholder {name}, which is being read at a place. If ok is false, the placeholder stays as it is.
type Filler func(name string, at Value) (value Value, ok bool)

// Filled returns v in a document of its own, whose placeholders are filled as they are read.
func (v Value) Filled(fill Filler) Value {
	v.doc = &document{path: v.doc.path, size: v.doc.size, fill: fill}
	return v
}

// filledNode returns v's node without its placeholders. One that stands alone gives way to any value, a list too.
func (v Value) filledNode() *yaml.Node {
	if name, alone := v.lonePlaceholder(); alone {
		if value, ok := v.doc.fill(name, v); ok {
			return value.node
		}
	}
	if !v.IsText() || !strings.Contains(v.node.Value, "{") {
		return v.node
	}

	added := 0
	filled := *v.node
	filled.Value = placeholder.ReplaceAllStringFunc(v.node.Value, func(match string) string {
		value, ok := v.doc.fill(strings.Trim(match, "{}"), v)
		if !ok || added > maxFilledBytes {
			return match
		}
		text := value.asPartOfText()
		added += len(text)
		return text
	})
	if added > maxFilledBytes {
		_ = v.Failf("its placeholders add more than %d KiB: expected shorter values", maxFilledBytes>>10)
	}
	return &filled
}

// lonePlaceholder recognizes "{name}", and {name} without quotes, which YAML takes for a mapping.
func (v Value) lonePlaceholder() (name string, alone bool) {
	switch {
	case v.IsText():
		inner, opens := strings.CutPrefix(v.node.Value, "{")
		inner, closes := strings.CutSuffix(inner, "}")
		return inner, opens && closes
	case v.isMapping() && v.node.Style&yaml.FlowStyle != 0 && len(v.node.Content) == 2:
		value := v.node.Content[1]
		return v.node.Content[0].Value, value.ShortTag() == "!!null" && value.Value == ""
	}
	return "", false
}

// asPartOfText is like Joined, but passes over the items that are not single values, where that records an error.
func (v Value) asPartOfText() string {
	var texts []string
	for _, item := range v.List() {
		if item.IsText() {
			texts = append(texts, item.node.Value)
		}
	}
	return strings.Join(texts, ",")
}
