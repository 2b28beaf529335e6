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
	// Role and Worker are null for the deployment.
	Role   *string `parquet:"role,dict"`
	Worker *string `parquet:"worker,dict"`

	Figure string `parquet:"figure,dict"`
	// Value is null only where no more than Low is known: a quantile in the last bucket.
	Value *float64 `parquet:"value"`
	Low   *float64 `parquet:"low"`
	High  *float64 `parquet:"high"`
	Unit  string   `parquet:"unit,dict"`

	Grade   string   `parquet:"grade,dict"`
	Reasons []string `parquet:"reasons,list"` // why it is not measured
}
