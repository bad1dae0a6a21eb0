package testenv

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"
)

// auditPolicy logs each request that could write, before it is handled.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - {level: None, users: ["system:apiserver"]}
  - {level: Metadata, verbs: [create, update, patch, delete, deletecollection]}
`

// Write is a request to create, change or delete something.
type Write struct {
	Verb, RequestURI, UserAgent string
	ObjectRef                   struct{ Resource, Namespace, Name string }
}

// IsDryRun reports whether the request asked that nothing be stored.
func (w Write) IsDryRun() bool {
	uri, err := url.Parse(w.RequestURI)
	return err == nil && uri.Query().Get("dryRun") == "All"
}

// Writes returns the audit log so far, which has the dry runs too.
func (s *APIServer) Writes(t T) []Write {
	t.Helper()
	log, err := os.ReadFile(s.auditLog)
	check(t, err)
	// The server may be in the middle of the last line.
	log = log[:bytes.LastIndexByte(log, '\n')+1]
	var writes []Write
	for line := range bytes.Lines(log) {
		var write Write
		check(t, json.Unmarshal(line, &write))
		writes = append(writes, write)
	}
	return writes
}
