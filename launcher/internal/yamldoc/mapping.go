package yamldoc

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Get follows a dotted path. In keys, - and _ are the same.
func (v Value) Get(path string) Value {
	for key := range strings.SplitSeq(path, ".") {
		var found *yaml.Node
		for _, e := range v.entries() {
			if withUnderscores(e.key.Value) == withUnderscores(key) {
				found = e.value
			}
		}
		v = v.child("."+key, found)
	}
	return v
}

func withUnderscores(key string) string { return strings.ReplaceAll(key, "-", "_") }

type entry struct{ key, value *yaml.Node }

// entries lists a mapping's keys, those that win last.
func (v Value) entries() []entry {
	if !v.Present() {
		return nil
	}
	if !v.isMapping() {
		v.Expected("a mapping of keys to values")
		return nil
	}

	all := appendEntries(nil, v.node, map[*yaml.Node]bool{})
	slices.Reverse(all)
	return all
}

// appendEntries adds those of node, the winners first. It visits each merged mapping once.
func appendEntries(all []entry, node *yaml.Node, seen map[*yaml.Node]bool) []entry {
	node = resolve(node)
	if seen[node] {
		return all
	}
	seen[node] = true

	merged := node.Content // the value of << may be a list of mappings
	if node.Kind == yaml.MappingNode {
		merged = nil
		for i := len(node.Content) - 2; i >= 0; i -= 2 {
			if key := node.Content[i]; key.ShortTag() == "!!merge" {
				merged = append(merged, node.Content[i+1])
			} else {
				all = append(all, entry{key, node.Content[i+1]})
			}
		}
	}

	for _, m := range merged {
		all = appendEntries(all, m, seen)
	}
	return all
}

// Field is a key of a mapping, with its value. Its line is the key's.
type Field struct {
	Name string
	Value
}

// Fields lists the keys of a mapping, those that win last. Any other value has none.
func (v Value) Fields() []Field { return v.fields(func(entry) bool { return true }) }

// FieldsOtherThan is Fields without the given keys, and without those that Only lets pass.
func (v Value) FieldsOtherThan(keys ...string) []Field {
	return v.fields(func(e entry) bool { return v.isOther(e, keys) })
}

// fields fills no placeholders, so that listing a key does not count as reading its value.
func (v Value) fields(keep func(entry) bool) (fields []Field) {
	if !v.isMapping() {
		return nil
	}
	unfilled := v
	if v.doc.fill != nil {
		unfilled = v.Filled(nil)
	}

	for _, e := range v.entries() {
		if keep(e) {
			value := unfilled.child("."+e.key.Value, e.value)
			value.line = e.key.Line
			fields = append(fields, Field{e.key.Value, value})
		}
	}
	return fields
}

// isOther reports whether e is none of keys. One that starts with x- is the user's own, and
// one at the top whose value has an anchor is taken to be there for the anchor's sake.
func (v Value) isOther(e entry, keys []string) bool {
	usersOwn := strings.HasPrefix(e.key.Value, "x-") || (v.key == "" && e.value.Anchor != "")
	return !usersOwn && !slices.Contains(keys, withUnderscores(e.key.Value))
}

// Only refuses other keys than the given ones, and a key written twice.
func (v Value) Only(keys ...string) {
	for _, e := range v.entries() {
		if v.isOther(e, keys) {
			_ = v.child("."+e.key.Value, e.key).Failf("unknown key: expected one of %s", strings.Join(keys, ", "))
		}
	}
	if !v.isMapping() {
		return
	}

	seen := map[string]bool{}
	for i := 0; i < len(v.node.Content); i += 2 {
		key := v.node.Content[i]
		if seen[key.Value] {
			_ = v.child("."+key.Value, key).Failf("written twice: expected once")
		}
		seen[key.Value] = true
	}
}
