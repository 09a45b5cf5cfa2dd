package lfs

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// AttributesName is the file that says which names are tracked, in its folder and under it.
const AttributesName = ".gitattributes"

// MaxAttributesLine is the longest line of it that git reads.
const MaxAttributesLine = 2047

const blanks = " \t\r\n"

var (
	attributeName = regexp.MustCompile(`^[A-Za-z0-9_.][A-Za-z0-9_.-]*$`)
	quotedPattern = regexp.MustCompile(`^"(?:[^"\\]|\\[abfnrtv\\"]|\\[0-3][0-7]{2})*"`)
)

// setting is one attribute of a line.
type setting struct {
	name, value string
	on          bool // it has no value, - or !, so a macro of that name applies
	off         bool // it has -
}

// builtIn is git's one macro.
var builtIn = map[string][]setting{"binary": {{name: "diff", off: true}, {name: "merge", off: true}, {name: "text", off: true}}}

type rule struct {
	pattern  glob
	settings []setting
}

// Attributes is a .gitattributes file. It is safe to share.
type Attributes struct {
	rules  []rule
	macros map[string][]setting
}

// ParseAttributes passes over the lines that git does.
func ParseAttributes(data []byte) *Attributes {
	a := &Attributes{macros: maps.Clone(builtIn)}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line, _, _ = strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		if len(line) > MaxAttributesLine {
			continue
		}
		pattern, rest := cutPattern(strings.TrimLeft(line, blanks))
		settings, ok := parseSettings(rest)
		macro, isMacro := strings.CutPrefix(pattern, "[attr]")
		switch {
		case !ok || pattern == "" || pattern[0] == '!':
		case isMacro && macro != "":
			a.macros[macro] = settings
		default:
			a.rules = append(a.rules, rule{newGlob(pattern), settings})
		}
	}
	return a
}

// cutPattern returns no pattern for a comment.
func cutPattern(line string) (pattern, rest string) {
	if strings.HasPrefix(line, "#") {
		return "", ""
	}
	if quoted := quotedPattern.FindString(line); quoted != "" {
		if pattern, err := strconv.Unquote(quoted); err == nil {
			return pattern, line[len(quoted):]
		}
	}
	end := strings.IndexAny(line+" ", blanks)
	return line[:end], line[end:]
}

func parseSettings(text string) (settings []setting, ok bool) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(blanks, r) }) {
		name, value, valued := strings.Cut(field, "=")
		s := setting{name: name, value: value, on: !valued}
		if field[0] == '-' || field[0] == '!' {
			s = setting{name: name[1:], off: field[0] == '-'}
		}
		if !attributeName.MatchString(s.name) {
			return nil, false
		}
		settings = append(settings, s)
	}
	return settings, true
}

// Tracked reports whether git gives a file the attribute filter=lfs. files has
// the attributes of each folder on the file's path from the top down, or nil.
func Tracked(files []*Attributes, path []string) bool {
	return lookUp("filter", files, path).value == "lfs"
}

// Lockable reports whether git gives a file the attribute lockable. It takes what Tracked does.
func Lockable(files []*Attributes, path []string) bool {
	s := lookUp("lockable", files, path)
	return s.on || s.value == "true"
}

// Unmergeable reports whether git refuses to merge a file by line: it is binary, -merge or merge=binary. It takes what Tracked does.
func Unmergeable(files []*Attributes, path []string) bool {
	s := lookUp("merge", files, path)
	return s.off || s.value == "binary"
}

// Binary reports whether git compares a file as bytes, whatever it holds: it is binary or -diff. It takes what Tracked does.
func Binary(files []*Attributes, path []string) bool { return lookUp("diff", files, path).off }

func lookUp(attribute string, files []*Attributes, path []string) setting {
	v, name := verdict{attribute: attribute, macros: builtIn}, path[len(path)-1]
	if files[0] != nil {
		v.macros = files[0].macros // git refuses those of other folders
	}
	for depth, file := range slices.Backward(files) {
		if file == nil {
			continue
		}
		for i := len(file.rules) - 1; i >= 0; i-- {
			r := &file.rules[i]
			if r.pattern.mayMatch(name) && slices.ContainsFunc(r.settings, v.matters) && r.pattern.match(path[depth:]) && v.apply(r.settings) {
				return v.found
			}
		}
	}
	return setting{}
}

// verdict meets settings from the last to the first. For each attribute, the first that it meets counts.
type verdict struct {
	macros    map[string][]setting
	met       map[string]bool
	attribute string
	found     setting
}

func (v *verdict) matters(s setting) bool { return s.name == v.attribute || v.macros[s.name] != nil }

// apply reports whether the settings decide the attribute.
func (v *verdict) apply(settings []setting) bool {
	for _, s := range slices.Backward(settings) {
		if s.name == v.attribute {
			v.found = s
			return true
		}
		if v.macros[s.name] == nil || v.met[s.name] {
			continue
		}
		if v.met == nil {
			v.met = map[string]bool{}
		}
		if v.met[s.name] = true; s.on && v.apply(v.macros[s.name]) {
			return true
		}
	}
	return false
}
