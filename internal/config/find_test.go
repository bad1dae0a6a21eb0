package config

import "testing"

func TestJudge(t *testing.T) {
	const me, checkout, stranger = 1000, 1001, 1002
	for _, c := range []struct {
		name         string
		owners       owners
		inRepository bool
		want         verdict
	}{
		{name: "my own", owners: owners{file: me, folder: me, self: me}, want: use},
		{name: "a CI checkout", owners: owners{file: checkout, folder: checkout, self: rootOwner}, inRepository: true, want: use},
		{name: "the same with no .git", owners: owners{file: checkout, folder: checkout, self: rootOwner}, want: stop},
		{name: "root's, in a repository", owners: owners{file: rootOwner, folder: me, self: me}, inRepository: true, want: use},
		{name: "a stranger's", owners: owners{file: stranger, folder: me, self: me}, want: ignore},
		{name: "a stranger's, beside a stranger's .git", owners: owners{file: stranger, folder: me, self: me}, inRepository: true, want: stop},
		{name: "Windows", owners: owners{file: unknownOwner, folder: unknownOwner, self: unknownOwner}, want: stop},
		{name: "Windows, in a repository", owners: owners{file: unknownOwner, folder: unknownOwner, self: unknownOwner}, inRepository: true, want: use},
	} {
		if got := judge(c.owners, c.inRepository); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}
