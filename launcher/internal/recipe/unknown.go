package recipe

import (
	"slices"
	"strings"

	"srtscope/internal/engine"
	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/yamldoc"
)

const (
	unknownRemedy = "check the plan with srt-capture targets --probe, or add --tachometer"
	maxUnknowns   = 10 // that are named
)

// knownKeys lists the keys of a section that are read, or are known to move nothing.
type knownKeys struct {
	both, schema1, schema2 string

	// aboutPlacement means that any other key may move a process. Elsewhere only one with a telling word may.
	aboutPlacement bool
}

// tellingWords are parts of a key's name, between _ or -.
var tellingWords = strings.Fields(`
	node nodes host hosts gpu gpus device devices port ports worker workers replica replicas frontends role roles
	engine engines backend placement topology dedicated colocate colocation spread pool pools launch failover extends`)

var (
	topKeys  = knownKeys{both: "host_setup", schema1: "backend", schema2: "roles engine"}
	roleKeys = knownKeys{
		both: "nodes workers gpus gpu_indices engine args extra_args " +
			"env container kv_events sidecar critical restart srun_options numa_cpu_bind numa_memory_bind",
		aboutPlacement: true,
	}
	engineKeys = knownKeys{
		both: "dp_launch_mode allow_prefill_decode_colocation allow_prefill_decode_colocation_across_nodes " +
			"gpu_type engine_type num_workers num_gpu_blocks_override sequential_node_start set_visible_devices set_cuda_visible_devices",
	}
	servicePlacementKeys = knownKeys{both: "node pool per", aboutPlacement: true}
)

// sections are those with a fixed path.
var sections = []struct {
	path string
	knownKeys
}{
	{"resources", knownKeys{
		both: "gpu_type gpus_per_node spread_workers het_jobs",
		schema1: "prefill_nodes prefill_workers gpus_per_prefill prefill_critical " +
			"decode_nodes decode_workers gpus_per_decode decode_critical agg_nodes agg_workers gpus_per_agg agg_critical",
		aboutPlacement: true,
	}},
	{"roles", knownKeys{both: "prefill decode agg", aboutPlacement: true}},
	{"frontend", knownKeys{
		both:    "enable_multiple_frontends num_additional_frontends worker_selection",
		schema1: "orchestrator_placement dedicated_node",
		schema2: "placement",
	}},
	{"frontend.placement", knownKeys{both: "node", aboutPlacement: true}},
	{"benchmark", knownKeys{both: "colocate_with_frontend client_placement", schema1: "client_dedicated_node", schema2: "placement"}},
	{"benchmark.placement", knownKeys{both: "node", aboutPlacement: true}},
	{"infra", knownKeys{schema1: "etcd_nats_dedicated_node"}},
}

// knownEngines are those whose processes and ports we can place.
var knownEngines = []string{engine.VLLM, engine.SGLang, engine.TRTLLM, "mocker"}

// noteUnknowns makes the plan unverified for each engine, service and key that we do not know, and that may move a process.
func (j *job) noteUnknowns(d *deploy.Deployment) {
	var causes []string
	add := func(at yamldoc.Value, format string, args ...any) {
		cause := at.Errorf(format, args...).Error()
		if len(causes) < maxUnknowns && !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}

	for _, r := range j.roles {
		if !slices.Contains(knownEngines, r.engine.name) {
			add(r.engine.nameKey, "the engine %.40q is not known, and its processes may be elsewhere", r.engine.name)
		}
	}
	for _, placement := range j.doubtfulServices {
		add(placement, "only %s are known to have a dedicated node, and none is set apart for this service",
			strings.Join(infraServices, ", "))
	}
	for _, key := range j.unknownKeys() {
		add(key, "this key is not known in schema %s, and may move a process", j.schema)
	}

	for _, cause := range causes {
		d.Unverify("%s; %s", cause, unknownRemedy)
	}
}

func (j *job) unknownKeys() []yamldoc.Value {
	unknown := topKeys.others(j.root, j.schema)
	for _, section := range sections {
		unknown = append(unknown, section.others(j.root.Get(section.path), j.schema)...)
	}
	for _, r := range j.roles {
		unknown = append(unknown, engineKeys.others(r.engine.keys, j.schema)...)
	}
	if j.schema == "2" {
		for _, name := range deploy.WorkerRoles { // a role may lack workers because that key is misspelt
			unknown = append(unknown, roleKeys.others(j.root.Get("roles."+name), j.schema)...)
		}
	}
	for _, service := range j.root.Get("services").List() {
		unknown = append(unknown, servicePlacementKeys.others(service.Get("placement"), j.schema)...)
	}
	return unknown
}

// others returns the unknown keys of a section that may move a process. One that is false may turn off what is on by default.
func (k knownKeys) others(section yamldoc.Value, schema string) (unknown []yamldoc.Value) {
	known := strings.Fields(k.both + " " + k.schema1)
	if schema == "2" {
		known = strings.Fields(k.both + " " + k.schema2)
	}
	isTelling := func(word string) bool { return slices.Contains(tellingWords, word) }

	for _, field := range section.FieldsOtherThan(known...) {
		words := strings.FieldsFunc(field.Name, func(r rune) bool { return r == '_' || r == '-' })
		if (k.aboutPlacement || slices.ContainsFunc(words, isTelling)) && !field.IsEmpty() {
			unknown = append(unknown, field.Value)
		}
	}
	return unknown
}
