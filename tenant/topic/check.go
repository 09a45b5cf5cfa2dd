package topic

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/sync/semaphore"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/cores"
)

const (
	// MaxMessage is the most bytes of a message's data, and of a schema.
	MaxMessage      = 64 << 10
	maxSchemaValues = 5000
	maxDepth        = 32
	maxDigits       = 64 // the validator computes with numbers exactly
	maxReasons      = 5
	schemaAddress   = "urn:cairn:data_schema"
)

// checking leaves half of the processors to the node's other work.
var checking = semaphore.NewWeighted(int64(max(1, cores.Count/2)))

func inTurn(ctx context.Context, work func() error) error {
	ctx, cancel := context.WithTimeout(ctx, repo.Deadline)
	defer cancel()
	if checking.Acquire(ctx, 1) != nil {
		return repo.Errorf(repo.ErrBusy, "This node is checking too many messages. Nothing was saved; try again.")
	}
	defer checking.Release(1)
	return work()
}

func decode(data []byte) (any, error) { return jsonschema.UnmarshalJSON(bytes.NewReader(data)) }

// read decodes a schema or a message, within the limits of both.
func read(what string, data []byte) (any, error) {
	if len(data) > MaxMessage {
		return nil, repo.Errorf(repo.ErrTooLarge, "The %s is over %d KiB. Save what is large as a file, and name it.", what, MaxMessage>>10)
	}
	if !utf8.Valid(data) {
		return nil, invalid("The %s is not UTF-8.", what)
	}
	value, err := decode(data)
	if err != nil {
		return nil, invalid("The %s is not JSON: %v.", what, err)
	}
	return value, walk(value, 0, func(value any, depth int) error {
		if depth > maxDepth {
			return invalid("The %s is nested over %d deep. Flatten it.", what, maxDepth)
		}
		if number, ok := value.(json.Number); ok && !modest(string(number)) {
			return invalid("The %s has the number %.70s, which is too long or too far from 1. Send it as a string.", what, number)
		}
		return nil
	})
}

func modest(number string) bool {
	_, written, _ := strings.Cut(strings.ToLower(number), "e")
	exponent, _ := strconv.Atoi(written) // 0 for none, and the nearest for one out of range
	return len(number) <= maxDigits && -400 < exponent && exponent < 400
}

func walk(value any, depth int, visit func(value any, depth int) error) error {
	err := visit(value, depth)
	switch value := value.(type) {
	case object:
		for _, inner := range value {
			if err == nil {
				err = walk(inner, depth+1, visit)
			}
		}
	case []any:
		for _, inner := range value {
			if err == nil {
				err = walk(inner, depth+1, visit)
			}
		}
	}
	return err
}

// tidySchema returns a schema in the one spelling that is stored, if it stands alone.
func tidySchema(data json.RawMessage) (json.RawMessage, error) {
	schema, err := read("schema", data)
	if err != nil {
		return nil, err
	}
	values := 0
	err = walk(schema, 0, func(value any, depth int) error {
		if values++; values > maxSchemaValues {
			return repo.Errorf(repo.ErrTooLarge, "A schema can have up to %d values. Describe less.", maxSchemaValues)
		}
		keywords, _ := value.(object)
		if ref, ok := keywords["$ref"].(string); ok && !strings.HasPrefix(ref, "#") {
			return invalid("The schema refers to %.200q, but can load nothing from outside. Copy that under $defs, and refer to #/$defs/NAME.", ref)
		}
		for _, keyword := range []string{"$dynamicRef", "$recursiveRef", "$id"} {
			if _, ok := keywords[keyword].(string); ok && (depth > 0 || keyword != "$id") {
				return invalid("The schema has a %s within it. Use $ref with #/$defs/NAME instead.", keyword)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(schema)
}

// checker holds messages to a schema.
type checker struct{ schema *jsonschema.Schema }

type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("a schema can load nothing from outside")
}

func (r *Registry) checker(ctx context.Context, dataSchema json.RawMessage) (*checker, error) {
	c, known := r.compiled.Get(string(dataSchema))
	if known {
		return c, nil
	}
	err := inTurn(ctx, func() (err error) {
		c, err = compile(dataSchema)
		return err
	})
	if err == nil {
		r.compiled.Add(string(dataSchema), c)
	}
	return c, err
}

func compile(dataSchema json.RawMessage) (*checker, error) {
	document, err := decode(dataSchema)
	if err != nil {
		return nil, err
	}
	patterns := &patterns{compiled: map[string]*pattern{}}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(noLoader{})
	compiler.UseRegexpEngine(patterns.compile)
	c := &checker{}
	if err = compiler.AddResource(schemaAddress, document); err == nil {
		c.schema, err = compiler.Compile(schemaAddress)
	}
	if broken, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = broken.Err
	}
	if err != nil {
		return nil, invalid("data_schema is not a JSON Schema that Cairn can use: %s.", reasons(err))
	}
	if patterns.compiled = nil; !affordable(c.schema, nil) {
		return nil, invalid("The schema refers to itself without end, or has too many alternatives to check. Simplify it.")
	}
	return c, nil
}

// check returns the data as it was checked: of two fields with one name, a subscriber might read the other.
func (c *checker) check(ctx context.Context, data json.RawMessage) (json.RawMessage, error) {
	value, err := read("message", data)
	if err != nil {
		return nil, err
	}
	err = inTurn(ctx, func() error {
		if !affordable(c.schema, value) {
			return repo.Errorf(repo.ErrTooLarge, "Checking this message against its schema would take too long. Send less at once, or simplify the schema.")
		}
		if err := c.schema.Validate(value); err != nil {
			return invalid("The message breaks its topic's schema: %s.", reasons(err))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// reasons lists the first few places at which a document fails, and why.
func reasons(err error) string {
	var found []string
	var collect func(error)
	collect = func(err error) {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok && len(failure.Causes) > 0 {
			for _, cause := range failure.Causes {
				collect(cause)
			}
		} else if len(found) < maxReasons {
			text := []rune(strings.ReplaceAll(err.Error(), schemaAddress, ""))
			if len(text) > 300 { // it quotes a long value, which the reason may follow
				text = slices.Concat(text[:150], []rune("…"), text[len(text)-150:])
			}
			found = append(found, string(text))
		}
	}
	collect(err)
	return strings.Join(found, "; ")
}
