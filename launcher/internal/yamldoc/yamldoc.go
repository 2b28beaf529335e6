// Package yamldoc reads values out of a YAML file by key, the way srt-slurm's
// Python does: quoted numbers and yes/no count, and of a repeated key the last
// wins. The first wrong value becomes an error with its file, line and key, so
// callers read on and check once.
package yamldoc

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"srtscope/launcher/internal/textfile"
)

// Value is a place in a document. It may be absent.
type Value struct {
	doc  *document
	key  string
	line int // its own, or else of the nearest value above it
	node *yaml.Node
}

type document struct {
	path string
	size int
	fill Filler // nil if it has no placeholders
	err  error
}

// Read parses the file at path, which must hold a mapping.
func Read(path string) (Value, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return Value{}, err
	}

	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return Value{}, syntaxError(path, data, err)
	}
	if len(root.Content) == 0 || root.Content[0].Kind != yaml.MappingNode {
		return Value{}, fmt.Errorf(`%s:1: expected a YAML mapping, with lines such as "frontend:"`, path)
	}

	file := Value{doc: &document{path: path, size: len(data)}}
	return file.child("", root.Content[0]), nil
}

// Err returns the first error met in v's document.
func (v Value) Err() error { return v.doc.err }

// FileSize returns the bytes in v's document.
func (v Value) FileSize() int { return v.doc.size }

// Errorf returns an error that starts with v's file, line and key.
func (v Value) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %.200s: %s", v.doc.path, v.line, v.key, fmt.Sprintf(format, args...))
}

// Failf records an error at v, and returns the document's first.
func (v Value) Failf(format string, args ...any) error {
	if v.doc.err == nil {
		v.doc.err = v.Errorf(format, args...)
	}
	return v.doc.err
}

// Expected records that v is not what it should be.
func (v Value) Expected(what string) {
	switch {
	case !v.Present():
		_ = v.Failf("missing: expected %s", what)
	case v.IsText():
		_ = v.Failf("expected %s, not %.60q", what, v.node.Value)
	default:
		_ = v.Failf("expected %s", what)
	}
}

func (v Value) child(key string, node *yaml.Node) Value {
	c := Value{doc: v.doc, key: strings.TrimPrefix(v.key+key, "."), line: v.line}
	if node == nil {
		return c
	}

	c.line = node.Line
	if resolve(node).ShortTag() == "!!null" {
		return c
	}
	c.node = resolve(node)
	if v.doc.fill != nil {
		c.node = c.filledNode()
	}
	return c
}

// Absent returns v's place without its value.
func (v Value) Absent() Value {
	v.node = nil
	return v
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Key returns the dotted path of v.
func (v Value) Key() string { return v.key }

// Present reports whether v has a value other than null.
func (v Value) Present() bool { return v.node != nil }

// IsText reports whether v is a single value, not a mapping or a list.
func (v Value) IsText() bool { return v.Present() && v.node.Kind == yaml.ScalarNode }

// IsList reports whether v is a list.
func (v Value) IsList() bool { return v.Present() && v.node.Kind == yaml.SequenceNode }

func (v Value) isMapping() bool { return v.Present() && v.node.Kind == yaml.MappingNode }

// IsEmpty reports whether v is absent, or an empty list or mapping.
func (v Value) IsEmpty() bool { return !v.Present() || (!v.IsText() && len(v.node.Content) == 0) }

// Or returns v if it is present, else other if that is.
func (v Value) Or(other Value) Value {
	if !v.Present() && other.Present() {
		return other
	}
	return v
}

// List returns the items of a list. Any other value is a list of one.
func (v Value) List() []Value {
	if !v.Present() {
		return nil
	}
	if !v.IsList() {
		return []Value{v}
	}

	items := make([]Value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child("["+strconv.Itoa(i)+"]", node)
	}
	return items
}
