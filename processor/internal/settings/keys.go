package settings

import (
	"slices"
	"strings"
)

// NameTag is the tag that names a run.
const NameTag = "name"

// measuredAtStart are the settings that a server works out from free memory, and that so differ from one start to the next.
var measuredAtStart = []string{"num_gpu_blocks", "num_cpu_blocks"}

// IsMeasuredAtStart takes a key with or without a role before it.
func IsMeasuredAtStart(key string) bool {
	return slices.Contains(measuredAtStart, key[strings.LastIndex(key, ".")+1:])
}
