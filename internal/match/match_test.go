package match_test

import (
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/match"
)

// What Selects says of a class must be true of each object in it.
func TestSelectsAgreesWithMatches(t *testing.T) {
	objects, err := manifest.Objects([]byte(`{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {helm.sh/hook: test}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: b, annotations: {helm.sh/hook: test}}}`))
	if err != nil {
		t.Fatal(err)
	}
	named := match.Match{Name: match.Globs{"a"}}
	elsewhere := match.Match{Release: match.Globs{"other"}}
	for _, c := range []struct {
		match match.Match
		want  match.Share
	}{
		{match: match.Match{}, want: match.All},
		{match: match.Match{Kind: match.Globs{"P*"}, Release: match.Globs{"shop"}, Hook: new(true)}, want: match.All},
		{match: match.Match{AnyOf: []match.Match{named, {Hook: new(true)}}}, want: match.All},
		{match: named, want: match.Some},
		{match: match.Match{AnyOf: []match.Match{elsewhere, named}}, want: match.Some},
		{match: elsewhere, want: match.None},
		{match: match.Match{Hook: new(false)}, want: match.None},
		{match: match.Match{Kind: match.Globs{"Job"}, AnyOf: []match.Match{named}}, want: match.None},
	} {
		matcher, err := match.Compile(&c.match)
		if err != nil {
			t.Fatal(err)
		}
		matched := 0
		for _, o := range objects {
			selected, err := matcher.Matches(o, match.Scope{Release: "shop"})
			if err != nil {
				t.Fatal(err)
			}
			if selected {
				matched++
			}
		}
		seen := []match.Share{match.None, match.Some, match.All}[matched]
		predicted := matcher.Selects(match.Class{Release: "shop", Kind: "Pod", Hooks: true})
		if predicted != c.want || seen != c.want {
			t.Errorf("%+v: predicted %d, saw %d, want %d", c.match, predicted, seen, c.want)
		}
	}
}
