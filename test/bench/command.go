package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// command is a job that is a whole process.
type command struct {
	// args start with a path, or a name on env's PATH.
	args []string
	// dir defaults to the bench's, and env adds to it.
	dir string
	env []string
	// stdin names a file.
	stdin string
	// edits names a file that is checked in place of stdout, then restored.
	edits  string
	exit   int
	checks []check
}

func (c command) run(b *bench) (sample, error) {
	s, _, err := c.output(b)
	return s, err
}

// output runs the command and also returns what it wrote.
func (c command) output(b *bench) (sample, []byte, error) {
	execute := c.execute
	if c.edits != "" {
		execute = c.edit
	}
	s, out, err := execute(b)
	if err == nil {
		err = verify(out, c.checks)
	}
	if err != nil {
		return sample{}, nil, fmt.Errorf("%q: %w", c.args, err)
	}
	return s, out, nil
}

func (c command) edit(b *bench) (sample, []byte, error) {
	original, err := os.ReadFile(c.edits)
	if err != nil {
		return sample{}, nil, err
	}
	s, _, err := c.execute(b)
	if err != nil {
		return sample{}, nil, err
	}
	edited, err := os.ReadFile(c.edits)
	if err != nil {
		return sample{}, nil, err
	}
	return s, edited, os.WriteFile(c.edits, original, 0o644)
}

func (c command) execute(b *bench) (s sample, out []byte, err error) {
	// Files, not pipes, so that our reading takes no CPU from the command.
	stdin, err := os.Open(cmp.Or(c.stdin, os.DevNull))
	if err != nil {
		return s, nil, err
	}
	defer stdin.Close()
	stdout, err := os.Create(filepath.Join(b.dir, "stdout"))
	if err != nil {
		return s, nil, err
	}
	defer stdout.Close()

	var stderr bytes.Buffer
	report := filepath.Join(b.dir, "report")
	cmd := exec.CommandContext(b.ctx, b.measure, append([]string{report}, c.args...)...)
	cmd.Dir, cmd.Env = cmp.Or(c.dir, b.dir), slices.Concat(b.env, c.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	if err := cmd.Run(); err != nil {
		return s, nil, fmt.Errorf("%w\n%s", err, &stderr)
	}

	figures, err := os.ReadFile(report)
	if err != nil {
		return s, nil, err
	}
	var exit int
	if _, err := fmt.Sscan(string(figures), &exit, &s.elapsed, &s.peak); err != nil {
		return s, nil, err
	}
	if out, err = os.ReadFile(stdout.Name()); err != nil {
		return s, nil, err
	}
	if exit != c.exit {
		return s, nil, fmt.Errorf("exit %d, want %d\n%.2000s%.2000s", exit, c.exit, stderr.Bytes(), out)
	}
	return s, out, nil
}

func (c command) expecting(checks ...check) command {
	c.checks = checks
	return c
}
