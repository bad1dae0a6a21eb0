package args

import (
	"slices"
	"strings"
)

// Parse reads words. extra names further flags, and whether each takes a value.
func Parse(words []string, extra map[string]bool) Line {
	p := parser{extra: extra}
	for len(words) > 0 {
		words = p.next(words[0], words[1:])
	}
	return p.line
}

type parser struct {
	line    Line
	command string
	extra   map[string]bool
}

// next reads word, and returns those of rest that it did not use.
func (p *parser) next(word string, rest []string) []string {
	switch {
	case word == endOfFlags:
		p.line = append(p.line, Arg{Flag: endOfFlags, words: []string{word}})
		for _, word := range rest {
			p.line = append(p.line, positional(word))
		}
		return nil
	case strings.HasPrefix(word, "--"):
		return p.longFlag(word, rest)
	case len(word) > 1 && word[0] == '-':
		return p.shortFlags(word[1:], rest)
	}
	p.line = append(p.line, positional(word))
	if p.command == "" {
		p.command = word
	}
	return rest
}

// longFlag reads --flag or --flag=value.
func (p *parser) longFlag(word string, rest []string) []string {
	flag, value, hasValue := strings.Cut(word[len("--"):], "=")
	if flag == "" {
		flag = word
	}
	arg := Arg{Flag: flag, Value: value, words: []string{word}}
	if hasValue {
		p.line = append(p.line, arg)
		return rest
	}
	return p.addWithNextWord(arg, rest)
}

// shortFlags reads the letters of a word such as -if or -nshop.
func (p *parser) shortFlags(letters string, rest []string) []string {
	flag, known := shortFlags[letters[0]]
	if !known {
		flag = "-" + letters[:1]
	}
	arg := Arg{Flag: flag, words: []string{"-" + letters}}
	tail := letters[1:]
	if tail == "" {
		return p.addWithNextWord(arg, rest)
	}
	tailIsValue := !known || p.takesValue(flag) || tail[0] == '=' || tail[0] == '-'
	if !tailIsValue {
		arg.words = []string{"-" + letters[:1]}
		p.line = append(p.line, arg)
		return p.shortFlags(tail, rest)
	}
	arg.Value = tail
	if tail != "=" { // to pflag, -n= has the value "="
		arg.Value = strings.TrimPrefix(tail, "=")
	}
	p.line = append(p.line, arg)
	return rest
}

// addWithNextWord adds a flag, with the next word as its value if it takes one.
func (p *parser) addWithNextWord(arg Arg, rest []string) []string {
	if p.takesValue(arg.Flag) && len(rest) > 0 {
		arg.Value = rest[0]
		arg.words = append(arg.words, rest[0])
		rest = rest[1:]
	}
	p.line = append(p.line, arg)
	return rest
}

func (p *parser) takesValue(flag string) bool {
	if takes, known := p.extra[flag]; known {
		return takes
	}
	if p.command == "" { // Helm finds its command by assuming that an unknown flag has a value.
		isSwitch := flag == "help" || slices.Contains(globalSwitches, flag) || slices.Contains(klogSwitches, flag)
		return !isSwitch
	}
	if flag == "server-side" {
		return p.command == "upgrade"
	}
	return TakesValue(flag)
}
