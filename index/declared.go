package index

import (
	"regexp"
	"strings"
	"sync"
)

// How one file refers to another.
const (
	byPath = "path"
	byName = "name"
	byType = "type"
	byRule = "rule"
	byID   = "id"
)

var surestFirst = []string{byPath, byName, byID, byRule, byType}

// A declaration is a name that a file gives to something that others can use.
type declaration struct{ by, name string }

type declarationSyntax struct {
	extensions, by string
	expression     *regexp.Regexp // one of its groups matches the name
}

var declarationSyntaxes = sync.OnceValue(func() []declarationSyntax {
	const (
		rules     = " drl rdrl dslr rdslr "
		processes = " bpmn bpmn2 cmmn xml "
		code      = " java kt scala groovy cs ts tsx js jsx mjs py rb php go rs swift proto graphql "
		modifiers = `(?:(?:public|export|default|abstract|final|sealed|data|open|internal|partial|static|declare|case|pub)\s+)*`
		kinds     = `(?:enum\s+class|class|@?interface|enum|record|struct|trait|object|type|message|service)`
		element   = `<(?:\w+:)?`
		attribute = `\s(?:[^>]*?\s)?`
		value     = `\s*=\s*(?:"([^"]+)"|'([^']+)')`
	)
	syntax := func(extensions, by, expression string) declarationSyntax {
		return declarationSyntax{extensions, by, regexp.MustCompile("(?m)" + expression)}
	}
	return []declarationSyntax{
		syntax(rules, byRule, `^\s*(?:rule|query|ruleflow-group|agenda-group)\s+(?:"([^"\n]+)"|'([^'\n]+)'|([\pL_][\pL\d_]*))`),
		syntax(rules, byRule, `^\s*function\s+\S+\s+(\w+)\s*\(`),
		syntax(rules, byType, `^\s*declare\s+(?:(?:enum|trait)\s+)?(?:\w+\.)*(\p{Lu}[\pL\d_]*)`),
		// Only at the top level, which is indented where a namespace has braces.
		syntax(code, byType, `^`+modifiers+kinds+`\s+(\p{Lu}[\pL\d_]*)`),
		syntax(" cs ", byType, `^\s+public\s+`+modifiers+kinds+`\s+(\p{Lu}[\pL\d_]*)`),
		syntax(processes, byID, element+`(?:process|case)`+attribute+`id`+value),
		syntax(" dmn ", byID, element+`(?:decision|decisionService)`+attribute+`id`+value),
		syntax(" dmn ", byRule, element+`(?:definitions|decision|decisionService|businessKnowledgeModel)`+attribute+`name`+value),
		syntax(" dmn ", byType, element+`itemDefinition`+attribute+`name`+value),
		syntax(" xsd ", byType, element+`(?:complexType|simpleType)`+attribute+`name`+value),
	}
})

func syntaxesFor(path string) (syntaxes []declarationSyntax) {
	for _, s := range declarationSyntaxes() {
		if strings.Contains(s.extensions, " "+strings.ToLower(typeOf(path))+" ") {
			syntaxes = append(syntaxes, s)
		}
	}
	return syntaxes
}

// declarations returns the types, rules and ids that a file declares.
func declarations(path, text string) map[declaration]bool {
	const most, mostBytes = 10_000, 2 << 20
	found := map[declaration]bool{}
	for _, s := range syntaxesFor(path) {
		for _, groups := range s.expression.FindAllStringSubmatch(text[:min(len(text), mostBytes)], most) {
			found[declaration{s.by, strings.Clone(strings.Join(groups[1:], ""))}] = true
		}
	}
	return found
}
