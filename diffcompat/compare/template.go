package compare

import (
	"bytes"
	"encoding/json"
	"fmt"
	"text/template"
)

// Entry is one changed object, as the json and template outputs see it.
type Entry struct {
	Namespace, Name, Kind, API string
	// Change is ADD, REMOVE, MODIFY, or MODIFY_SUPPRESSED if every changed line is suppressed.
	Change string
}

func (it item) entry() Entry {
	return Entry{it.key.Namespace, it.key.Name, it.key.Kind, it.key.API, string(it.shownAs)}
}

func writeJSON(out *bytes.Buffer, items []item) error {
	type object struct {
		API       string `json:"api"`
		Kind      string `json:"kind"`
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
		Change    string `json:"change"`
	}
	out.WriteByte('[')
	for i, it := range items {
		e := it.entry()
		text, err := json.MarshalIndent(object{e.API, e.Kind, e.Namespace, e.Name, e.Change}, "", "  ")
		if err != nil {
			return err
		}
		if i > 0 {
			out.WriteByte(',')
		}
		out.Write(text)
	}
	out.WriteString("]\n")
	return nil
}

func templateWriter(text string) (writer, error) {
	if text == "" {
		return writeJSON, nil
	}
	last := func(index int, list []Entry) bool { return index == len(list)-1 }
	t, err := template.New("output").Funcs(template.FuncMap{"last": last}).Parse(text)
	if err != nil {
		return nil, fmt.Errorf("reading the output template: %w", err)
	}
	return func(out *bytes.Buffer, items []item) error {
		entries := make([]Entry, len(items))
		for i, it := range items {
			entries[i] = it.entry()
		}
		if err := t.Execute(out, entries); err != nil {
			return fmt.Errorf("running the output template: %w", err)
		}
		out.WriteByte('\n')
		return nil
	}, nil
}
