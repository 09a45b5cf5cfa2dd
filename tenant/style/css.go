package style

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

const maxNesting = 64

var (
	// In these functions a string is an address.
	loaders = []string{"image-set(", "-webkit-image-set(", "image(", "src("}
	// These properties ran script in old browsers.
	scripted = []string{"behavior", "-ms-behavior", "-moz-binding"}

	closers  = map[css.TokenType]string{css.LeftBraceToken: "}", css.LeftBracketToken: "]", css.LeftParenthesisToken: ")", css.FunctionToken: ")"}
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\f", "\n")

	// These properties may leave out the part between two slashes.
	twoSlashes  = regexp.MustCompile(`(?i)(border-image|mask-border|mask-box-image)$`)
	inlineImage = regexp.MustCompile(`(?i)^data:image/(png|jpeg|gif|webp|avif|svg\+xml)[;,]`)
	// A backslash is an escape or a slash, and a browser drops control characters and leading spaces.
	foreignAddress = regexp.MustCompile(`[\x00-\x1f\\]|^ |^//|^[^/?#]*:`)
)

type token struct {
	kind css.TokenType
	text string
	line int
}

func (t token) refuse(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", t.line, fmt.Sprintf(format, args...))
}

// checkSheet refuses a style sheet that is malformed, or could load or run anything from elsewhere.
func checkSheet(text string) error {
	tokens, err := safeTokens(text)
	if err != nil {
		return err
	}
	return checkRules(tokens, false)
}

// safeTokens returns the tokens that matter, with all brackets in pairs and all addresses checked.
func safeTokens(text string) (tokens []token, err error) {
	text = lineEnds.Replace(strings.TrimPrefix(text, byteOrderMark))
	if at := strings.IndexByte(text, 0); at >= 0 {
		return nil, token{line: 1 + strings.Count(text[:at], "\n")}.refuse("there is a NUL character. Save the text as UTF-8")
	}
	// A string or an address that is never closed fails at the last line end.
	lexer := css.NewLexer(parse.NewInputString(text + "\n\n"))
	var open []token
	for line := 1; ; {
		kind, data := lexer.Next()
		t := token{kind, string(data), line}
		line += strings.Count(t.text, "\n")
		var inside token
		if len(open) > 0 {
			inside = open[len(open)-1]
		}
		if err := t.check(inside); err != nil {
			return nil, err
		}
		switch kind {
		case css.ErrorToken:
			return tokens, nil
		case css.WhitespaceToken, css.CommentToken:
			continue
		case css.RightBraceToken, css.RightBracketToken, css.RightParenthesisToken:
			open = open[:len(open)-1]
		}
		if closers[kind] != "" {
			if open = append(open, t); len(open) > maxNesting {
				return nil, t.refuse("brackets are nested more than %d deep", maxNesting)
			}
		}
		tokens = append(tokens, t)
	}
}

// check judges a token by itself and by the bracket that it is in.
func (t token) check(inside token) error {
	loading := slices.Contains(loaders, strings.ToLower(inside.text))
	switch t.kind {
	case css.ErrorToken:
		if inside.text != "" {
			return inside.refuse("%.40s is never closed by %s", inside.text, closers[inside.kind])
		}
	case css.RightBraceToken, css.RightBracketToken, css.RightParenthesisToken:
		if inside.text == "" {
			return t.refuse("%s closes nothing", t.text)
		} else if closers[inside.kind] != t.text {
			return inside.refuse("%.40s is never closed by %s", inside.text, closers[inside.kind])
		}
	case css.CommentToken:
		if !strings.HasSuffix(t.text, "*/") {
			return t.refuse("a comment is never closed by */")
		}
	case css.BadStringToken:
		return t.refuse("a string is not closed on its line")
	case css.BadURLToken:
		return t.refuse("url() is malformed. Put its address in quotes, and close it")
	case css.StringToken:
		if loading {
			return t.checkAddress(t.text[1 : len(t.text)-1])
		}
	case css.URLToken, css.FunctionToken, css.AtKeywordToken:
		return t.checkCall(loading)
	case css.LeftParenthesisToken:
		if loading { // the lexer splits a custom function into its name and this
			return t.refuse("an image's address must be written out")
		}
	}
	return nil
}

func (t token) checkCall(loading bool) error {
	name, rest, _ := strings.Cut(t.text, "(")
	switch name = strings.ToLower(name); {
	case strings.Contains(name, `\`):
		return t.refuse("%.40s has an escape in its name. Write it plainly", name)
	case name == "@import":
		return t.refuse("@import is not allowed. Paste the rules in")
	case name == "expression":
		return t.refuse("expression() is script, which a style may not run")
	case t.kind != css.URLToken:
		if loading && name != "type" && !strings.HasSuffix(name, "-gradient") {
			return t.refuse("an image's address must be written out, and not come from %.40s()", name)
		}
		return nil
	}
	address, closed := strings.CutSuffix(rest, ")")
	switch address = strings.Trim(address, " \t\n"); {
	case !closed:
		return t.refuse("url( is never closed by )")
	case strings.HasPrefix(address, `"`), strings.HasPrefix(address, "'"):
		address = address[1 : len(address)-1]
	case strings.Contains(address, "/*"): // after some tokens, a browser would see a comment begin
		return t.refuse("put the address in url() in quotes")
	}
	return t.checkAddress(address)
}

func (t token) checkAddress(address string) error {
	if inlineImage.MatchString(address) || !foreignAddress.MatchString(address) {
		return nil
	}
	return t.refuse("%.80q is not a plain path on this server, and a style may load nothing from another origin. Add a picture to the style's images, and name fonts that users have installed", address)
}

// skipGroup returns the index after the token at i, or after the bracket that closes it.
func skipGroup(tokens []token, i int) int {
	for depth := 0; ; i++ {
		switch tokens[i].kind {
		case css.LeftBraceToken, css.LeftBracketToken, css.LeftParenthesisToken, css.FunctionToken:
			depth++
		case css.RightBraceToken, css.RightBracketToken, css.RightParenthesisToken:
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
}

// checkRules checks the shape of a sheet or a block. It knows no property, so that new ones pass.
func checkRules(tokens []token, inBlock bool) error {
	for len(tokens) > 0 {
		first, end, colons := tokens[0], 0, 0
		custom := inBlock && first.kind == css.CustomPropertyNameToken
		for end < len(tokens) && tokens[end].kind != css.SemicolonToken && (custom || tokens[end].kind != css.LeftBraceToken) {
			if tokens[end].kind == css.ColonToken {
				colons++
			}
			end = skipGroup(tokens, end)
		}
		var err error
		if at := slashes(tokens[:end]); at >= 0 && !custom && !twoSlashes.MatchString(first.text) {
			return tokens[at].refuse("// begins no comment in CSS, and would void what follows. Write /* comment */")
		}
		next := min(end+1, len(tokens))
		switch hasBlock := end < len(tokens) && tokens[end].kind == css.LeftBraceToken; {
		case hasBlock && end == 0:
			err = first.refuse("a rule needs a selector before its {")
		case hasBlock:
			next = skipGroup(tokens, end)
			err = checkRules(tokens[end+1:next-1], true)
		case first.kind == css.AtKeywordToken, end == 0 && (inBlock || next == len(tokens)):
		case !inBlock:
			err = first.refuse("%.40q is outside any rule. Write selector { property: value; }", first.text)
		default:
			if err = checkDeclaration(tokens[:end], colons); err != nil {
				err = first.refuse("%.40q %v", first.text, err)
			}
		}
		if err != nil {
			return err
		}
		tokens = tokens[next:]
	}
	return nil
}

// slashes returns the index of the first //, or -1.
func slashes(tokens []token) int {
	for i := 1; i < len(tokens); i++ {
		if tokens[i-1].text == "/" && tokens[i].text == "/" {
			return i - 1
		}
	}
	return -1
}

func checkDeclaration(tokens []token, colons int) error {
	name := tokens[0]
	switch {
	case len(tokens) < 2 || tokens[1].kind != css.ColonToken || name.kind != css.IdentToken && name.kind != css.CustomPropertyNameToken:
		return errors.New("begins no declaration. Write property: value")
	case name.kind == css.CustomPropertyNameToken:
	case slices.Contains(scripted, strings.ToLower(name.text)):
		return errors.New("is script, which a style may not run")
	case len(tokens) == 2:
		return errors.New("has no value")
	case colons > 1:
		return errors.New("lacks the semicolon after its value")
	}
	return nil
}
