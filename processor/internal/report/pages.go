package report

import (
	"embed"
	"html/template"
	"regexp"
	"sync"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
)

//go:embed assets/*.html assets/*.css assets/script/*.js
//go:embed assets/vendor/uPlot.iife.min.js assets/vendor/uPlot.min.css assets/vendor/uPlot.LICENSE
var assets embed.FS

func asset(name string) (string, error) {
	data, err := assets.ReadFile("assets/" + name)
	return string(data), err
}

var functions = template.FuncMap{
	"number":       func(v float64) string { return cli.Number(&v) },
	"howMany":      reason.HowMany[int64],
	"text":         asset,
	"withCommands": withCommands,

	"style": func(name string) (template.CSS, error) {
		text, err := asset(name)
		return template.CSS(text), err
	},
	"script": func(name string) (template.JS, error) {
		text, err := asset(name)
		return template.JS(text), err
	},
	"runScript":      sync.OnceValues(func() (template.JS, error) { return joinModules("run.js") }),
	"campaignScript": sync.OnceValues(func() (template.JS, error) { return joinModules("campaign.js") }),
}

// quotedCommand matches one that a remedy gives. Any other backquote is a user's, and stays.
var quotedCommand = regexp.MustCompile("`((?:srt-capture|srt-process|srt-dcgm|vllm) [^`]*)`")

func withCommands(sentence string) template.HTML {
	return template.HTML(quotedCommand.ReplaceAllString(template.HTMLEscapeString(sentence), "<code>$1</code>"))
}

var pages = template.Must(template.New("").Funcs(functions).ParseFS(assets, "assets/*.html"))
