package setvalue

import "github.com/helm-stamp/helm-stamp/internal/yamledit"

// edit returns text with the assignments made, and the other paths that changed with them.
func edit(text []byte, assignments []assignment) (edited []byte, followers []string, err error) {
	doc, err := yamledit.Parse(text)
	if err != nil {
		return nil, nil, err
	}
	if t := yamledit.TypeOf(doc.Root); t != yamledit.Map && t != yamledit.Null {
		return nil, nil, yamledit.Errorf(doc.Root, "the document is %s; it must be a map", t)
	}
	// asked has the assigned values and no other change: no alias follows here.
	asked, err := applyAll(doc.Root, assignments)
	switch {
	case err != nil:
		return nil, nil, err
	case yamledit.Equal(doc.Root, asked):
		return text, nil, nil
	case !doc.HasAliases():
		edited, err = doc.Rewrite(asked)
		return edited, nil, err
	}

	e := sharedEdit{text: text, doc: doc}
	if err := e.setAll(assignments, asked); err != nil {
		return nil, nil, err
	}
	for _, path := range yamledit.Changes(asked, e.doc.Root) {
		followers = append(followers, path.String())
	}
	return e.text, followers, nil
}

// sharedEdit sets values in a document that has aliases. It reads the text
// again after each, so that the next sees what the aliases have become.
type sharedEdit struct {
	text []byte
	doc  *yamledit.Doc
}

func (e *sharedEdit) setAll(assignments []assignment, asked *yamledit.Node) error {
	for _, a := range assignments {
		if err := e.set(a); err != nil {
			return err
		}
	}
	// A path that was assigned may since have followed an anchor. Setting it
	// again takes the alias away, so this comes to an end.
	for range len(assignments) + 1 {
		lost, found := e.findLost(assignments, asked)
		if !found {
			return nil
		}
		if err := e.set(lost); err != nil {
			return err
		}
	}
	return yamledit.ErrLayout
}

func (e *sharedEdit) findLost(assignments []assignment, asked *yamledit.Node) (lost assignment, found bool) {
	for _, a := range assignments {
		want := a.path.Lookup(asked)
		if want != nil && !yamledit.Equal(a.path.Lookup(e.doc.Root), want) {
			return assignment{path: a.path, value: want}, true
		}
	}
	return assignment{}, false
}

func (e *sharedEdit) set(a assignment) error {
	root, err := a.apply(e.doc.Root)
	if err != nil || root == e.doc.Root {
		return err
	}
	e.text, err = e.doc.RewriteShared(root)
	if err != nil {
		return err
	}
	e.doc, err = yamledit.Parse(e.text)
	return err
}
