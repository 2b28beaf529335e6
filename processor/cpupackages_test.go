package processor

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	cpuHeaderV1 = "schema_version,timestamp_unix,hostname,source,sensor,socket_id,power_w,total_power_w"
	cpuHeaderV2 = "schema_version,timestamp_unix,hostname,source,sensor,socket_id,power_w,cpu_rail_w,soc_w,dram_w,total_power_w"
	cpuHeaderV3 = "schema_version,timestamp_unix,hostname,source,sensor,socket_id,power_w,cpu_rail_w,soc_w,dram_w,module_w,total_power_w"
)

// cpuSamples returns a simulated samples.csv of 40 s. In its rows, TIME is the time, and WATTS is 100.5 on average.
func cpuSamples(header string, rows ...string) string {
	text := header + "\n"
	for second := range 41 {
		values := strings.NewReplacer("TIME", fmt.Sprint(epoch+second, ".0"), "WATTS", fmt.Sprint(wobbling(100.5)(second)))
		text += values.Replace(strings.Join(rows, "\n")) + "\n"
	}
	return text
}

// twoSockets gives 2 * 100.5 W * 20 s = 4020 J.
func twoSockets(host string) string {
	return cpuSamples(cpuHeaderV3,
		"3,TIME,"+host+",acpi,CPU0:cpuSidePowerUsageW,0,WATTS,53,6,,900,201",
		"3,TIME,"+host+",acpi,CPU1:cpuSidePowerUsageW,1,WATTS,53,6,,900,201")
}

func asUTF16(text string) string {
	saved := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		saved = append(saved, byte(unit), byte(unit>>8))
	}
	return string(saved)
}

func TestFormsOfTheCPUPackage(t *testing.T) {
	plain := twoSockets("n")
	for name, text := range map[string]string{
		"version 3": plain,
		"version 2": cpuSamples(cpuHeaderV2,
			"2,TIME,n,acpi,CPU0:cpuSidePowerUsageW,0,WATTS,53,6,,201", "2,TIME,n,acpi,a name yet to come,1,WATTS,53,6,,201"),
		"version 1": cpuSamples(cpuHeaderV1,
			"1,TIME,n,acpi,CPU Power Socket 0,0,53,201", "1,TIME,n,acpi,Grace Power Socket 0,0,WATTS,201", "1,TIME,n,acpi,SysIO Power Socket 0,0,6,201",
			"1,TIME,n,acpi,CPU1:cpuSidePowerUsageW,1,WATTS,201", "1,TIME,n,acpi,CPU1:cpuRailPowerUsageW,1,53,201", "1,TIME,n,acpi,NVSwitch,1,80,201"),
		"the collector on each node": cpuSamples("schema_version,timestamp_unix,timestamp_local,hostname,source,sensor,socket_id,power_w,total_power_w,cpu_util_total",
			"4,TIME,2027-01-15T08:00:00,n,acpi,CPU0:cpuSidePowerUsageW,0,WATTS,201,", "4,TIME,2027-01-15T08:00:00,n,acpi,CPU1:cpuSidePowerUsageW,1,WATTS,201,"),

		"a byte order mark and CRLF": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                         strings.ReplaceAll(plain, "\n", "\r"),
		"UTF-16":                     asUTF16(plain),
		"a torn last row":            plain + "3,1800000041.0,n,acpi,CPU0:cpuSidePowerUsageW,0,1",
		"a title and empty rows":     "CPU power\n\n" + plain + ",,,,,,,,,,,\n",
		"semicolons":                 strings.NewReplacer(",", ";", ".", ",").Replace(plain),
		"quotes":                     strings.ReplaceAll(plain, ",n,", `,"n",`),
		"written twice":              plain + plain,
	} {
		t.Run(name, func(t *testing.T) {
			p := hostRun{more: files{"cpu_power/samples.csv": text}}.process(t)
			assert.Equal(t, "4020 measured", p.graded("cpu_energy_j"))
			assert.Empty(t, p.Warnings)
		})
	}
}

func TestCPUPackagesThatGiveLess(t *testing.T) {
	for name, c := range map[string]struct{ text, want, warning string }{
		"DCGM": {cpuSamples(cpuHeaderV2, "2,TIME,n,dcgm,CPU0:cpuPowerUsageW,0,WATTS,,,,100"), "-", "n in power/cpu/samples.csv gives no CPU's whole power"},
		"a damaged row": {
			strings.Replace(twoSockets("n"), "1800000003.0", "18#", 1), "4020 measured", "1 row of power/cpu/samples.csv is no reading, on line 8",
		},
		"no header":     {"a,b\n1,2\n", "-", "it has no header with timestamp_unix"},
		"no rows":       {cpuHeaderV3 + "\n", "-", "has no reading"},
		"one long line": {strings.Repeat("x", 1<<20), "-", "line 1 is over 65536 bytes"},
		"another hour":  {strings.ReplaceAll(twoSockets("n"), ",18000000", ",18000036"), "-", "comes 3589.5 s after the window starts"},
	} {
		t.Run(name, func(t *testing.T) {
			p := hostRun{gpuWatts: 400, more: files{"power/cpu/samples.csv": c.text}}.process(t)
			assert.Equal(t, c.want, p.graded("cpu_energy_j"))
			assert.Contains(t, p.warnings(), c.warning)
			assert.True(t, p.Power.PublicationValid)
		})
	}
}

func TestPlacesOfTheCPUPackage(t *testing.T) {
	for _, path := range []string{"power/cpu/samples.csv", "power.2/cpu/samples.csv", "cpu_power/samples.csv", "cpu_power/nodes/n.csv"} {
		dir := hostRun{gpuWatts: 400, more: files{path: twoSockets("n")}}.write(t)
		p := process(t, dir)
		assert.Equal(t, "24.04 measured", p.graded("gpu_and_cpu_joules_per_output_token"), path)
		assert.Empty(t, p.Warnings, path)
		assert.True(t, p.Power.PublicationValid, path)
		require.ErrorContains(t, Input{Dir: dir}.CheckOutput(filepath.Join(dir, path)), "belongs to the input")
	}

	// Both collectors and a target have seen one node.
	run := hostRun{hosts: hostTargets{{"n:9405", both(graceOf(0, "total", 100.5), graceOf(1, "total", 100.5))}}, gpuWatts: 400}
	run.more = files{"power/cpu/samples.csv": twoSockets("n"), "cpu_power/samples.csv": twoSockets("N.site")}
	assert.Equal(t, "4020 measured", run.process(t).graded("cpu_energy_j"))

	// An earlier attempt ran an hour before, on another node.
	run.more["power.2/cpu/samples.csv"] = strings.ReplaceAll(twoSockets("old"), ",18000000", ",17999964")
	run.more["power.2/manifest.json"] = `{"schema_version":1,"started_at_unix":1799996400,"stopped_at_unix":1799996440}`
	assert.Equal(t, "4020 measured", run.process(t).graded("cpu_energy_j"))

	p := hostRun{more: files{"cpu_power/samples.csv": twoSockets("n"), "cpu_power/manifest.json": `{"expected_nodes":["n","m"]}`}}.process(t)
	assert.Equal(t, "4020 invalid host_readings_missing", p.graded("cpu_energy_j"))
	assert.Contains(t, p.warnings(), "leaves out m")
}
