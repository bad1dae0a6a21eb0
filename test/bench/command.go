package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// command is a job that is a whole process.
type command struct {
	// args start with a path, or a name on env's PATH.
	args []string
	// dir defaults to the bench's, and env adds to the bench's.
	dir string
	env []string
	// stdin names a file.
	stdin string

	// before prepares each run, and is not timed.
	before func() error
	// result, if set, gives what is checked in place of stdout. It is not timed.
	result func() ([]byte, error)
	// withStderr puts stderr in with stdout.
	withStderr bool
	exit       int
	checks     []check
}

// expecting returns a copy with these checks.
func (c command) expecting(checks ...check) *command {
	c.checks = checks
	return &c
}

// findingChanges is expecting for a diff that must exit with 2.
func (c command) findingChanges(checks ...check) *command {
	c.exit = 2
	return c.expecting(checks...)
}

// with returns a copy with more arguments.
func (c command) with(args ...string) *command {
	c.args = slices.Concat(c.args, args)
	return &c
}

func (c *command) run(b *bench) (sample, error) {
	s, _, err := c.measure(b)
	return s, err
}

// output runs the command for what it writes, rather than to time it.
func (c *command) output(b *bench) ([]byte, error) {
	_, out, err := c.measure(b)
	return out, err
}

func (c *command) measure(b *bench) (sample, []byte, error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return sample{}, nil, err
		}
	}
	s, out, err := c.execute(b)
	if err == nil && c.result != nil {
		out, err = c.result()
	}
	if err == nil {
		err = verify(out, c.checks)
	}
	if err != nil {
		return sample{}, nil, fmt.Errorf("%s: %w", strings.Join(c.args, " "), err)
	}
	return s, out, nil
}

func (c *command) execute(b *bench) (sample, []byte, error) {
	// Files, not pipes, so that our reading takes no CPU from the command.
	stdin, err := os.Open(cmp.Or(c.stdin, os.DevNull))
	if err != nil {
		return sample{}, nil, err
	}
	defer stdin.Close()
	stdout, err := os.Create(filepath.Join(b.dir, "stdout"))
	if err != nil {
		return sample{}, nil, err
	}
	defer stdout.Close()

	var stderr bytes.Buffer
	figuresPath := filepath.Join(b.dir, "figures")
	cmd := exec.CommandContext(b.ctx, b.measure, slices.Concat([]string{figuresPath}, c.args)...)
	cmd.Dir = cmp.Or(c.dir, b.dir)
	cmd.Env = slices.Concat(b.env, c.env)
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	if c.withStderr {
		cmd.Stderr = stdout
	}
	// An interrupt lets measure end the command's processes; a kill would leave them running.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err := cmd.Run(); err != nil {
		return sample{}, nil, fmt.Errorf("%w\n%.2000s", err, stderr.Bytes())
	}

	s, exit, err := readFigures(figuresPath)
	if err != nil {
		return sample{}, nil, err
	}
	out, err := os.ReadFile(stdout.Name())
	if err != nil {
		return sample{}, nil, err
	}
	if exit != c.exit {
		return sample{}, nil, fmt.Errorf("exit %d, want %d\n%s%s", exit, c.exit, ending(stderr.Bytes()), ending(out))
	}
	return s, out, nil
}

// readFigures reads what measure wrote.
func readFigures(path string) (s sample, exit int, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return sample{}, 0, err
	}
	_, err = fmt.Sscan(string(text), &exit, &s.elapsed, &s.cpu, &s.peak)
	return s, exit, err
}

// ending returns the last part of an output, where a program gives its error.
func ending(out []byte) []byte { return out[max(0, len(out)-1500):] }
