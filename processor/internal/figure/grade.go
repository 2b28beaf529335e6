package figure

import (
	"slices"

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

// Grade grades the figures by the verdicts on their window, and by what the reason table says of its codes.
func (s Set) Grade(w *schema.WindowRow) {
	grades := map[Source]*grade{
		Client:  gradeClient(w),
		Servers: gradeServers(w),
		Power:   gradePower(w),
		Capture: measured,
	}
	grades[ClientAndServers] = gradeOfBoth(grades[Client], grades[Servers])
	grades[ClientElseServers] = grades[Servers]
	if maybe.Known(s.Value("client_output_tokens_per_s")) {
		grades[ClientElseServers] = grades[Client]
	}

	for i := range s {
		s[i].grade = grades[s[i].Figure.Source]
	}
}

// GradeOf returns a figure's grade and its reasons, or "" if the figure is unknown.
func (s Set) GradeOf(name string) (grade string, reasons []string) {
	entry := s.entry(name)
	if !entry.known() {
		return "", nil
	}
	return entry.grade.name, entry.grade.reasons
}

// gradeClient looks among the reasons of power, where the faults of a result stand.
func gradeClient(w *schema.WindowRow) *grade {
	codes := slices.Concat(w.PowerReasons, w.Warnings)
	if reasons := reason.With(reason.Invalidates, reason.Client, codes); len(reasons) > 0 {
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

// gradeOfBoth takes grades that are measured or invalid.
func gradeOfBoth(a, b *grade) *grade {
	if a == measured && b == measured {
		return measured
	}
	return &grade{schema.GradeInvalid, slices.Concat(a.reasons, b.reasons)}
}

func gradePower(w *schema.WindowRow) *grade {
	if reasons := reason.With(reason.Invalidates, reason.Energy, w.Warnings); len(reasons) > 0 {
		return &grade{schema.GradeInvalid, reasons}
	}
	if !w.PowerValid { // then any figure that there is comes from an estimate
		return &grade{schema.GradeEstimated, w.PowerReasons}
	}
	return measured
}
