package client

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// option says where a result holds one option. Only listed options are read, since a result
// may also hold keys and prompts. A window's load and length are not listed: they differ within a sweep.
type option struct {
	name string
	// path has the keys that lead to it, with dots between them. It passes through every item of an array.
	path string
}

// underOwnNames lists options whose names are their keys. prefix is the path to their object, with its dot.
func underOwnNames(prefix string, names ...string) (table []option) {
	for _, name := range names {
		table = append(table, option{name, prefix + name})
	}
	return table
}

// options holds values by the option's name.
type options map[string]string

// take adds the options of a table that o has. Of several rows with one name, the first that has a value wins.
func (found options) take(o object, table []option) {
	for _, row := range table {
		values := valuesAt(o, strings.Split(row.path, "."))
		if len(values) > 0 && found[row.name] == "" {
			found[row.name] = screenValue(strings.Join(values, ","))
		}
	}
}

// maxUnlisted bounds the options whose names the user chose.
const maxUnlisted = 64

var plainName = lazyPattern(`^[A-Za-z][\w.-]{0,63}$`)

// takeUnlisted adds the keys of o that wanted accepts, by their names with underscores. Nobody has listed them, so each is screened.
func (found options) takeUnlisted(o object, wanted func(key string) bool) {
	count := 0
	for _, key := range slices.Sorted(maps.Keys(o)) {
		name := strings.ReplaceAll(key, "-", "_")
		if !wanted(key) || !plainName().MatchString(name) || found[name] != "" {
			continue
		}
		values := valuesAt(o[key], nil)
		if len(values) == 0 || (NamesInstance(name) && !namesKind(name, values[0])) {
			continue
		}

		count++
		if count <= maxUnlisted {
			found[name] = Screen(name, strings.Join(values, ","))
		}
	}

	if count > maxUnlisted {
		found["options_cut"] = strconv.Itoa(count - maxUnlisted)
	}
}

// valuesAt returns the numbers, flags and texts at the end of a path. An object there gives none.
func valuesAt(value any, path []string) (values []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			values = append(values, valuesAt(item, path)...)
		}
	case object:
		if len(path) > 0 {
			return valuesAt(value[path[0]], path[1:])
		}
	default:
		if text := optionText(value); text != "" && len(path) == 0 {
			return []string{text}
		}
	}
	return values
}

// maxOptionWords lets a name such as "H100 80GB HBM3" pass. A longer text may be a prompt.
const maxOptionWords = 3

// longName matches the start of a text that may have more words: the name of a GPU, or a path.
var longName = regexp.MustCompile(`^(NVIDIA |AMD Instinct |/\S+/)`)

// optionText returns "" for null.
func optionText(value any) string {
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case numeral:
		return strings.TrimSuffix(string(value), ".0") // Python writes 1.0 or 1, as the user typed it
	case string:
		if len(strings.Fields(value)) > maxOptionWords && !longName.MatchString(value) {
			return withheld
		}
		return value
	}
	return ""
}

// orNil keeps a Result equal to the one that is read back from its record.
func (found options) orNil() map[string]string {
	if len(found) == 0 {
		return nil
	}
	return found
}
