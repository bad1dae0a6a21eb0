package cluster

import (
	"fmt"
	"strings"
)

// Prediction is what the cluster would make of a deploy.
type Prediction struct {
	Refusals []Refusal
	Warnings []Warning
	// Unchecked is one sentence on what could not be checked, or empty.
	Unchecked string
	// Adopted are the objects that --take-ownership brings into the release.
	Adopted []Adoption

	// Of the objects that leave the release, Kept are those whose live
	// resource policy protects them, and Deleted those that Helm deletes.
	// One that is already gone, or can't be read, is in neither.
	Kept, Deleted []Ref

	// Before and After are streams of the objects that the deploy changes, as
	// they are and as they will be. Secrets are not masked. Only Live fills them.
	Before, After []byte
	// Drift is the changes that undo what others have done. Only Live fills it.
	Drift []Drift
}

// Refusal is a reason why the deploy of an object would fail.
type Refusal struct {
	Object Ref
	// Field is empty if the refusal is about the whole object.
	Field string
	// Reason holds no value of a Secret.
	Reason string
	Remedy string
	// Fatal is false if a hook, a flag or another release could overcome the refusal.
	Fatal bool
}

func (r Refusal) String() string {
	text := r.Object.Located() + ": "
	if r.Field != "" {
		text += r.Field + ": "
	}
	return text + strings.TrimSuffix(r.Reason, ".") + ". " + r.Remedy
}

// Warning is what the server says about an object that it accepts.
type Warning struct {
	Object Ref
	Text   string
}

func (w Warning) String() string { return w.Object.Located() + ": " + w.Text }

// Adoption is a change of an object's owner.
type Adoption struct {
	Object Ref
	// From is the namespace/name of the release that has the object now, or empty.
	From string
}

// Drift is a change that was made outside Helm, and that the deploy undoes.
type Drift struct {
	Object Ref
	// Path is empty if the object was deleted.
	Path string
	// Manager is empty for a removal, of which the server keeps no record.
	Manager string
}

func (d Drift) String() string {
	switch {
	case d.Path == "":
		return fmt.Sprintf("%s was deleted outside Helm", d.Object)
	case d.Manager == "":
		return fmt.Sprintf("%s: %s was removed outside Helm", d.Object, d.Path)
	default:
		return fmt.Sprintf("%s: %s was changed by %s", d.Object, d.Path, d.Manager)
	}
}

// gap is a reason why the server did not judge an object.
type gap string

const (
	gapRead        gap = "this user may not get them"
	gapWrite       gap = "a dry run needs the right to create and patch them"
	gapWebhook     gap = "an admission webhook refuses dry runs"
	gapUnavailable gap = "the server failed to answer"
)

// describeGaps sums up in one sentence which objects were not judged, and why.
func describeGaps(objects map[gap][]Ref) string {
	var parts []string
	for _, reason := range []gap{gapRead, gapWrite, gapWebhook, gapUnavailable} {
		refs := objects[reason]
		switch len(refs) {
		case 0:
		case 1:
			parts = append(parts, fmt.Sprintf("%s (%s)", refs[0], strings.Replace(string(reason), " them", " it", 1)))
		default:
			parts = append(parts, fmt.Sprintf("%s and %d more (%s)", refs[0], len(refs)-1, reason))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "could not check whether the cluster would accept " + strings.Join(parts, ", or ")
}
