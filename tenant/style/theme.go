package style

import (
	"encoding/hex"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Theme is a few colours, as #rgb or #rrggbb, and a font. What is empty stays as Cairn has it.
type Theme struct {
	// Primary fills the main buttons, and Accent colours links and the focus.
	Primary    string `json:"primary,omitempty"`
	Accent     string `json:"accent,omitempty"`
	Header     string `json:"header,omitempty"`
	Background string `json:"background,omitempty"`
	Text       string `json:"text,omitempty"`
	// Font is the names of font families, with commas between.
	Font string `json:"font,omitempty"`
}

// colour is red, green and blue, from 0 to 255.
type colour [3]float64

// The UI's own page and text, on a light and on a dark screen.
var (
	white, ink = colour{0xff, 0xff, 0xff}, colour{0x1f, 0x23, 0x28}
	night      = colour{0x0f, 0x14, 0x1a}
	black      = colour{}
)

// legible is the contrast that WCAG asks of text.
const legible = 4.5

var (
	colourPattern = regexp.MustCompile(`^#([0-9a-fA-F]{3}){1,2}$`)
	familyPattern = regexp.MustCompile(`^[\pL\pM\pN][\pL\pM\pN _.-]*$`) // with a count, it takes megabytes to compile
	genericFonts  = []string{"serif", "sans-serif", "monospace", "cursive", "fantasy", "system-ui", "ui-serif", "ui-sans-serif", "ui-monospace", "ui-rounded"}
)

const maxFamilies = 10

func colourOf(text string) (c colour) {
	digits := text[1:]
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	parts, _ := hex.DecodeString(digits) // it has matched colourPattern
	return colour{float64(parts[0]), float64(parts[1]), float64(parts[2])}
}

func (c colour) String() string { return fmt.Sprintf("#%02x%02x%02x", int(c[0]), int(c[1]), int(c[2])) }

func (c colour) towards(other colour, share float64) colour {
	for i := range c {
		c[i] = math.Round(c[i] + (other[i]-c[i])*share)
	}
	return c
}

func (c colour) luminance() (sum float64) {
	for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
		if v := c[i] / 255; v <= 0.04045 {
			sum += weight * v / 12.92
		} else {
			sum += weight * math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	return sum
}

func (c colour) contrast(other colour) float64 {
	a, b := c.luminance()+0.05, other.luminance()+0.05
	return max(a, b) / min(a, b)
}

func (c colour) dark() bool { return c.contrast(white) > c.contrast(black) }

// on returns the colour nearest to c that can be read on a ground.
func (c colour) on(ground colour) colour {
	extreme := black
	if ground.dark() {
		extreme = white
	}
	for step := range 20 {
		if mixed := c.towards(extreme, float64(step)/20); mixed.contrast(ground) >= legible {
			return mixed
		}
	}
	return extreme
}

// lettering is the colour of text on c.
func (c colour) lettering() colour {
	if c.dark() {
		return white
	}
	return ink.on(c)
}

func (c colour) scheme() string {
	if c.dark() {
		return "dark"
	}
	return "light"
}

// palette derives the UI's greys from a ground and its text.
func palette(ground, text colour) string {
	hover := ground.towards(text, 0.08)
	return fmt.Sprintf("  --surface: %s;\n  --raised: %s;\n  --hover: %s;\n  --border: %s;\n  --text: %s;\n  --muted: %s;\n",
		ground, ground.towards(text, 0.04), hover, ground.towards(text, 0.22), text, ground.towards(text, 0.7).on(hover))
}

// css returns nothing for an empty theme.
func (t Theme) css() (string, error) {
	for _, field := range [][2]string{{"primary", t.Primary}, {"accent", t.Accent}, {"header", t.Header}, {"background", t.Background}, {"text", t.Text}} {
		if field[1] != "" && !colourPattern.MatchString(field[1]) {
			return "", fmt.Errorf("%s must be a colour such as #1d6fb8, not %.40q", field[0], field[1])
		}
	}
	root, rules := t.page()
	if t.Primary != "" {
		root += fmt.Sprintf("  --primary: %s;\n  --on-primary: %s;\n", colourOf(t.Primary), colourOf(t.Primary).lettering())
	}
	if t.Font != "" {
		families, err := fontList(t.Font)
		if err != nil {
			return "", err
		}
		root += "  --font: " + families + ";\n"
	}
	if t.Header != "" {
		ground := colourOf(t.Header)
		rules += fmt.Sprintf(".site-header {\n%s  --accent: var(--text);\n  color-scheme: %s;\n  background: %s;\n  color: var(--text);\n}\n",
			palette(ground, ground.lettering()), ground.scheme(), ground)
	}
	if root != "" {
		root = ":root {\n" + root + "}\n"
	}
	return root + rules, nil
}

// page returns the declarations and rules for the page's colours. A light slot may serve on a dark screen,
// so a given background or text settles the scheme, and an accent alone gets a shade for the other one.
func (t Theme) page() (root, rules string) {
	fixed := t.Background != "" || t.Text != ""
	if fixed {
		ground := white
		if t.Background != "" {
			ground = colourOf(t.Background)
		} else if !colourOf(t.Text).dark() {
			ground = night
		}
		text := ground.lettering()
		if t.Text != "" {
			text = colourOf(t.Text)
		}
		root, rules = palette(ground, text), ":root, :root[data-theme] {\n  color-scheme: "+ground.scheme()+";\n}\n"
	}
	if t.Accent == "" {
		return root, rules
	}
	switch accent := colourOf(t.Accent); {
	case fixed:
		root += fmt.Sprintf("  --accent: %s;\n", accent)
	case accent.dark():
		root += fmt.Sprintf("  --accent: light-dark(%s, %s);\n", accent, accent.on(night.towards(white, 0.1)))
	default:
		root += fmt.Sprintf("  --accent: light-dark(%s, %s);\n", accent.on(white.towards(ink, 0.1)), accent)
	}
	return root + "  --accent-soft: color-mix(in srgb, var(--accent) 10%, var(--surface));\n", rules
}

func fontList(text string) (string, error) {
	families := strings.Split(text, ",")
	if len(families) > maxFamilies {
		return "", fmt.Errorf("font may name %d families", maxFamilies)
	}
	for i, family := range families {
		family = strings.Trim(family, ` "'`)
		switch {
		case slices.Contains(genericFonts, strings.ToLower(family)), family == "-apple-system":
			families[i] = family
		case familyPattern.MatchString(family) && utf8.RuneCountInString(family) <= 100:
			families[i] = `"` + family + `"`
		default:
			return "", fmt.Errorf("font must name families, such as Georgia, serif, and %.40q is none", family)
		}
	}
	if strings.HasPrefix(families[len(families)-1], `"`) { // for a device that has none of them
		families = append(families, "sans-serif")
	}
	return strings.Join(families, ", "), nil
}
