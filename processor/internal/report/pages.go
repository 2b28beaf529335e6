package report

import (
	"embed"
	"html/template"
	"strings"

	"srtscope/internal/cli"
)

//go:embed assets/*.html assets/*.css assets/script/*.js assets/vendor/uPlot.iife.min.js assets/vendor/uPlot.min.css assets/vendor/uPlot.LICENSE
var assets embed.FS

func asset(name string) (string, error) {
	data, err := assets.ReadFile("assets/" + name)
	return string(data), err
}

var functions = template.FuncMap{
	"number": func(v float64) string { return cli.Number(&v) },
	"text":   asset,
	// quoted cuts a sentence at its backquotes, so that every second piece is a command.
	"quoted": func(sentence string) []string { return strings.Split(sentence, "`") },
	"isOdd":  func(n int) bool { return n%2 == 1 },

	"style": func(name string) (template.CSS, error) {
		text, err := asset(name)
		return template.CSS(text), err
	},
	"script": func(name string) (template.JS, error) {
		text, err := asset(name)
		return template.JS(text), err
	},
	"modules": func(entry string) (template.JS, error) {
		text, err := joinModules(entry)
		return template.JS(text), err
	},
}

var pages = template.Must(template.New("").Funcs(functions).ParseFS(assets, "assets/*.html"))
