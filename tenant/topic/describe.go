package topic

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/cairnrepo/cairn/watch"
)

type object = map[string]any

const (
	dialect      = "https://json-schema.org/draft/2020-12/schema"
	commonFields = "version sequence topic epoch actor node time"
)

// must is for what depends on the source code alone.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// schemaOf describes a Go type's JSON. It allows further fields, since a version may gain some.
func schemaOf(t reflect.Type) *jsonschema.Schema {
	s := must(jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time](): {Type: "string", Format: "date-time"},
	}}))
	var open func(*jsonschema.Schema)
	open = func(s *jsonschema.Schema) {
		if s.Properties != nil {
			s.AdditionalProperties = nil
		}
		for _, property := range s.Properties {
			open(property)
		}
	}
	open(s)
	return s
}

var eventSchema = sync.OnceValue(func() *jsonschema.Schema { return schemaOf(reflect.TypeFor[watch.Event]()) })

// messageSchema describes a topic's messages, which have some fields of an event, and data unless that is nil.
func messageSchema(topic, fields string, data any) object {
	properties, required := object{}, []string{}
	for field := range strings.FieldsSeq(commonFields + " " + fields) {
		name, optional := strings.CutSuffix(field, "?")
		if properties[name] = eventSchema().Properties[name]; !optional {
			required = append(required, name)
		}
	}
	properties["topic"], properties["version"] = object{"const": topic}, object{"const": watch.Version(topic)}
	if data != nil {
		properties["data"], required = data, append(required, "data")
	}
	return object{"$schema": dialect, "title": topic, "type": "object", "properties": properties, "required": required}
}

var builtinTopics = sync.OnceValue(func() (topics []Topic) {
	for _, b := range builtins {
		fields := b.shape.fields
		if b.reader != Operator {
			fields += " tenant"
		}
		var data any
		if b.shape.data != nil {
			data = schemaOf(b.shape.data)
		}
		topics = append(topics, Topic{
			Name: b.name, Description: b.description,
			Policy: Policy{Rule{Role: b.reader}, Rule{Role: Nobody}, Rule{Role: Nobody}},
			Schema: must(json.Marshal(messageSchema(b.name, fields, data))),
		})
	}
	return topics
})

// customSchema describes the messages whose data has a registered schema, in the dialect of that.
func customSchema(topic string, dataSchema json.RawMessage) (json.RawMessage, error) {
	data, err := decode(dataSchema)
	if err != nil {
		return nil, err
	}
	message := messageSchema(topic, "tenant", nest(data, "/properties/data"))
	if root, ok := data.(object); ok && root["$schema"] != nil {
		message["$schema"] = root["$schema"]
	}
	return json.Marshal(message)
}

// nest returns a schema as it must be written at a JSON pointer within another document.
func nest(schema any, pointer string) any {
	if root, ok := schema.(object); ok {
		root = maps.Clone(root)
		delete(root, "$schema")
		delete(root, "$id")
		schema = root
	}
	return rebase(schema, pointer)
}

func rebase(value any, pointer string) any {
	switch value := value.(type) {
	case object:
		moved := make(object, len(value))
		for key, inner := range value {
			moved[key] = rebase(inner, pointer)
		}
		if ref, _ := value["$ref"].(string); ref == "#" || strings.HasPrefix(ref, "#/") {
			moved["$ref"] = "#" + pointer + ref[1:]
		}
		return moved
	case []any:
		moved := make([]any, len(value))
		for i, inner := range value {
			moved[i] = rebase(inner, pointer)
		}
		return moved
	}
	return value
}
