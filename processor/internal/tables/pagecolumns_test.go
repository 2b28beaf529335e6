package tables

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/processor/internal/figure"
)

// pageColumn is a column as the page of the tables shows it.
type pageColumn struct{ name, kind, meaning string }

// columnsOf takes the type of a row, and gives each column the comment on its field, if there is one.
func columnsOf(row reflect.Type, comments map[string]string) (columns []pageColumn) {
	for field := range row.Fields() {
		if field.Anonymous {
			columns = append(columns, columnsOf(field.Type, comments)...)
			continue
		}

		name, _, _ := strings.Cut(field.Tag.Get("parquet"), ",")
		columns = append(columns, pageColumn{name, kindOf(field.Type), comments[row.String()+"."+field.Name]})
	}
	return columns
}

func kindOf(field reflect.Type) string {
	switch field.Kind() {
	case reflect.Pointer:
		return kindOf(field.Elem()) + "?"
	case reflect.Slice:
		return "list of " + kindOf(field.Elem())
	case reflect.Map:
		return "map of " + kindOf(field.Key()) + " to " + kindOf(field.Elem())
	case reflect.Float64:
		return "double"
	}
	return field.Kind().String()
}

// fieldComments returns the comment above each field of the structs in some packages, by names such as "schema.RunRow.Name".
func fieldComments(t *testing.T, packages ...string) map[string]string {
	comments := map[string]string{}
	for _, dir := range packages {
		for _, source := range testkit.Glob(t, testkit.Root(dir), "*.go") {
			file, err := parser.ParseFile(token.NewFileSet(), source, nil, parser.ParseComments)
			require.NoError(t, err)

			for node := range ast.Preorder(file) {
				if spec, isType := node.(*ast.TypeSpec); isType {
					addFieldComments(comments, path.Base(dir), spec)
				}
			}
		}
	}
	return comments
}

func addFieldComments(comments map[string]string, packageName string, spec *ast.TypeSpec) {
	structure, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return
	}

	for _, field := range structure.Fields.List {
		for _, name := range field.Names {
			comments[packageName+"."+spec.Name.Name+"."+name.Name] = strings.Join(strings.Fields(field.Doc.Text()), " ")
		}
	}
}

// figureMeaning returns "" unless a column holds a figure of that scope, a bound of one, or an estimate of one.
func figureMeaning(column string, scope figure.Scope) string {
	isFigure := func(name string) bool { return figure.Find(name) != nil && figure.Find(name).Scope&scope != 0 }

	if isFigure(column) {
		meaning := figure.Find(column).Meaning
		return strings.ToUpper(meaning[:1]) + meaning[1:] + "."
	}
	if name, found := strings.CutPrefix(column, "estimated_"); found && isFigure(name) {
		return "An estimate of `" + name + "`."
	}
	if stem, found := strings.CutSuffix(column, "_low_s"); found && isFigure(stem+"_s") {
		return "The least that `" + stem + "_s` can be."
	}
	if stem, found := strings.CutSuffix(column, "_high_s"); found && isFigure(stem+"_s") {
		return "The most that `" + stem + "_s` can be."
	}
	return ""
}
