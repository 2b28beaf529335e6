package schema

// Grades of a figure.
const (
	GradeMeasured  = "measured"
	GradeEstimated = "estimated"
	GradeInvalid   = "invalid"
)

// FigureRow is one known figure of a window. docs/reference/figures.md lists the figures.
type FigureRow struct {
	RunID string `parquet:"run_id,dict"`
	InWindow

	// The role of the worker that the figure is about, or null for the whole deployment.
	Role *string `parquet:"role,dict"`
	// That worker, or null for the whole deployment.
	Worker *string `parquet:"worker,dict"`

	// The figure's name, such as `joules_per_output_token`. It is the same whatever the grade.
	Figure string `parquet:"figure,dict"`
	// Its value. This is null only for a percentile in a histogram's last bucket, of which only `low` is known.
	Value *float64 `parquet:"value"`
	// The least that the true value can be, if the figure has bounds.
	Low *float64 `parquet:"low"`
	// The most that the true value can be, if that is known.
	High *float64 `parquet:"high"`
	// Its unit, such as `tokens/s`.
	Unit string `parquet:"unit,dict"`

	// How far to rely on it: `measured`, `estimated` or `invalid`.
	Grade string `parquet:"grade,dict"`
	// The codes that say why it is not `measured`.
	Reasons []string `parquet:"reasons,list"`
}
