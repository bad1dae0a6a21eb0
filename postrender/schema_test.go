package postrender_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/helm-stamp/helm-stamp/postrender"
)

const schemaFile = "../helm-stamp.schema.json"

var update = flag.Bool("update", false, "write "+schemaFile)

func anyOf(types ...string) *jsonschema.Schema {
	schema := new(jsonschema.Schema)
	for _, name := range types {
		schema.AnyOf = append(schema.AnyOf, &jsonschema.Schema{Type: name})
	}
	return schema
}

// schemaOf describes the types that the loader reads in more forms than one.
func schemaOf(t reflect.Type) *jsonschema.Schema {
	text := anyOf("string", "number", "boolean")
	switch t {
	case reflect.TypeFor[postrender.Labels](), reflect.TypeFor[postrender.Annotations]():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: text}
	case reflect.TypeFor[postrender.Globs](), reflect.TypeFor[postrender.Values](),
		reflect.TypeFor[postrender.Files](), reflect.TypeFor[postrender.Paths](), reflect.TypeFor[postrender.Registries]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{text, {Type: "array", Items: text}}}
	case reflect.TypeFor[postrender.YAML]():
		return anyOf("object", "array", "string")
	}
	return nil
}

func TestSchemaIsCurrent(t *testing.T) {
	reflector := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, Mapper: schemaOf}
	for _, folder := range []string{".", "../internal/match"} {
		if err := reflector.AddGoComments(reflect.TypeFor[postrender.Rules]().PkgPath(), folder); err != nil {
			t.Fatal(err)
		}
	}
	schema := reflector.Reflect(postrender.Rules{})
	list := &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Ref: "#/$defs/Match"}}
	schema.Definitions["Match"] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{schema.Definitions["Match"], list}}
	want, err := json.MarshalIndent(schema, "", "  ")
	if want = append(want, '\n'); err == nil && *update {
		err = os.WriteFile(schemaFile, want, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if readFile(t, schemaFile) != string(want) {
		t.Error("the schema is stale; run: go test ./postrender -run Schema -update")
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	schema, err := validator.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		data, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		value, err := validator.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	for _, c := range readCases(t) {
		if err := validate(c.files["rules.yaml"]); err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
	}
	for _, text := range []string{"rules: [{podlabels: {}}]", "labels: [a]", "rules: [{match: {fields: [{key: a, operator: Is}]}}]"} {
		if validate(text) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
