package tests

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// The list of the released interface is not a golden file: -update leaves it alone,
// so that a flag, key or column cannot be dropped by refreshing.
func TestTheReleasedInterfaceStays(t *testing.T) {
	t.Parallel()
	now := slices.Concat(flagsNow(t), keysNow(), columnsNow(t))

	var lost []string
	for _, item := range strings.Split(strings.TrimSpace(testkit.Read(t, release("interface.txt"))), "\n") {
		if !slices.Contains(now, item) {
			lost = append(lost, item)
		}
	}
	assert.Empty(t, lost, "these are released, and must keep working")
}

// flagsNow lists each command's flags, as its help shows them.
func flagsNow(t *testing.T) (list []string) {
	for _, h := range helpsOf(t, installedPrograms...) {
		for _, f := range h.flags() {
			item := "flag " + h.command + " " + f.names
			if f.value != "" {
				item += " VALUE"
			}
			list = append(list, item)
		}
	}
	return list
}

// keysNow lists the keys of each JSON document. apidiff does not see them, since they are in struct tags.
func keysNow() (list []string) {
	for name, document := range map[string]any{
		"record":        schema.Record{},
		"capture.json":  schema.Capture{},
		"manifest.json": schema.Manifest{},
		"window":        schema.Window{},
		"summary.json":  schema.Summary{},
		"power":         schema.PowerReport{},
		"compare":       schema.Comparison{},
	} {
		list = append(list, keysOf("key "+name+" ", reflect.TypeOf(document))...)
	}
	return list
}

func keysOf(path string, of reflect.Type) (list []string) {
	switch of.Kind() {
	case reflect.Pointer, reflect.Slice:
		return keysOf(path, of.Elem())
	case reflect.Struct:
	default:
		return []string{path + " " + of.Kind().String()}
	}

	for field := range of.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous {
			list = append(list, keysOf(path, field.Type)...)
		} else if key != "-" {
			list = append(list, keysOf(path+"."+key, field.Type)...)
		}
	}
	return list
}

func columnsNow(t *testing.T) (list []string) {
	out := t.TempDir()
	process(t, release("logs", "healthy"), "--out", out)
	for _, path := range testkit.Glob(t, out, "*.parquet") {
		for _, column := range columns(t, path) {
			list = append(list, "column "+filepath.Base(path)+" "+column)
		}
	}
	return list
}
