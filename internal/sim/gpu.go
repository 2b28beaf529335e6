package sim

import (
	"math"
	"sync"
	"time"

	"srtscope/schema"
)

// The GPUs are roughly H100s.
const (
	idleW      = 100.0
	ratedW     = 700.0
	boostMHz   = 1980.0
	coolantC   = 30.0
	heatCPerW  = 0.065
	heatingLag = 2 * time.Second
	// powerLag is the mean delay of a real reading, which averages the second before it.
	powerLag = 500 * time.Millisecond

	// The ripple keeps the readings of a steady load from looking stale.
	rippleW       = 2.0
	ripplePeriodS = 7.0
)

// A GPU is at half its load with so many running requests. One prompt nearly fills it, and decoding needs a batch.
const (
	prefillHalfLoad = 0.25
	decodeHalfLoad  = 3.0
)

// The driver's reasons for a lower clock.
const (
	powerCapBit = 0x4
	thermalBit  = 0x40
)

// condition is how a GPU is set up and cooled.
type condition struct {
	coolantC float64
	// Under a load that needs more than ceilingW, it lowers its clock and reports throttleBit.
	ceilingW    float64
	throttleBit int
}

var (
	sound       = condition{coolantC: coolantC, ceilingW: ratedW, throttleBit: powerCapBit}
	capped      = condition{coolantC: coolantC, ceilingW: 350, throttleBit: powerCapBit}
	badlyCooled = condition{coolantC: 62, ceilingW: 420, throttleBit: thermalBit}
)

// gpu is a GPU whose readings follow the requests that its worker runs.
type gpu struct {
	condition
	index    int // on its host
	halfLoad float64
	started  time.Time

	mu             sync.Mutex
	running        int
	updated        time.Time
	powerW         lag // without the ripple
	utilizationPct lag
	temperatureC   lag
}

// reading is the state of a GPU at one moment.
type reading struct {
	powerW         float64
	energyJ        float64 // the integral of powerW since the deployment started
	utilizationPct float64
	temperatureC   float64
	clockMHz       float64
	throttleBits   int
}

func newGPU(index int, role string, c condition) *gpu {
	now := time.Now()
	g := &gpu{
		condition:      c,
		index:          index,
		halfLoad:       decodeHalfLoad,
		started:        now,
		updated:        now,
		powerW:         newLag(idleW, powerLag),
		utilizationPct: newLag(0, powerLag),
		temperatureC:   newLag(c.settledC(idleW), heatingLag),
	}
	if role == schema.RolePrefill {
		g.halfLoad = prefillHalfLoad
	}
	return g
}

// settledC returns the temperature after a long time at one power.
func (c condition) settledC(watts float64) float64 {
	return c.coolantC + heatCPerW*watts
}

// addRunning tells the GPU that its worker runs so many requests more, or fewer.
func (g *gpu) addRunning(requests int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.advance()

	g.running += requests
	g.utilizationPct.target = 100 * g.load()
	g.powerW.target = min(g.neededW(), g.ceilingW-rippleW) // the ripple, too, stays under the ceiling
	g.temperatureC.target = g.settledC(g.powerW.target)
}

func (g *gpu) read() reading {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.advance()

	ageS := g.updated.Sub(g.started).Seconds()
	r := reading{
		powerW:         g.powerW.value + rippleW*math.Sin(g.ripplePhase(ageS)),
		energyJ:        g.powerW.integral + g.rippleJ(ageS),
		utilizationPct: g.utilizationPct.value,
		temperatureC:   g.temperatureC.value,
		clockMHz:       boostMHz,
	}
	if g.neededW() > g.ceilingW {
		r.clockMHz = boostMHz * g.ceilingW / g.neededW()
		r.throttleBits = g.throttleBit
	}
	return r
}

func (g *gpu) advance() {
	now := time.Now()
	elapsed := now.Sub(g.updated)
	g.updated = now

	g.powerW.advance(elapsed)
	g.utilizationPct.advance(elapsed)
	g.temperatureC.advance(elapsed)
}

// load is 0 at rest, and nears 1 as the batch grows.
func (g *gpu) load() float64 {
	running := float64(g.running)
	return running / (running + g.halfLoad)
}

// neededW returns the power that the load takes at the full clock.
func (g *gpu) neededW() float64 {
	return idleW + (ratedW-idleW)*g.load()
}

func (g *gpu) ripplePhase(ageS float64) float64 {
	return 2*math.Pi*ageS/ripplePeriodS + float64(g.index)
}

// rippleJ returns the integral of the ripple since the start.
func (g *gpu) rippleJ(ageS float64) float64 {
	return rippleW * ripplePeriodS / (2 * math.Pi) * (math.Cos(g.ripplePhase(0)) - math.Cos(g.ripplePhase(ageS)))
}
