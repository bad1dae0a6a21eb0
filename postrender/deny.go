package postrender

import "strings"

// denial refuses each object that its rule selects, with this message.
type denial string

func compileDeny(r Rule) (transform, error) {
	if r.Deny == "" {
		return nil, nil
	}
	return denial(strings.TrimSpace(r.Deny)), nil
}

func (denial) traits() traits { return traits{stage: guardStage, essential: true} }

func (message denial) apply(o *object) error {
	o.refuse(nil, string(message))
	return nil
}
