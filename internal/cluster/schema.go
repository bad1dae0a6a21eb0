package cluster

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// schemaFor returns the schema that will hold when Helm sends the step's object.
func (p *plan) schemaFor(ctx context.Context, s *step) (managedfields.TypeConverter, error) {
	crd := p.newDefinition(ctx, s)
	if crd == nil {
		return p.client.publishedSchema(ctx, s.APIVersion)
	}
	return p.client.schemas.get(s.APIVersion+" "+s.Kind, func() (managedfields.TypeConverter, error) {
		return definedSchema(crd.body, s.Ref)
	})
}

// publishedSchema reads the server's OpenAPI for one version of one group. Every user may.
func (c *Client) publishedSchema(ctx context.Context, apiVersion string) (managedfields.TypeConverter, error) {
	return c.schemas.get(apiVersion, func() (managedfields.TypeConverter, error) {
		body, err := c.get(ctx, "/openapi/v3"+groupPath(apiVersion))
		if err != nil {
			return nil, err
		}
		var document struct {
			Components struct{ Schemas map[string]*spec.Schema }
		}
		if err := json.Unmarshal(body, &document); err != nil {
			return nil, fmt.Errorf("reading the cluster's schema of %s: %w", apiVersion, err)
		}
		return managedfields.NewTypeConverter(document.Components.Schemas, false)
	})
}

// schemaOf returns the schema that a CRD has for the object's version, or nil.
func schemaOf(crd fields, ref Ref) fields {
	for _, version := range listAt(crd, "spec", "versions") {
		if textAt(version, "name") == ref.gvk().Version {
			return mapAt(version, "schema", "openAPIV3Schema")
		}
	}
	return nil
}

// definedSchema makes a schema from a CRD that the server does not have yet.
func definedSchema(crd fields, ref Ref) (managedfields.TypeConverter, error) {
	root := clone(schemaOf(crd, ref))
	if root == nil {
		return managedfields.NewDeducedTypeConverter(), nil
	}
	root[embeddedResource] = true
	declareImplicitFields(root)
	gvk := ref.gvk()
	root["x-kubernetes-group-version-kind"] = []any{fields{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}}

	var model spec.Schema
	if err := json.Unmarshal(encode(root), &model); err != nil {
		return nil, err
	}
	return managedfields.NewTypeConverter(map[string]*spec.Schema{gvk.Kind: &model}, false)
}

const embeddedResource = "x-kubernetes-embedded-resource"

// declareImplicitFields adds the fields that every object has, which a CRD need not declare.
func declareImplicitFields(schema fields) {
	if schema == nil {
		return
	}
	for _, property := range mapAt(schema, "properties") {
		declareImplicitFields(mapAt(property))
	}
	declareImplicitFields(mapAt(schema, "items"))
	declareImplicitFields(mapAt(schema, "additionalProperties"))
	if schema[embeddedResource] == true {
		setAt(schema, fields{"type": "string"}, "properties", "apiVersion")
		setAt(schema, fields{"type": "string"}, "properties", "kind")
		setAt(schema, fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}, "properties", "metadata")
	}
}
