package energy

import (
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// staleDoubtS is twice the time for which dcgm-exporter repeats a reading by default.
const staleDoubtS = 60

// idleWarnings names the GPUs that count and did not work.
func (u *fleetUse) idleWarnings() (warnings []schema.Detail) {
	var wrong, spare Fleet
	for _, gpu := range u.Fleet {
		a := u.of[gpu.Key()]
		looksIdle := a.readings == 0 && a.meanW <= min(idleShare*u.mostW, maxIdleW)
		isUnchosen := gpu.Logged != nil && gpu.Logged.Unchosen

		switch {
		case isUnchosen && !u.allIdle && (a.isIdle() || looksIdle):
			spare = append(spare, gpu)
		case a.isIdle() && u.shouldHaveWorked(gpu):
			wrong = append(wrong, gpu)
		}
	}

	if len(wrong) > 0 {
		warnings = append(warnings, u.warnOfWrong(wrong))
	}
	if len(spare) > 0 {
		warnings = append(warnings, u.warnOfSpare(spare))
	}
	return warnings
}

// warnOfWrong takes GPUs that cannot be those which made the tokens.
func (u *fleetUse) warnOfWrong(wrong Fleet) schema.Detail {
	why := reason.GPUIdle
	if wrong[0].Logged != nil {
		why = reason.LoggedGPUIdle
	}

	who := "the deployment"
	if worker := wrong[0].Worker(); worker != nil {
		who = *worker
	}
	return why.Detailf("%s while %s makes tokens, so the energy cannot be true", u.describeIdle(wrong), who)
}

// warnOfSpare takes GPUs that count only because a log has them.
func (u *fleetUse) warnOfSpare(spare Fleet) schema.Detail {
	var spareW, allW float64
	for _, gpu := range u.Fleet {
		allW += maybe.Or(u.of[gpu.Key()].meanW, 0)
	}
	for _, gpu := range spare {
		spareW += u.of[gpu.Key()].meanW
	}
	return reason.IdleGPUCounted.Detailf("%s; that is %.0f%% of the energy", u.describeIdle(spare), 100*spareW/allW)
}

func (u *fleetUse) describeIdle(gpus Fleet) string {
	var names []string
	for _, gpu := range gpus {
		names = append(names, gpu.String())
	}
	return describeGPUs(names, "idle", u.of[gpus[0].Key()])
}

// shouldHaveWorked tells an idle GPU that is the wrong one from one that had nothing to do.
func (u *fleetUse) shouldHaveWorked(gpu GPU) bool {
	a := u.of[gpu.Key()]
	switch {
	case !u.hadWork(gpu), u.standsForWholeCard(gpu):
		return false
	case a.isEmpty():
		return true
	case u.mayShowEarlierRest(gpu):
		return false
	case !maybe.Known(a.memoryMiB):
		return u.generates(gpu) || u.allIdle
	}
	// It holds a model. A data-parallel rank may get no request, and short prefills may fall between the readings.
	return u.allIdle || (u.generates(gpu) && u.wholeWorkerIsIdle(gpu))
}

// hadWork reports whether any of a GPU's workers, or else the deployment, must have made tokens.
func (u *fleetUse) hadWork(gpu GPU) bool {
	clientGotTokens := u.window.Result != nil && maybe.Of(u.window.Result.Completed) > 0
	if clientGotTokens && (len(gpu.Workers) == 0 || u.allIdle) {
		return true
	}

	return slices.ContainsFunc(gpu.Workers, func(worker string) bool {
		madeTokens := u.MadeTokens != nil && u.MadeTokens(u.window, worker)
		return madeTokens || (clientGotTokens && u.isOnlyOfItsRole(worker))
	})
}

// standsForWholeCard is true of an AMD GPU whose power is also that of the next die or partition, which may be the one that works.
func (u *fleetUse) standsForWholeCard(gpu GPU) bool {
	if u.cache() == nil {
		return false
	}
	next := Slot{gpu.Host, gpu.Index + 1}
	isPlanned := slices.ContainsFunc(u.plan.GPUs, func(g schema.GPU) bool { return Slot{g.Host, g.Index} == next })
	return isPlanned && NewFinder(u.Fleet).In(next).Device == nil
}

// generates is false of a prefill GPU that was used at some time, since its work comes in short bursts.
func (u *fleetUse) generates(gpu GPU) bool {
	return !slices.Equal(gpu.Roles, []string{schema.RolePrefill}) || !u.Exporters.WasUsed(gpu.Key())
}

// mayShowEarlierRest is for an exporter that repeats its readings, which may then be from before a short window.
func (u *fleetUse) mayShowEarlierRest(gpu GPU) bool {
	changed, _ := changes(readingsIn(gpu, u.window))
	isFresh := u.cache() == nil && staleMinSpellS*float64(changed+1) >= u.window.DurationS()
	return !isFresh && u.window.DurationS() < staleDoubtS && u.Exporters.WasUsed(gpu.Key())
}

func (u *fleetUse) isOnlyOfItsRole(worker string) bool {
	role := stats.RoleOfWorker(worker)
	return !slices.ContainsFunc(u.Fleet, func(gpu GPU) bool {
		return slices.Contains(gpu.Roles, role) && !slices.Contains(gpu.Workers, worker)
	})
}

func (u *fleetUse) wholeWorkerIsIdle(gpu GPU) bool {
	return !slices.ContainsFunc(u.Fleet, func(other GPU) bool {
		return slices.Equal(other.Workers, gpu.Workers) && !u.of[other.Key()].isIdle()
	})
}
