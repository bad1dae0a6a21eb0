package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"text/template"
)

// Entry is one changed object, as the json and template formats see it.
type Entry struct {
	API       string `json:"api"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Change    string `json:"change"`
}

func (r *Report) entries() []Entry {
	entries := make([]Entry, len(r.Items))
	for i, item := range r.Items {
		action, _ := r.afterSuppression(item)
		entries[i] = Entry{
			API:       item.Key.API,
			Kind:      item.Key.Kind,
			Namespace: item.Key.Namespace,
			Name:      item.Key.Name,
			Change:    string(action),
		}
	}
	return entries
}

// JSON writes a list of [Entry], in helm-diff's layout.
func (r *Report) JSON(out *bytes.Buffer) error {
	out.WriteByte('[')
	for i, entry := range r.entries() {
		text, err := json.MarshalIndent(entry, "", "  ")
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

// ParseTemplate reads a user's template.
func ParseTemplate(text string) (*template.Template, error) {
	last := func(index int, list []Entry) bool { return index == len(list)-1 }
	t, err := template.New("output").Funcs(template.FuncMap{"last": last}).Parse(text)
	if err != nil {
		return nil, fmt.Errorf("reading the output template: %w", err)
	}
	return t, nil
}

// Template runs a user's template on a list of [Entry].
func (r *Report) Template(out *bytes.Buffer, text string) error {
	t, err := ParseTemplate(text)
	if err != nil {
		return err
	}
	if err := t.Execute(out, r.entries()); err != nil {
		return fmt.Errorf("running the output template: %w", err)
	}
	out.WriteByte('\n')
	return nil
}
