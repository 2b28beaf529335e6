package engine

// PowerCap is among the names that ThrottledBy gives.
const PowerCap = "the power cap"

// clockReasons names every bit of ThrottleBits, as nvml.h defines them.
// Those that do not slow a GPU are idleness, and clocks that somebody chose.
var clockReasons = []struct {
	bits  uint64
	name  string
	slows bool
}{
	{0x1, "idleness", false},
	{0x2, "the application's clock setting", false},
	{0x4, PowerCap, true},
	{0x8, "a hardware slowdown", true},
	{0x10, "its sync boost group", false},
	{0x20 | 0x40, "heat", true},
	{0x80, "the power brake", true},
	{0x100, "the display's clock setting", false},
	{0x200, "the board limit", true},
	{0x400, "the reliability limit", true},
}

// ThrottledBy names what slowed a GPU down, by its ThrottleBits.
func ThrottledBy(bits uint64) (names []string) {
	for _, reason := range clockReasons {
		if reason.slows && bits&reason.bits != 0 {
			names = append(names, reason.name)
		}
	}
	return names
}
