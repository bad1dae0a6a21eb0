// Package args reads and builds helm command lines.
package args

import (
	"slices"
	"strings"
)

// Arg is a flag with its value, or a positional argument.
type Arg struct {
	// Flag is the long name without dashes. It is empty for a positional argument.
	Flag  string
	Value string
	words []string // as typed
}

// Line is a helm command line, read as helm reads it. No method changes a Line.
type Line []Arg

const endOfFlags = "--"

func positional(word string) Arg { return Arg{Value: word, words: []string{word}} }

// newFlag writes the flag as one word, so that the value stays text.
func newFlag(flag, value string) Arg {
	return Arg{Flag: flag, Value: value, words: []string{"--" + flag + "=" + value}}
}

// New returns a command line with only positional arguments.
func New(words ...string) Line {
	var line Line
	for _, word := range words {
		if strings.HasPrefix(word, "-") && !line.Has(endOfFlags) {
			line = append(line, Arg{Flag: endOfFlags, words: []string{endOfFlags}})
		}
		line = append(line, positional(word))
	}
	return line
}

// Words returns the command line.
func (l Line) Words() []string {
	var words []string
	for _, arg := range l {
		words = append(words, arg.words...)
	}
	return words
}

// Positionals returns the command and its arguments.
func (l Line) Positionals() []string { return l.Values("") }

// Positional returns the positional argument at i, or "". The command is at 0.
func (l Line) Positional(i int) string {
	all := l.Positionals()
	if i < 0 || i >= len(all) {
		return ""
	}
	return all[i]
}

// Values returns each value that flag was given.
func (l Line) Values(flag string) []string {
	var values []string
	for _, arg := range l {
		if arg.Flag == flag {
			values = append(values, arg.Value)
		}
	}
	return values
}

// Value returns the last value of flag, or "".
func (l Line) Value(flag string) string {
	values := l.Values(flag)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Has reports whether one of flags is present.
func (l Line) Has(flags ...string) bool { return len(l.Only(flags...)) > 0 }

// IsOn reports whether a switch is present and not turned off.
func (l Line) IsOn(flag string) bool {
	isOff := slices.Contains([]string{"0", "f", "false"}, strings.ToLower(l.Value(flag)))
	return l.Has(flag) && !isOff
}

// Only returns just the given flags.
func (l Line) Only(flags ...string) Line {
	return slices.DeleteFunc(slices.Clone(l), func(arg Arg) bool { return !slices.Contains(flags, arg.Flag) })
}

// Without returns l without the given flags.
func (l Line) Without(flags ...string) Line {
	return slices.DeleteFunc(slices.Clone(l), func(arg Arg) bool { return slices.Contains(flags, arg.Flag) })
}

// Flags returns l without its positional arguments.
func (l Line) Flags() Line { return l.Without("", endOfFlags) }

// Global returns the flags that every helm command takes.
func (l Line) Global() Line { return l.Only(GlobalFlags...) }

// Plus returns l with more flags after its own.
func (l Line) Plus(flags Line) Line {
	end := slices.IndexFunc(l, func(arg Arg) bool { return arg.Flag == endOfFlags })
	if end < 0 {
		end = len(l)
	}
	return slices.Concat(l[:end], flags, l[end:])
}

// With returns l with one more flag.
func (l Line) With(flag, value string) Line { return l.Plus(Line{newFlag(flag, value)}) }

// WithOn returns l with one more switch, turned on.
func (l Line) WithOn(flag string) Line { return l.With(flag, "true") }

// AfterCommand moves those of flags that stand before the command to the end.
// There Helm passes them on to a plugin.
func (l Line) AfterCommand(flags ...string) Line {
	command := max(0, slices.IndexFunc(l, func(arg Arg) bool { return arg.Flag == "" }))
	before, rest := l[:command], l[command:]
	return slices.Concat(before.Without(flags...), rest).Plus(before.Only(flags...))
}
