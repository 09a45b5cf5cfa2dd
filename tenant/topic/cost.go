package topic

import (
	"encoding/json"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The validator cannot be interrupted, and a few lines of schema can make its work
// exponential. So a dry run first adds up the most that it could do, in steps of
// about one look at a value, and gives up when that passes a budget.
const (
	maxSteps     = 1_000_000
	bytesPerStep = 32
	numberSteps  = 4
	// The most instructions of all of a schema's regular expressions.
	maxPatternSize = 20_000
)

// pattern is a regular expression, whose cost is at most its size times the length of the text.
type pattern struct {
	*regexp.Regexp
	size int
}

// patterns compiles those of one schema. Once compiled is nil, it only checks texts of the format regex.
type patterns struct {
	compiled map[string]*pattern
	size     int
}

func (ps *patterns) compile(source string) (jsonschema.Regexp, error) {
	if known := ps.compiled[source]; known != nil {
		return known, nil
	}
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil || ps.compiled == nil {
		return nil, err
	}
	p := &pattern{size: sizeOf(parsed)}
	if ps.size += p.size; ps.size > maxPatternSize {
		return nil, errors.New("the schema's patterns are too large; use maxLength in place of long repeats")
	}
	if p.Regexp, err = regexp.Compile(source); err != nil {
		return nil, err
	}
	ps.compiled[source] = p
	return p, nil
}

func sizeOf(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += sizeOf(sub) * max(1, re.Min, re.Max)
	}
	return size
}

type budget struct{ left int }

func affordable(s *jsonschema.Schema, value any) bool {
	b := budget{maxSteps}
	b.apply(s, value, 0)
	return b.left >= 0
}

// apply charges for a schema and all that it may lead to. Depth is the number of schemas on the way there.
func (b *budget) apply(schema, value any, depth int) {
	s, _ := schema.(*jsonschema.Schema)
	if s == nil || b.left < 0 {
		return
	}
	depth++
	b.left -= 1 + depth/4 + len(s.Required)/4
	if s.Enum != nil {
		b.compare(s.Enum.Values)
	}
	if s.Const != nil {
		b.compare(*s.Const)
	}
	for _, sub := range slices.Concat([]*jsonschema.Schema{s.Ref, s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf) {
		b.apply(sub, value, depth)
	}
	switch value := value.(type) {
	case object:
		b.applyToObject(s, value, depth)
	case []any:
		b.applyToArray(s, value, depth)
	case json.Number:
		b.left -= numberSteps
	case string:
		b.left -= len(value) / bytesPerStep
		b.match(s.Pattern, value)
		if s.Format != nil {
			b.left -= 8 * len(value)
		}
	}
}

func (b *budget) applyToObject(s *jsonschema.Schema, value object, depth int) {
	b.left -= len(value) + len(s.Dependencies) + len(s.DependentRequired) + len(s.DependentSchemas)
	for name, inner := range value {
		if b.left < 0 {
			return
		}
		needed, _ := s.Dependencies[name].([]string)
		b.left -= len(needed) + len(s.DependentRequired[name])
		b.apply(s.Dependencies[name], value, depth)
		b.apply(s.DependentSchemas[name], value, depth)
		b.apply(s.PropertyNames, name, depth)
		if sub, named := s.Properties[name]; named {
			b.apply(sub, inner, depth)
		} else {
			b.apply(s.AdditionalProperties, inner, depth)
			b.apply(s.UnevaluatedProperties, inner, depth)
		}
		for re, sub := range s.PatternProperties {
			b.match(re, name)
			b.apply(sub, inner, depth)
		}
	}
}

func (b *budget) applyToArray(s *jsonschema.Schema, value []any, depth int) {
	b.left -= len(value)
	if s.UniqueItems { // short lists are compared pair by pair, and long ones by their hashes
		for range min(len(value), 20) {
			b.compare(value)
		}
	}
	tuple, _ := s.Items.([]*jsonschema.Schema)
	if tuple == nil {
		tuple = s.PrefixItems
	}
	for i, inner := range value {
		if i < len(tuple) {
			b.apply(tuple[i], inner, depth)
		}
		for _, sub := range []any{s.Items, s.Items2020, s.AdditionalItems, s.UnevaluatedItems, s.Contains} {
			b.apply(sub, inner, depth)
		}
	}
}

func (b *budget) match(re jsonschema.Regexp, text string) {
	if p, ok := re.(*pattern); ok {
		b.left -= 1 + p.size*len(text)/bytesPerStep
	}
}

// compare charges for comparing all of a value with another.
func (b *budget) compare(value any) {
	if b.left < 0 {
		return
	}
	bytes := 0
	_ = walk(value, 0, func(value any, _ int) error {
		switch value := value.(type) {
		case json.Number:
			bytes += numberSteps * bytesPerStep
		case string:
			bytes += 4 + len(value)/16
		default:
			bytes += bytesPerStep
		}
		return nil
	})
	b.left -= bytes / bytesPerStep
}
