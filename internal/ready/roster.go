package ready

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/fetch"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// routerRoute is where routers list their workers.
const routerRoute = "/workers"

// routerTypes are the frontends that have routerRoute.
var routerTypes = []string{"sglang-router", "vllm-router", "smg"}

// generatingComponents are Dynamo's names for a decode or aggregate worker.
var generatingComponents = []string{"decode", "backend", "tensorrt_llm"}

// roster counts the workers that a frontend has, or should have. Dynamo and the routers answer /health with 200 before they have any.
type roster struct {
	prefill, generating int
	fromDynamo          bool
	// ofWorker means that it is of a router that was named as a worker. The other targets may then not be behind it.
	ofWorker bool
}

// askRoster returns nil if the frontend lists no workers. health is the body of its /health.
func (d *deployment) askRoster(ctx context.Context, s *server, health []byte) (*roster, error) {
	if r := dynamoRoster(health); r != nil {
		return r, nil
	}
	isRouter := slices.Contains(routerTypes, d.plan.FrontendType)
	if !isRouter && d.plan.FrontendType != "" {
		return nil, nil
	}

	body, err := s.endpoint.Route(ctx, routerRoute)
	if s.Role != schema.RoleFrontend { // it is most likely no router, so no failure counts
		r := routerRoster(body)
		if r != nil {
			r.ofWorker = true
		}
		return r, nil
	}

	status, refused := errors.AsType[fetch.StatusError](err)
	if !refused || (isRouter && status >= http.StatusInternalServerError) {
		return routerRoster(body), err
	}
	if fetch.WantsKey(err) {
		d.logger.Warn(fmt.Sprintf("the workers of %s cannot be counted, since %s gave %v", s.Worker, routerRoute, err))
	}
	return nil, nil
}

func dynamoRoster(body []byte) *roster {
	var health struct {
		Instances *[]struct {
			Component string `json:"component"`
			Endpoint  string `json:"endpoint"`
		} `json:"instances"`
	}
	if json.Unmarshal(body, &health) != nil || health.Instances == nil {
		return nil
	}

	r := &roster{fromDynamo: true}
	for _, instance := range *health.Instances {
		switch {
		case instance.Endpoint != "generate":
		case instance.Component == "prefill":
			r.prefill++
		case slices.Contains(generatingComponents, instance.Component):
			r.generating++
		}
	}
	return r
}

func routerRoster(body []byte) *roster {
	var list struct {
		Stats *struct {
			Prefill int `json:"prefill_count"`
			Decode  int `json:"decode_count"`
			Regular int `json:"regular_count"`
		} `json:"stats"`
		Workers []struct {
			Type    string `json:"worker_type"`
			Healthy *bool  `json:"is_healthy"`
		} `json:"workers"`
	}
	if json.Unmarshal(body, &list) != nil || list.Stats == nil {
		return nil
	}

	r := &roster{prefill: list.Stats.Prefill, generating: list.Stats.Decode + list.Stats.Regular}
	for _, worker := range list.Workers {
		switch {
		case worker.Healthy == nil || *worker.Healthy:
		case worker.Type == "prefill":
			r.prefill--
		default:
			r.generating--
		}
	}
	return r
}

// shortfall says which workers a frontend lacks, or returns "".
func (d *deployment) shortfall(ctx context.Context, frontend *server) string {
	has := frontend.roster
	// A router lists each process that takes requests. Dynamo does so only for vLLM, and else lists the leaders.
	want := d.expected(frontend, !has.fromDynamo || d.runsVLLM(ctx))
	if has.ofWorker {
		want = roster{generating: 1}
	}

	var lacks []string
	if has.prefill < want.prefill {
		lacks = append(lacks, fmt.Sprintf("%d of %s", has.prefill, reason.HowMany(want.prefill, "prefill worker")))
	}
	if has.generating < want.generating {
		lacks = append(lacks, fmt.Sprintf("%d of %s", has.generating, reason.HowMany(want.generating, "decode or aggregate worker")))
	}
	if len(lacks) == 0 {
		return ""
	}
	return fmt.Sprintf("%s has %s", frontend.Worker, strings.Join(lacks, " and "))
}

// expected is at least one worker that generates, since a plan may name only the frontend, and that in any role.
func (d *deployment) expected(frontend *server, perProcess bool) (want roster) {
	for _, t := range d.plan.Servers() {
		switch {
		case t.Role == schema.RoleFrontend || t.URL == frontend.URL || t.Unlisted || t.Follower:
		case t.Rank > 0 && !perProcess:
		case t.Role == schema.RolePrefill:
			want.prefill++
		default:
			want.generating++
		}
	}
	if d.plan.FrontendType == "smg" {
		want.addUnscraped(d.plan)
	}
	want.generating = max(want.generating, 1)
	return want
}

// addUnscraped counts the workers that have GPUs and no target, as those that speak only gRPC do.
func (r *roster) addUnscraped(plan schema.Plan) {
	counted := map[string]bool{}
	for _, t := range plan.Targets {
		counted[t.Worker] = true
	}
	for _, g := range plan.GPUs {
		switch {
		case counted[g.Worker]:
		case g.Role == schema.RolePrefill:
			r.prefill++
		default:
			r.generating++
		}
		counted[g.Worker] = true
	}
}

// runsVLLM matters only if there are data-parallel processes. A job file names no engine, so a
// worker's metrics must tell; until they do, vLLM's larger count is the safe one.
func (d *deployment) runsVLLM(ctx context.Context) bool {
	d.mu.Lock()
	defer d.mu.Unlock()

	i := slices.IndexFunc(d.workers, func(s *server) bool { return s.Rank > 0 && !s.Follower })
	if i < 0 {
		return false
	}
	ofSameWorker := func(s *server) bool { return s.Worker == d.workers[i].Worker }
	leader := d.workers[slices.IndexFunc(d.workers, ofSameWorker)]

	if leader.Engine == "" {
		if answer, err := leader.endpoint.Metrics(ctx); err == nil {
			if name := engine.SurveyBody(answer.Bytes()).Engine(); name != engine.DynamoWorker {
				leader.Engine = name
			}
			answer.Release()
		}
	}
	return leader.Engine == "" || leader.Engine == engine.VLLM
}
