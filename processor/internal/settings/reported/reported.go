// Package reported reads what was run from the clients' results and the servers' series.
package reported

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/settings"
	"srtscope/schema"
)

// The keys that no label may take.
const (
	modelKey       = "model"
	servedModelKey = "served_model"
	clientKey      = "client"
)

// modelLabels are the labels by which servers name their model.
var modelLabels = []string{"model_name", "model"}

// Roles may start a key. A record can name any other, and there is no bound on those.
var Roles = []string{schema.RoleFrontend, schema.RolePrefill, schema.RoleDecode, schema.RoleAgg, schema.RoleGPU}

// noSettings matches the info series whose labels follow the traffic, or list the devices of one machine.
var noSettings = regexp.MustCompile(`lora_requests_info$|^node_(network|disk|filesystem|nvme|infiniband|cpu)_`)

// maxModelSeries is how many of a target's series, other than buckets, are searched for its model.
// An engine has about 150, and unpacking the labels of millions would take seconds.
const maxModelSeries = 10_000

// OfRun returns the settings of a run, and a note if they had to be cut.
func OfRun(windows []*window.Window, series iter.Seq[capture.Series]) (values map[string]string, notes []string) {
	set := settings.NewSet()
	addResultSettings(set, windows)
	served := addSeries(set, series)
	addModel(set, windows, served)
	return set.Flatten()
}

// ByServers returns the settings that some series give.
func ByServers(series iter.Seq[capture.Series]) map[string]string {
	set := settings.NewSet()
	served := addSeries(set, series)
	for model := range served {
		set.Add(settings.Key{Name: servedModelKey, Source: settings.Run}, "", model.name)
	}

	values, _ := set.Flatten() // OfRun tells of a cut
	return values
}

// ByClient returns the settings that a window's result gives.
func ByClient(w *window.Window) map[string]string {
	values, _ := OfRun([]*window.Window{w}, slices.Values([]capture.Series{}))
	return values
}

func addResultSettings(set *settings.Set, windows []*window.Window) {
	for _, w := range windows {
		if w.Result == nil {
			continue
		}

		set.Add(settings.Key{Name: clientKey, Source: settings.Run}, "", w.Result.Client)
		for name, value := range w.Result.Options {
			set.Add(settings.Key{Name: clientKey + "." + name, Source: settings.Result}, "", value)
		}
		for name, value := range w.Result.ServerOptions {
			set.Add(settings.Key{Name: bareKey("server", name), Source: settings.Result}, "", value)
		}
	}
}

// addSeries returns the models that the series name. It goes through them once, since most may lie in a scratch file.
func addSeries(set *settings.Set, all iter.Seq[capture.Series]) map[servedModel]bool {
	models := newModelSearch()
	for series := range all {
		addInfoSettings(set, series)
		models.add(series)
	}
	return models.served()
}

func addInfoSettings(set *settings.Set, series capture.Series) {
	metric := series.Name()
	if !isInfo(metric) || series.Endpoint.Role == schema.RoleHost { // that tells of a machine, and not of what was run
		return
	}

	for _, label := range series.Labels() {
		key := infoKey(metric, label.Name)
		givesModel := key.Source == settings.Engine && slices.Contains(modelLabels, label.Name) // see addModel
		if !givesModel {
			set.Add(key, knownRole(series), label.Value)
		}
	}
}

// knownRole returns "" for a role that is not among Roles.
func knownRole(series capture.Series) string {
	if slices.Contains(Roles, series.Endpoint.Role) {
		return series.Endpoint.Role
	}
	return ""
}

func isInfo(metric string) bool {
	named := strings.HasSuffix(metric, "_info") || strings.HasSuffix(metric, ":info")
	return named && !noSettings.MatchString(metric)
}

func infoKey(metric, label string) settings.Key {
	if name, infers := inferringEngine(metric); infers {
		return settings.Key{Name: bareKey(name, label), Label: label, Source: settings.Engine}
	}

	qualifier := metric[:len(metric)-len("_info")]
	if qualifier == clientKey || slices.Contains(Roles, qualifier) {
		qualifier = metric // it would read as the client's option, or as a role's
	}
	return settings.Key{Name: qualifier + "." + label, Label: label, Source: settings.Other}
}

// bareKey qualifies a server's option only if its name is taken.
func bareKey(qualifier, name string) string {
	if name == modelKey || name == servedModelKey || name == clientKey {
		return qualifier + "." + name
	}
	return name
}

// addModel prefers the results' model. The servers' is kept beside it where they know it by another name.
func addModel(set *settings.Set, windows []*window.Window, served map[servedModel]bool) {
	asked := map[string]bool{}
	for _, w := range windows {
		if w.Result != nil && w.Result.Model != "" {
			asked[w.Result.Model] = true
			set.Add(settings.Key{Name: modelKey, Source: settings.Run}, "", w.Result.Model)
		}
	}

	servedNames := map[string]bool{}
	for model := range served {
		servedNames[model.name] = true
	}
	if maps.Equal(asked, servedNames) {
		return
	}

	key := settings.Key{Name: servedModelKey, Source: settings.Run}
	if len(asked) == 0 {
		key.Name = modelKey
	}
	for model := range served {
		set.Add(key, model.role, model.name)
		set.Add(key, "", model.name) // so that the bare key is there even if roles disagree
	}
}

type servedModel struct{ role, name string }

// namesServedModel is false for an exporter's series, whose model is that of some hardware.
func namesServedModel(series capture.Series) bool {
	role := knownRole(series)
	return role != "" && role != schema.RoleGPU
}

// modelSearch gathers the models that series name.
type modelSearch struct {
	ofEngines, ofOthers map[servedModel]bool
	searched            map[*capture.Endpoint]int
}

func newModelSearch() modelSearch {
	return modelSearch{ofEngines: map[servedModel]bool{}, ofOthers: map[servedModel]bool{}, searched: map[*capture.Endpoint]int{}}
}

func (s modelSearch) add(series capture.Series) {
	if s.searched[series.Endpoint] == maxModelSeries || !namesServedModel(series) {
		return
	}
	if strings.HasSuffix(series.Name(), "_bucket") {
		return
	}
	s.searched[series.Endpoint]++

	models := s.ofOthers
	if _, infers := inferringEngine(series.Name()); infers {
		models = s.ofEngines
	}
	for _, label := range series.Labels() {
		if slices.Contains(modelLabels, label.Name) && label.Value != "" {
			models[servedModel{series.Endpoint.Role, label.Value}] = true
		}
	}
}

// served prefers the engines' labels, since a router also counts requests for models that it does not have.
func (s modelSearch) served() map[servedModel]bool {
	if len(s.ofEngines) > 0 {
		return s.ofEngines
	}
	return s.ofOthers
}

// inferringEngine returns the engine of a metric, if that is one which runs the model.
func inferringEngine(metric string) (name string, found bool) {
	index, _ := engine.Split(metric)
	if index < 0 || !engine.All[index].Infers {
		return "", false
	}
	return engine.All[index].Name, true
}
