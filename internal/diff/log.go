package diff

import (
	"io"
	"strings"
	"sync"
)

// Log passes on what the rules say, and keeps it for the report, because helmfile hides stderr.
type Log struct {
	mutex sync.Mutex
	out   io.Writer
	kept  strings.Builder
}

// NewLog returns a Log that writes to out.
func NewLog(out io.Writer) *Log { return &Log{out: out} }

func (l *Log) Write(text []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.kept.Write(text)
	return l.out.Write(text)
}

func (l *Log) lines() []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var lines []string
	for line := range strings.Lines(l.kept.String()) {
		lines = append(lines, strings.TrimPrefix(strings.TrimSpace(line), "helm-stamp: "))
	}
	return lines
}
