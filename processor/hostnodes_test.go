package processor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/schema"
)

func twoPorts(first, second func(int) string) hostTargets {
	return hostTargets{{"127.0.0.1:1", first}, {"127.0.0.1:2", second}}
}

// cpuPackageOf gives 4020 J for each host.
func cpuPackageOf(hosts ...string) files {
	var text strings.Builder
	for _, host := range hosts {
		text.WriteString(twoSockets(host))
	}
	return files{"cpu_power/samples.csv": text.String()}
}

func TestEachNodeCountsOnceAndNoneIsLeftOut(t *testing.T) {
	named := func(nodeName string, body func(int) string) func(int) string {
		return both(body, server(`node_uname_info{nodename="`+nodeName+`"} 1`))
	}
	down := func(int) string { return "" }
	labelled := func(label string, body func(int) string) func(int) string {
		return func(second int) string { return strings.Replace(body(second), "{", "{"+label+",", 1) }
	}
	a, b := cpuOf(100), cpuOf(50)
	grace := both(graceOf(0, "total", 100.5), graceOf(1, "total", 100.5))
	localGrace := hostTargets{{"127.0.0.1:9405", grace}}
	here := []string{"127.0.0.1"}

	for name, c := range map[string]struct {
		run        hostRun
		want, says string
	}{
		"two nodes":             {hostRun{hosts: hostTargets{{"a:1", a}, {"b:1", b}}, workers: []string{"a", "b"}}, "3000 measured", ""},
		"a frontend's node too": {hostRun{hosts: hostTargets{{"a:1", a}, {"b:1", b}}, workers: []string{"a"}}, "3000 measured", ""},
		"two ports of one node": {hostRun{hosts: hostTargets{{"a:1", a}, {"A.site:2", a}, {"a-ib0:3", a}}}, "2000 measured", ""},
		"two domains":           {hostRun{hosts: hostTargets{{"a.rack1:1", a}, {"a.rack2:1", b}}}, "3000 measured", ""},
		"the sidecar's node":    {hostRun{hosts: hostTargets{{"localhost:1", a}, {"head:2", a}}, workers: []string{"127.0.0.1"}}, "2000 measured", ""},
		"by what it calls itself": {
			hostRun{hosts: hostTargets{{"a:2", a}, {"10.0.0.1:1", named("a.site", a)}}, workers: []string{"a"}}, "2000 measured", "",
		},
		"tunnels": {hostRun{hosts: hostTargets{{"localhost:1", named("a", a)}, {"localhost:2", named("b", b)}}}, "3000 measured", ""},
		"by the workers' URLs": {
			hostRun{hosts: hostTargets{{"10.0.0.1:1", a}, {"b:1", b}, {"a:2", a}}, workers: []string{"10.0.0.1", "10.0.0.2"}, gpus: []string{"a", "b"}},
			"3000 measured", "",
		},
		"as many addresses as names": {
			hostRun{hosts: hostTargets{{"10.0.0.1:1", a}, {"10.0.0.2:1", b}}, workers: []string{"a", "b"}},
			"3000 measured", "takes the readings of 10.0.0.1, 10.0.0.2 for those of a, b",
		},
		"the better of two": {hostRun{hosts: hostTargets{{"a:1", silentFrom(20, 40, a)}, {"a:2", a}}}, "2000 measured", ""},

		"a node without a target": {
			hostRun{hosts: hostTargets{{"a:1", a}}, workers: []string{"a", "b"}}, "2000 invalid host_readings_missing", "of a alone, and leaves out b",
		},
		"a node of GPUs alone": {
			hostRun{hosts: hostTargets{{"a:1", a}}, workers: []string{"a"}, gpus: []string{"a", "b"}}, "2000 invalid host_readings_missing", "leaves out b",
		},
		"a target that is down": {hostRun{hosts: hostTargets{{"a:1", a}, {"b:1", down}}}, "2000 invalid host_readings_missing", "leaves out b"},
		"another node": {
			hostRun{hosts: hostTargets{{"b:1", b}}, workers: []string{"a"}}, "1000 invalid host_readings_missing", "of b alone, and leaves out a",
		},
		"an address that may be either": {
			hostRun{hosts: hostTargets{{"a:1", a}, {"10.0.0.1:1", a}}, workers: []string{"a", "b"}}, "2000 invalid host_readings_missing", "leaves out b",
		},
		"a worker by address, without a target": {hostRun{hosts: hostTargets{{"a:1", a}}, workers: []string{"a", "10.0.0.2"}}, "2000 invalid host_readings_missing", "leaves out 10.0.0.2"},
		"a worker elsewhere, without a target": {
			hostRun{hosts: hostTargets{{"localhost:1", a}}, workers: []string{"localhost", "10.0.0.2"}}, "2000 invalid host_readings_missing", "leaves out 10.0.0.2",
		},

		"workers here and elsewhere": {hostRun{hosts: hostTargets{{"localhost:1", a}, {"10.0.0.2:1", b}}, workers: []string{"localhost", "10.0.0.2"}}, "3000 measured", ""},
		"one node's workers by name and by address": {
			hostRun{hosts: hostTargets{{"10.0.0.1:1", named("a", a)}}, workers: []string{"a", "10.0.0.1"}}, "2000 measured", "",
		},
		"an address with other counters": {hostRun{hosts: hostTargets{{"a:1", a}, {"10.0.0.1:1", b}}, workers: []string{"a"}}, "3000 measured", ""},
		"an address with the same counters": {
			hostRun{hosts: hostTargets{{"a:1", a}, {"10.0.0.1:1", a}}, workers: []string{"a"}}, "2000 measured", "sets aside host-1 at 10.0.0.1:1 (the node of host-0 at a:1)",
		},
		"two workers with the same counters": {hostRun{hosts: hostTargets{{"a:1", a}, {"b:1", a}}, workers: []string{"a", "b"}}, "4000 measured", "the same counters as a"},
		"two ports":                          {hostRun{hosts: twoPorts(a, b), workers: here}, "3000 measured", "their readings cannot be of one"},
		"two ports of equal power":           {hostRun{hosts: twoPorts(a, zone("package", "intel-rapl:0", func(s int) float64 { return 100 * float64(s) }))}, "4000 measured", ""},
		"two ports of one tree":              {hostRun{hosts: twoPorts(a, func(s int) string { return a(s - s%2) }), workers: here}, "2000 measured", "sets aside host-1"},
		"two ports for two nodes":            {hostRun{hosts: twoPorts(a, b), workers: []string{"localhost", "localhost"}, gpus: []string{"a", "b"}}, "3000 measured", ""},
		"two ports of Grace":                 {hostRun{hosts: twoPorts(graceOf(0, "total", 100), graceOf(0, "total", 50))}, "3000 measured", ""},
		"nodes that call themselves the same": {
			hostRun{hosts: hostTargets{{"10.0.0.1:1", named("exporter", a)}, {"10.0.0.2:1", named("exporter", b)}}}, "3000 measured", "",
		},
		"instances behind one URL": {
			hostRun{hosts: hostTargets{{"p:1", both(labelled(`instance="a:9100"`, a), labelled(`instance="b:9100"`, b))}}, workers: []string{"a", "b"}}, "3000 measured", "",
		},
		"an instance that is missing": {
			hostRun{hosts: hostTargets{{"p:1", both(labelled(`instance="a:9100"`, a), labelled(`instance="c:9100"`, b))}}, workers: []string{"a", "b"}},
			"3000 invalid host_readings_missing", "leaves out b",
		},
		"another label behind one URL": {hostRun{hosts: hostTargets{{"p:1", both(labelled(`rack="1"`, a), labelled(`rack="2"`, b))}}}, "3000 measured", ""},

		"a package and a target, both local":    {hostRun{hosts: localGrace, workers: here, gpus: here, more: cpuPackageOf("127.0.0.1")}, "4020 measured", "sets aside"},
		"a package by name, and a local target": {hostRun{hosts: localGrace, workers: here, more: cpuPackageOf("a")}, "4020 measured", "sets aside"},
		"the same without workers":              {hostRun{hosts: localGrace, more: cpuPackageOf("a")}, "4020 measured", "sets aside"},
		"a package, and another interface": {
			hostRun{hosts: hostTargets{{"a-data:1", grace}}, workers: []string{"a-data"}, more: cpuPackageOf("a")}, "4020 measured", "sets aside",
		},
		"a package with the GPUs' hosts": {
			hostRun{workers: []string{"127.0.0.1", "127.0.0.2"}, gpus: []string{"127.0.0.1", "127.0.0.2"}, more: cpuPackageOf("127.0.0.1", "127.0.0.2")}, "8040 measured", "",
		},
		"a package with hosts of its own": {hostRun{workers: here, gpus: here, more: cpuPackageOf("a", "b")}, "8040 measured", "though the names differ"},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.run.process(t)
			assert.Equal(t, c.want, p.graded("cpu_energy_j"))
			assert.Contains(t, p.warnings()+strings.Join(p.Notes, "\n"), c.says)
		})
	}
}

func TestAGuessAtANodeIsAnEstimate(t *testing.T) {
	a := cpuOf(100)
	steady := func(watts float64) func(int) string {
		return wattsOf(`cpu_power_acpi_watts{socket="0",type="total"}`, func(s int) float64 { return watts + float64(s%2)/5 })
	}

	// Each has the value, and then the bounds.
	for name, c := range map[string]struct {
		run  hostRun
		want string
	}{
		"a remote target for a local worker": {hostRun{hosts: hostTargets{{"loadgen:1", a}}, workers: []string{"localhost"}}, "2000 0 -"},
		"a local target for a remote worker": {hostRun{hosts: hostTargets{{"localhost:1", a}}, workers: []string{"10.0.0.1"}}, "2000 0 -"},
		"the sidecar's node for an address":  {hostRun{workers: []string{"10.0.0.1", "10.0.0.2"}, more: cpuPackageOf("a", "head")}, "8040 3980 -"},
		"two names with the same counters":   {hostRun{hosts: hostTargets{{"a:1", a}, {"b:1", a}}}, "4000 1900 4200"},
		"RAPL and Grace on one host":         {hostRun{hosts: twoPorts(a, graceOf(0, "total", 50))}, "1000 980 3120"},
		"two ports of nearly equal watts":    {hostRun{hosts: twoPorts(steady(100), steady(100.5))}, "2002 2000 4018"},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.run.process(t)
			row := p.hostFigure("cpu_energy_j")
			assert.Equal(t, c.want, shown(row.Value, row.Low, row.High))
			assert.Equal(t, schema.GradeEstimated, row.Grade)
			assert.Contains(t, p.warnings(), "host_unmatched")
		})
	}
}

func TestBMCsOnPortsOfOneHost(t *testing.T) {
	run := hostRun{hosts: twoPorts(both(cpuOf(100), bmcOf(1000)), both(cpuOf(150), bmcOf(1200))), workers: []string{"127.0.0.1"}}
	assert.Equal(t, "44000 estimated node_power_averaged", run.process(t).graded("node_energy_j"))

	run.hosts[1].body = cpuOf(150)
	assert.Contains(t, run.process(t).warnings(), "the node energy may lack a node")

	run.hosts = twoPorts(bmcOf(1000), bmcOf(1000))
	assert.Equal(t, "20000 estimated node_power_averaged", run.process(t).graded("node_energy_j"))
}
