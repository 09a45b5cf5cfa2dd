package style

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/cairnrepo/cairn/repo"
)

func TestSoundCSSIsKeptByteForByte(t *testing.T) {
	sheets := []string{
		"", "/* nothing */", "body{color:#123}", "\ufeffa {\r\n  color: red;\r\n}\r\n", `@charset "utf-8"; @layer a, b;`,
		`a::after { content: "http://x \" \e9` + "\r\n" + `url(//y) }" }`, `.a\:b[href^="https://"]:not(.c) { color: red !important;; }`,
		"a { &:hover { top: 0 } b:hover { top: 1px } @media (width > 4rem) { top: 0 } }", ":root { --a: ; --b: { x: y }; --c: a:b }",
		"@font-face { font-family: é; src: local('A'); unicode-range: U+0-7F, u+4?? }", "@keyframes k { from { top: 0 } 50.5% { top: 1px } }",
		`a { background: url(a.png), url( "/b c.png" ), URL(#c), url('../d?e=f:g'), url(""), url(data:image/png;base64,AA//) }`,
		`a { border-image: url(a.png) 30 // 4px }`,
		`a { mask: url("data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>") }`,
		`a { background: image-set("a.png" 1x type("image/png"), url(b.png) 2x, linear-gradient(var(--a), red) 3x) }`,
	}
	own, _ := filepath.Glob("../../web/ui/src/*/*.css")
	require.NotEmpty(t, own)
	for _, path := range own {
		if data, err := os.ReadFile(path); assert.NoError(t, err) && !bytes.Contains(data, []byte("@import")) {
			sheets = append(sheets, string(data))
		}
	}
	for _, sheet := range sheets {
		body, err := Slot{CSS: sheet}.Body("light")
		assert.NoError(t, err, "%.80s", sheet)
		assert.Equal(t, sheet, string(body))
	}
}

func TestBadCSSIsRefusedWithItsLineAndCause(t *testing.T) {
	for sheet, cause := range map[string]string{
		"a { color: red":                   "{ is never closed",
		"a { color: rgb(1, 2 }":            "rgb( is never closed",
		"a {} }":                           "closes nothing",
		"/* a":                             "comment is never closed",
		"/*/":                              "comment is never closed",
		`a { content: "b }`:                "string is not closed",
		`"b\`:                              "string is not closed",
		"a { color red }":                  "begins no declaration",
		"a { color: }":                     "has no value",
		"a { color: red top: 0 }":          "lacks the semicolon",
		"color: red;":                      "outside any rule",
		"a {}; b {}":                       "outside any rule",
		"// brand\na { top: 0 }":           "begins no comment",
		"a { top: 0; // near\n left: 0 }":  "begins no comment",
		"{ top: 0 }":                       "needs a selector",
		"a {}</style><script>b()</script>": "outside any rule",
		"a\x00{}":                          "NUL",
		strings.Repeat("a{", 100_000):      "nested more than",
		"a { top: expression(b()) }":       "script",
		"a { -moz-binding: url(b.xml) }":   "script",
		`@import "a.css";`:                 "@import",
		`@IMPORT url(/a.css);`:             "@import",
		`@\69mport "//other.test";`:        "escape",
		`a { b: \75rl(//other.test) }`:     "escape",
		`a { b: u\rl(//other.test) }`:      "escape",
		`a { b: url(a b) }`:                "malformed",
		`a { b: url(a`:                     "never closed",
		`a { b: u+1url(/*) "*/) url(//other.test)" }`:   "in quotes",
		`a { b: url(https://other.test/a) }`:            "another origin",
		`a { b: url(http:other.test) }`:                 "another origin",
		`a { b: url("javascript:c()") }`:                "another origin",
		`a { b: url(data:text/html,c) }`:                "another origin",
		`a { b: url(" //other.test") }`:                 "another origin",
		"a { b: url('/\t/other.test') }":                "another origin",
		`a { b: url("/\\other.test") }`:                 "another origin",
		`a { --b: url(//other.test) }`:                  "another origin",
		`@font-face { src: url(//other.test) }`:         "another origin",
		`a { b: -webkit-IMAGE-set("//other.test" 1x) }`: "another origin",
		`a { b: image-set(var(--c) 1x) }`:               "written out",
		`a { b: image-set(--c() 1x) }`:                  "written out",
	} {
		_, err := Slot{CSS: "p {}\r\n" + sheet}.Body("dark")
		if assert.ErrorIs(t, err, repo.ErrInvalid, "%.80s", sheet) {
			assert.Regexp(t, `^dark_css, line 2: `, err.Error())
			assert.ErrorContains(t, err, cause, "%.80s", sheet)
		}
	}
	_, err := Slot{CSS: strings.Repeat(" ", MaxCSS+1)}.Body("light")
	assert.ErrorIs(t, err, repo.ErrTooLarge)
}

func TestNoSpellingOfAnotherOriginPasses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	respell := func(text string) (spelt string) {
		for _, r := range text {
			spelt += pick(string(r), string(r), string(r), string(r), strings.ToUpper(string(r)), fmt.Sprintf(`\%x `, r), fmt.Sprintf(`\%06X`, r))
		}
		return spelt
	}
	for range 5000 {
		quote, gap := pick(`"`, "'"), pick("", " ", "\r\n", "\f")
		address := respell(pick("//", "http://", "https:")) + "other.test/a"
		value := pick(respell("url")+"("+gap+address+")", respell(pick("url", "image-set", "src"))+"("+gap+quote+address+quote+")")
		assert.Error(t, checkSheet("a { background:"+pick("", "/**/", "red ")+value+" }"), value)
	}
}

func TestAnyTextIsJudgedWithoutAPanic(t *testing.T) {
	random, passed := rand.New(rand.NewPCG(2, 2)), 0
	parts := strings.Split(`a|{|}|(|)|[|]|:|;|"|'|\|url(|image-set(|/*|*/|@a|--b|u+1|é| |a{b:c}|`+"\n", "|")
	for range 50_000 {
		var sheet string
		for range random.IntN(9) {
			sheet += parts[random.IntN(len(parts))]
		}
		if checkSheet(sheet) == nil {
			passed++
			assert.Error(t, checkSheet(sheet+"\na{b:url(//other.test)}"), "%q hides what follows it", sheet)
		}
	}
	assert.Positive(t, passed)
}

func TestAThemeComesBeforeTheCSSAndStaysLegible(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		maybe := func() string { return []string{"", fmt.Sprintf("#%06x", random.IntN(1<<24))}[random.IntN(2)] }
		c := colourOf(fmt.Sprintf("#%03X", random.IntN(1<<12)))
		assert.GreaterOrEqual(t, c.lettering().contrast(c), legible, c)
		body, err := Slot{Theme{c.String(), maybe(), maybe(), maybe(), maybe(), "'Noto Sans', 微软雅黑"}, "\ufeffa{}"}.Body("light")
		require.NoError(t, err)
		require.NoError(t, checkSheet(string(body)))
		assert.Contains(t, string(body), "--primary: "+c.String())
		assert.Contains(t, string(body), `--font: "Noto Sans", "微软雅黑", sans-serif;`)
		assert.True(t, bytes.HasSuffix(body, []byte("}\na{}")))
	}
	for _, theme := range []Theme{{Primary: "red;}"}, {Text: "#12345"}, {Font: `a"; b: url(//other.test)`}, {Font: "a,,b"}} {
		_, err := Slot{Theme: theme}.Body("light")
		assert.ErrorIs(t, err, repo.ErrInvalid, theme)
	}
}

func TestImages(t *testing.T) {
	picture := func(width int) string {
		var data bytes.Buffer
		require.NoError(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 1))))
		return data.String()
	}
	svg := func(inside string) string {
		return `<svg xmlns="` + svgSpace + `" xmlns:l="http://www.w3.org/1999/xlink">` + inside + `</svg>`
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + svg("<text>é</text>"))
	require.NoError(t, err)
	for data, kind := range map[string]string{
		picture(9): "image/png", wide: "image/svg+xml", "\ufeff" + svg(""): "image/svg+xml",
		`<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE svg PUBLIC "a" "b">` + svg("<text>\xe9</text>"):                  "image/svg+xml",
		svg(`<style><![CDATA[.a{fill:url(#g)}]]></style><use l:href="#a" style="font:'A b'"/><image href="data:image/png,"/>`): "image/svg+xml",
	} {
		file, err := Image("logo", []byte(data))
		assert.NoError(t, err)
		assert.True(t, file.Valid() && file.Holds([]byte(data)) && file.MediaType() == kind, file)
	}
	for data, cause := range map[string]string{
		"": "no PNG", "<html/>": "no PNG", "<svg/>": "xmlns", picture(9)[:20]: "damaged", svg("<g>"): "damaged",
		picture(maxImageSide + 1): "pixels", picture(1) + strings.Repeat(" ", MaxImage): "512 KiB",
		svg("<script>a()</script>"): "script", svg(`<g onLoad="a()"/>`): "script", svg("<foreignObject/>"): "script",
		svg(`<iframe xmlns="` + htmlSpace + `"/>`): "script", svg(`<set attributeName="l:href" to="a"/>`): "script",
		svg(`<a l:href="&#106;avascript:a()"/>`): "outside", svg(`<image href="//other.test/a"/>`): "outside",
		svg(`<g fill="url(//other.test/a)"/>`): "another origin", svg(`<style>@imp<!-- -->ort "a";</style>`): "@import",
		svg("<style><script/></style>"): "more than CSS", `<?xml-stylesheet href="a"?>` + svg(""): "style sheet",
		`<!DOCTYPE svg [<!ATTLIST svg onload CDATA "a()">]>` + svg(""): "DOCTYPE",
	} {
		_, err := Image("logo", []byte(data))
		assert.ErrorContains(t, err, cause, "%.200q", data)
	}
}
