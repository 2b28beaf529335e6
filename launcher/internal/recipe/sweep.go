package recipe

import (
	"reflect"
	"slices"

	"srtscope/launcher/internal/yamldoc"
)

// A walk visits at most maxPoints, and fewer if the file or the job is large. Its work is counted in bytes of recipe.
const (
	maxPoints   = 1024
	maxWork     = 64 << 20
	workPerNode = 1 << 10
)

const sweepRemedy = "give the config.yaml that srt-slurm wrote for this job, or add --tachometer"

// sweep is a recipe with the values of its placeholders. Without any, it has one point.
type sweep struct {
	root   yamldoc.Value
	values map[string][]yamldoc.Value // by parameter
	zipped bool                       // the nth values go together; otherwise every combination is a point
}

func readSweep(root yamldoc.Value) (*sweep, error) {
	s := &sweep{root: root, values: map[string][]yamldoc.Value{}}
	parameters := root.Get("sweep")
	if nested := parameters.Get("parameters"); len(nested.Fields()) > 0 {
		s.zipped = parameters.Get("mode").OneOf("zip", "zip", "grid") == "zip"
		parameters = nested
	}

	fields := parameters.Fields()
	for _, field := range fields {
		values := field.List()
		s.values[field.Name] = values
		switch {
		case len(values) == 0:
			field.Expected("a list of values, such as [1, 2, 4]")
		case s.zipped && len(values) != len(s.values[fields[0].Name]):
			field.Expected("as many values as each other parameter has, since the mode is zip")
		}
	}
	return s, root.Err()
}

// walk visits the points of a sweep. It varies only the parameters that were read at a point,
// so one that only the engine or the client sees adds no work.
type walk struct {
	*sweep
	choices []choice // in the order they were first read

	visited, limit int
	cutShort       bool // points were left when the limit was reached
}

// choice is the value that a parameter has at the present point.
type choice struct {
	parameter string
	index     int
	readAt    yamldoc.Value
}

func (s *sweep) walk(nodes int) *walk {
	workPerPoint := s.root.FileSize() + workPerNode*nodes
	return &walk{sweep: s, visited: 1, limit: min(maxPoints, max(1, maxWork/workPerPoint))}
}

// point returns the recipe of the present point.
func (w *walk) point() yamldoc.Value { return w.root.Filled(w.fill) }

func (w *walk) fill(parameter string, at yamldoc.Value) (yamldoc.Value, bool) {
	values, swept := w.values[parameter]
	switch {
	case !swept:
		return yamldoc.Value{}, false
	case len(values) == 1:
		return values[0], true
	}

	i := slices.IndexFunc(w.choices, func(c choice) bool { return c.parameter == parameter || w.zipped })
	if i < 0 {
		i = len(w.choices)
		w.choices = append(w.choices, choice{parameter: parameter, readAt: at})
	}
	return values[w.choices[i].index], true
}

// next goes on as an odometer does, once the present point has been read. It reports whether there is another.
func (w *walk) next() bool {
	for len(w.choices) > 0 {
		last := &w.choices[len(w.choices)-1]
		last.index++
		if last.index < len(w.values[last.parameter]) {
			w.visited++
			w.cutShort = w.visited > w.limit
			return !w.cutShort
		}
		w.choices = w.choices[:len(w.choices)-1]
	}
	return false
}

// changed returns the choice that next changed, which is the last that is not at its first value.
func (w *walk) changed() (last choice) {
	for _, c := range w.choices {
		if c.index > 0 {
			last = c
		}
	}
	return last
}

func (w *walk) differenceError() error {
	c := w.changed()
	return c.readAt.Errorf("the sweep over {%s} gives its jobs different plans, and the recipe does not say which job this is: %s",
		c.parameter, sweepRemedy)
}

func (w *walk) gpusError() error {
	c := w.changed()
	return c.readAt.Errorf("the sweep over {%s} gives its jobs different GPUs, so none are planned: add --gpus, %s",
		c.parameter, sweepRemedy)
}

func (w *walk) tooManyError() error {
	return w.root.Get("sweep").Errorf("more than %d of its points may move a process, which is too many to compare: %s",
		w.limit, sweepRemedy)
}

// agreed returns what read gives at every point, or the zero value if that is not known to be the same.
func agreed[T any](s *sweep, read func(root yamldoc.Value) T) (T, error) {
	var first, unknown T
	points := s.walk(0)
	for {
		root := points.point()
		value := read(root)
		if err := root.Err(); err != nil {
			return unknown, err
		}

		if points.visited == 1 {
			first = value
		}
		if !reflect.DeepEqual(first, value) {
			return unknown, nil
		}
		if !points.next() {
			break
		}
	}

	if points.cutShort {
		return unknown, nil
	}
	return first, nil
}
