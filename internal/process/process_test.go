package process

import (
	"os"
	"slices"
	"testing"
)

func TestReadSeesThisProcess(t *testing.T) {
	p, err := Read(os.Getpid())
	if err != nil {
		t.Fatal(err)
	}
	if p.ParentID != os.Getppid() || !slices.Equal(p.Args, os.Args) {
		t.Errorf("got parent %d and %q", p.ParentID, p.Args)
	}
}
