package figure

import (
	"slices"

	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// grade says how far a figure can be trusted, and why no further.
type grade struct {
	name    string
	reasons []string
}

var measured = &grade{name: schema.GradeMeasured}

// Grade grades the figures by the verdicts on their window. energyReasons are the codes behind its energy_grade.
func (s Set) Grade(w *schema.WindowRow, energyReasons []string) {
	grades := map[Source]*grade{
		Client:  gradeClient(w),
		Servers: gradeServers(w),
		Power:   gradePower(w, energyReasons),
		Capture: measured,
		Hosts:   gradeHosts(w),
	}
	grades[PowerAndHosts] = worseOf(grades[Power], grades[Hosts])
	grades[ClientAndServers] = worseOf(grades[Client], grades[Servers])
	grades[ClientElseServers] = grades[Servers]
	if maybe.Known(s.Value("client_output_tokens_per_s")) {
		grades[ClientElseServers] = grades[Client]
	}

	spoilt := &grade{schema.GradeInvalid, reason.Spoiling(w.Reasons)}
	for i := range s {
		s[i].grade = grades[s[i].Figure.Source].limitedBy(s[i].limits)
		if !w.Valid {
			s[i].grade = spoilt
		}
		if s[i].doubt != nil {
			s[i].grade = s[i].grade.loweredBy(s[i].doubt)
		}
	}
}

func (g *grade) loweredBy(why *reason.Reason) *grade {
	switch {
	case why.OneFigure == reason.Invalidates:
		return &grade{schema.GradeInvalid, append(slices.Clone(g.reasons), why.Code)}
	case g == measured:
		return &grade{schema.GradeEstimated, []string{why.Code}}
	case g.name == schema.GradeEstimated:
		return &grade{g.name, append(slices.Clone(g.reasons), why.Code)}
	}
	return g
}

// GradeOf returns a figure's grade and its reasons, or "" if the figure is unknown.
func (s Set) GradeOf(name string) (grade string, reasons []string) {
	entry := s.entry(name)
	if !entry.known() {
		return "", nil
	}
	return entry.grade.name, entry.grade.reasons
}

// IsInvalid reports whether a figure is known, and has that grade.
func (s Set) IsInvalid(name string) bool {
	grade, _ := s.GradeOf(name)
	return grade == schema.GradeInvalid
}

func gradeClient(w *schema.WindowRow) *grade {
	if reasons := reason.With(reason.Invalidates, reason.Client, w.Warnings); len(reasons) > 0 {
		return &grade{schema.GradeInvalid, reasons}
	}
	return measured
}

func gradeServers(w *schema.WindowRow) *grade {
	if !w.MetricsValid {
		return &grade{schema.GradeInvalid, w.MetricsReasons}
	}
	return measured
}

func gradePower(w *schema.WindowRow, reasons []string) *grade {
	if w.EnergyGrade == nil || *w.EnergyGrade == schema.GradeMeasured {
		return measured
	}
	return &grade{*w.EnergyGrade, reasons}
}

// EnergyGrade returns the grade that some codes leave to a window's energy, and those of them that limit it.
func EnergyGrade(codes []string) (grade string, reasons []string) {
	invalidating := slices.Concat(reason.Spoiling(codes), reason.With(reason.Invalidates, reason.Energy, codes))
	if len(invalidating) > 0 {
		return schema.GradeInvalid, invalidating
	}
	if estimating := reason.With(reason.Estimates, reason.Energy, codes); len(estimating) > 0 {
		return schema.GradeEstimated, estimating
	}
	return schema.GradeMeasured, nil
}

// gradeHosts is the grade before each figure's own limits.
// Other work inside the window's bounds spoils any energy, and not only the GPUs'.
func gradeHosts(w *schema.WindowRow) *grade {
	if reasons := reason.With(reason.Invalidates, reason.Energy, w.MetricsReasons); len(reasons) > 0 {
		return &grade{schema.GradeInvalid, reasons}
	}
	return measured
}

// limitedBy returns the grade that is left after the limits of CPU or node energy.
func (g *grade) limitedBy(codes []string) *grade {
	for _, code := range codes {
		limit := &grade{schema.GradeEstimated, []string{code}}
		if reason.Of(code).ForHosts() == reason.Invalidates {
			limit.name = schema.GradeInvalid
		}
		g = worseOf(g, limit)
	}
	return g
}

var gradesFromBest = []string{schema.GradeMeasured, schema.GradeEstimated, schema.GradeInvalid}

// worseOf has the reasons of both, if they are as bad.
func worseOf(a, b *grade) *grade {
	switch order := slices.Index(gradesFromBest, a.name) - slices.Index(gradesFromBest, b.name); {
	case order > 0 || b == measured:
		return a
	case order < 0:
		return b
	}
	return &grade{a.name, distinct.Append(slices.Clone(a.reasons), b.reasons...)}
}
