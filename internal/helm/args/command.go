package args

import (
	"path/filepath"
	"slices"
	"strings"
)

// Command returns helm's command, such as "upgrade".
func (l Line) Command() string { return l.Positional(0) }

// As returns another command with the positional arguments of l, and no flags.
func (l Line) As(command string) Line {
	positionals := l.Positionals()
	positionals[0] = command
	return New(positionals...)
}

// Chart returns the chart that install, upgrade or template names.
func (l Line) Chart() string { return l.Positional(len(l.Positionals()) - 1) }

// WithChart returns l with another chart.
func (l Line) WithChart(chart string) Line {
	positionals := l.Positionals()
	positionals[len(positionals)-1] = chart
	return New(positionals...).Plus(l.Flags())
}

// ReleaseName returns the release that install, upgrade or template names.
// It is empty if Helm will make one up.
func (l Line) ReleaseName() string {
	nameTemplate := l.Value("name-template")
	switch {
	case l.Positional(2) != "":
		return l.Positional(1)
	case strings.Contains(nameTemplate, "{{"):
		return ""
	case nameTemplate != "":
		return nameTemplate
	case l.Command() == "template":
		return "release-name"
	}
	return ""
}

// Renders reports whether the command renders a chart.
func (l Line) Renders() bool {
	takesChart := slices.Contains([]string{"install", "upgrade", "template"}, l.Command())
	return takesChart && l.Positional(1) != "" && !l.IsOn("help")
}

// IsPlugin reports whether the command is none of Helm's own.
func (l Line) IsPlugin() bool {
	return l.Command() != "" && !slices.Contains(helmCommands, l.Command())
}

// IsDryRun reports whether the command must leave the cluster as it is.
func (l Line) IsDryRun() bool { return l.IsOn("dry-run") && l.Value("dry-run") != "none" }

// IsOffline reports whether the command is a dry run that does not even read the cluster.
func (l Line) IsOffline() bool { return l.IsDryRun() && l.Value("dry-run") != "server" }

// IsChartifyPass reports whether l is helmfile's first pass over a chart that
// it patches. The chart made from that pass is stamped, so this one is not.
func (l Line) IsChartifyPass() bool {
	return filepath.Base(l.Value("output-dir")) == "helmx.1.rendered"
}
