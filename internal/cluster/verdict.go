package cluster

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// cause is why the server refused a request.
type cause int

const (
	causeNone cause = iota
	// causeMalformed is an object that the server can't decode: a wrong type, bad base64, an unknown field.
	causeMalformed
	// causeInvalid is a value that validation rules out, which may be only as a change.
	causeInvalid
	causeAllocated
	causeConflict
	causeExists
	causeNoNamespace
	causeQuota
	causePolicy
	causeWebhookDown
	causeNoPatch
	causeOther
)

const (
	remedyCorrect  = "Correct the chart, its values or the rules."
	remedyRecreate = "Keep the live value, or delete the object first so that Helm creates it anew."
)

var remedies = [...]string{
	causeMalformed:   remedyCorrect,
	causeInvalid:     remedyCorrect,
	causeAllocated:   "Choose another value, or free this one first.",
	causeConflict:    "Take the field back with --force-conflicts, or leave it out of the chart.",
	causeExists:      "Delete it, or give the hook the delete policy before-hook-creation.",
	causeNoNamespace: "Create the namespace first.",
	causeQuota:       "Raise the quota, or ask for less.",
	causePolicy:      "Change the object to meet the policy, or have it exempted.",
	causeWebhookDown: "Bring the webhook up first.",
	causeNoPatch:     "Correct the list that it names, or replace the object with --force (--force-replace in Helm 4).",
	causeOther:       "Resolve this in the cluster first, or change the object.",
}

// verdict is the server's answer to a dry run: nothing, a gap, or refusals.
type verdict struct {
	cause    cause
	gap      gap
	message  string
	refusals []Refusal
}

// judge sorts the server's errors. Several share a status code, and differ only in their wording.
func judge(err error) verdict {
	if err == nil {
		return verdict{}
	}
	status := metav1.Status{Message: strings.ReplaceAll(err.Error(), "\n", ": ")}
	var fromServer apierrors.APIStatus
	if errors.As(err, &fromServer) {
		status = fromServer.Status()
	}
	v := verdict{message: status.Message, gap: gapOf(status)}
	if v.gap != "" {
		return v
	}
	v.cause = causeOf(status)
	if errors.Is(err, errNoPatch) {
		v.cause = causeNoPatch
	}
	if v.cause == causeOther && (status.Code == 0 || status.Code == http.StatusTooManyRequests || status.Code >= http.StatusInternalServerError || isStale(err)) {
		return verdict{message: status.Message, gap: gapUnavailable}
	}
	v.refusals = refusalsOf(status, v.cause)
	for i := range v.refusals {
		v.refusals[i].Remedy = remedies[v.cause]
		v.refusals[i].Fatal = v.cause == causeMalformed || v.cause == causeInvalid
	}
	return v
}

func containsAny(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

func gapOf(status metav1.Status) gap {
	deniesVerb := containsAny(status.Message, "cannot create resource", "cannot patch resource", "cannot update resource")
	// A proxy in front of the server denies in words of its own, which are no Status.
	isFromProxy := hasCause(status, metav1.CauseTypeUnexpectedServerResponse)
	switch {
	case strings.Contains(status.Message, "does not support dry run"):
		return gapWebhook
	case status.Code == http.StatusForbidden && (deniesVerb || isFromProxy), status.Code == http.StatusMethodNotAllowed:
		return gapWrite
	default:
		return ""
	}
}

func hasCause(status metav1.Status, kind metav1.CauseType) bool {
	return apierrors.HasStatusCause(&apierrors.StatusError{ErrStatus: status}, kind)
}

func causeOf(status metav1.Status) cause {
	message := status.Message
	switch {
	case strings.Contains(message, "failed calling webhook"):
		return causeWebhookDown
	case containsAny(message, "denied the request", "denied request", "violates PodSecurity"):
		return causePolicy
	case hasCause(status, metav1.CauseTypeFieldManagerConflict):
		return causeConflict
	case status.Reason == metav1.StatusReasonAlreadyExists:
		return causeExists
	case status.Reason == metav1.StatusReasonNotFound && strings.HasPrefix(message, "namespaces "):
		return causeNoNamespace
	case status.Code == http.StatusForbidden && containsAny(message, " quota: ", " usage per ", "limit to request ratio"):
		return causeQuota
	case isMalformed(status):
		return causeMalformed
	case status.Reason == metav1.StatusReasonInvalid && containsAny(message, "already allocated", "failed to allocate"):
		return causeAllocated
	case status.Reason == metav1.StatusReasonInvalid:
		return causeInvalid
	default:
		return causeOther
	}
}

func isMalformed(status metav1.Status) bool {
	return status.Code == http.StatusRequestEntityTooLarge || containsAny(status.Message,
		"failed to create typed patch object", "failed to convert new object", "strict decoding error",
		"cannot be handled as a", "cannot unmarshal", "error decoding", "patch: Invalid value")
}

func isUnknownField(warning string) bool { return strings.HasPrefix(warning, "unknown field ") }

// refusalsOf returns one refusal for each field that the status names.
func refusalsOf(status metav1.Status, why cause) []Refusal {
	if why == causeMalformed {
		return malformedRefusals(status.Message)
	}
	listsFields := why == causeInvalid || why == causeAllocated || why == causeConflict
	if !listsFields || status.Details == nil || len(status.Details.Causes) == 0 {
		return []Refusal{{Reason: status.Message}}
	}
	var refusals []Refusal
	for _, c := range status.Details.Causes {
		// The server gives this field for a fault of the whole object.
		if c.Field == "<nil>" {
			c.Field = ""
		}
		refusals = append(refusals, Refusal{Field: strings.TrimPrefix(c.Field, "."), Reason: withoutDump(c.Message)})
	}
	return refusals
}

// withoutDump drops a whole structure that a validation message repeats before it says what is wrong.
func withoutDump(message string) string {
	value, isQuoting := strings.CutPrefix(message, "Invalid value: ")
	end := max(strings.LastIndex(value, "}: "), strings.LastIndex(value, "]: "))
	if isQuoting && end >= 0 && !strings.HasPrefix(value, `"`) {
		return value[end+len("}: "):]
	}
	// After a Pod's refused change comes a diff of its whole spec.
	firstLine, _, _ := strings.Cut(message, "\n")
	return firstLine
}

// malformedRefusals picks the fields out of a decoder's message, and leaves out the object that it repeats.
func malformedRefusals(message string) []Refusal {
	if _, rest, found := strings.Cut(message, "patch: Invalid value: "); found {
		// Without a whole quoted value, this keeps the message as it is.
		quoted, _ := strconv.QuotedPrefix(rest)
		message = strings.TrimPrefix(rest[len(quoted):], ": ")
	}
	if _, rest, found := strings.Cut(message, "failed to create typed patch object"); found {
		_, list, _ := strings.Cut(rest, "): ")
		return schemaRefusals(list)
	}
	if _, list, found := strings.Cut(message, "strict decoding error: "); found {
		var refusals []Refusal
		for problem := range strings.SplitSeq(list, ", ") {
			reason, field, _ := strings.Cut(problem, ` "`)
			refusals = append(refusals, Refusal{Field: strings.TrimSuffix(field, `"`), Reason: reason})
		}
		return refusals
	}
	if _, rest, found := strings.Cut(message, "cannot unmarshal "); found {
		return []Refusal{typeRefusal(rest)}
	}
	for _, preamble := range []string{"error decoding from json: ", "cannot be handled as a "} {
		if _, rest, found := strings.Cut(message, preamble); found {
			message = rest
		}
	}
	return []Refusal{{Reason: message}}
}

// schemaRefusals reads lines such as ".spec.replicas: expected numeric (int or float), got string".
func schemaRefusals(list string) []Refusal {
	var refusals []Refusal
	for line := range strings.Lines(strings.TrimPrefix(list, "errors:\n")) {
		field, reason, hasField := strings.Cut(strings.TrimSpace(line), ": ")
		if !hasField || !strings.HasPrefix(field, ".") {
			// The line goes on with a value, which may be a Secret's.
			continue
		}
		reason, _, _ = strings.Cut(reason, ", got ")
		refusals = append(refusals, Refusal{Field: field[1:], Reason: reason})
	}
	if len(refusals) == 0 {
		return []Refusal{{Reason: "it does not fit its kind's schema"}}
	}
	return refusals
}

// typeRefusal reads "string into Go struct field DeploymentSpec.spec.replicas of type int32".
func typeRefusal(text string) Refusal {
	got, rest, isField := strings.Cut(text, " into Go struct field ")
	if !isField {
		return Refusal{Reason: "cannot unmarshal " + text}
	}
	path, want, _ := strings.Cut(rest, " of type ")
	_, field, _ := strings.Cut(path, ".")
	// A number is followed by its value.
	got, _, _ = strings.Cut(got, " ")
	return Refusal{Field: field, Reason: "cannot unmarshal " + got + " into " + want}
}
