package args

import (
	"encoding/csv"
	"slices"
	"strings"
)

// WithValues returns l with one more values file, whose name may hold a comma.
func (l Line) WithValues(path string) Line { return l.With("values", csvLine(path)) }

// Files lists the files that --values and --set-file read.
func (l Line) Files() []string {
	var paths []string
	l.MapFiles(func(path string) string {
		paths = append(paths, path)
		return path
	})
	return paths
}

// MapFiles returns l with each file that --values or --set-file reads replaced
// by what replace returns for it.
func (l Line) MapFiles(replace func(path string) string) Line {
	l = slices.Clone(l)
	for i, arg := range l {
		value := arg.Value
		switch arg.Flag {
		case "values":
			value = mapValuesFiles(value, replace)
		case "set-file":
			value = mapSetFiles(value, replace)
		}
		if value != arg.Value {
			l[i] = newFlag(arg.Flag, value)
		}
	}
	return l
}

// mapValuesFiles edits a list such as a.yaml,"b,c.yaml".
func mapValuesFiles(list string, replace func(string) string) string {
	paths, _ := csv.NewReader(strings.NewReader(list)).Read() // Helm reports a broken list
	replaced := make([]string, len(paths))
	for i, path := range paths {
		replaced[i] = replace(path)
	}
	if slices.Equal(paths, replaced) {
		return list
	}
	return csvLine(replaced...)
}

// mapSetFiles edits a list such as key=a.txt,other=b.txt.
func mapSetFiles(list string, replace func(string) string) string {
	assignments := strings.Split(list, ",")
	for i, assignment := range assignments {
		pathStart := strings.IndexByte(assignment, '=') + 1
		assignments[i] = assignment[:pathStart] + replace(assignment[pathStart:])
	}
	return strings.Join(assignments, ",")
}

func csvLine(fields ...string) string {
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{fields}) // a strings.Builder cannot fail
	return strings.TrimSuffix(line.String(), "\n")
}
