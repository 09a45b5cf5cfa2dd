package merge

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// shown writes a conflict as <mine|theirs>.
func shown(merged []Part) (text string) {
	for _, p := range merged {
		if text += p.Text; p.Conflict != nil {
			text += "<" + p.Mine + "|" + p.Theirs + ">"
		}
	}
	return text
}

func TestTexts(t *testing.T) {
	for name, c := range map[string][4]string{
		"apart":                      {"a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"},
		"neighbouring rows":          {"a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\n", "<A\nb\n|a\nB\n>c\n"},
		"the same change":            {"a\nb\n", "a\nB\n", "a\nB\n", "a\nB\n"},
		"one line":                   {"a\nb\nc\n", "a\nX\nc\n", "a\nY\nc\n", "a\n<X\n|Y\n>c\n"},
		"changed and deleted":        {"a\nb\nc\n", "a\nX\nc\n", "a\nc\n", "a\n<X\n|>c\n"},
		"added at one place":         {"a\n", "a\nx\nm\n", "a\nx\nt\n", "a\nx\n<m\n|t\n>"},
		"mine is in theirs already":  {"a\nb\n", "a\nX\nb\n", "a\nX\nY\n", "a\nX\n<b\n|Y\n>"},
		"they changed the endings":   {"a\nb\nc\n", "A\nb\nc\n", "a\r\nb\r\nC\r\n", "A\nb\r\nC\r\n"},
		"old Mac endings":            {"a\rb\rc", "A\rb\rc", "a\rb\rC", "A\rb\rC"},
		"added after a cut-off line": {"a\n", "a\nb\n", "x", "<a\nb\n|x>"},
		"both made the file":         {"", "m", "t", "<m|t>"},
		"emptied":                    {"a\n", "", "a\n", ""},
	} {
		require.Equal(t, c[3], shown(Texts(c[0], c[1], c[2])), name)
	}
}

func TestNoChangeIsLostOrInvented(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		// Each keeps, replaces, deletes or adds to each line, and every line is unique.
		var base string
		var sides [2]string
		var typed, dropped []string
		for i := range random.IntN(12) {
			line := fmt.Sprintf("line %d\n", i)
			base += line
			for who := range sides {
				own := fmt.Sprintf("typed %d by %d\n", i, who)
				switch random.IntN(12) {
				case 0:
					sides[who], typed, dropped = sides[who]+own, append(typed, own), append(dropped, line)
				case 1:
					dropped = append(dropped, line)
				case 2:
					sides[who], typed = sides[who]+line+own, append(typed, own)
				default:
					sides[who] += line
				}
			}
		}
		merged := Texts(base, sides[0], sides[1])
		for _, line := range typed {
			require.Equal(t, 1, strings.Count(shown(merged), line))
		}
		text, clean := Clean(merged)
		swapped, alsoClean := Clean(Texts(base, sides[1], sides[0]))
		require.Equal(t, []any{text, clean}, []any{swapped, alsoClean})
		for line := range strings.Lines(base) {
			if clean {
				require.Equal(t, !strings.Contains(strings.Join(dropped, ""), line), strings.Contains(text, line))
			}
		}
	}
}

func TestOneSidedChangesComeBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func() (text string) {
		for range random.IntN(30) {
			text += []string{"a", "é", "\n", "\n", "\r\n", "\r"}[random.IntN(6)]
		}
		return text
	}
	for range 3000 {
		base, changed := text(), text()
		require.Equal(t, changed, shown(Texts(base, changed, base)))
		require.Equal(t, changed, shown(Texts(base, base, changed)))
		require.Equal(t, changed, shown(Texts(base, changed, changed)))
	}
}

func TestMoreLinesThanBasicCharacters(t *testing.T) {
	var base strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&base, "<%d>\n", i)
	}
	mine, theirs := strings.NewReplacer("<1>", "m", "<199990>", "m"), strings.NewReplacer("<60000>", "t")
	text, _ := Clean(Texts(base.String(), mine.Replace(base.String()), theirs.Replace(base.String())))
	require.True(t, text == mine.Replace(theirs.Replace(base.String())))
}

// Excel writes a row of separators for each empty one that has a format.
func TestAMillionEmptyRows(t *testing.T) {
	rows := strings.Repeat(",,,\n", 500_000)
	text := func(first, middle, last string) string {
		return first + "\n" + rows + middle + "\n" + rows + last + "\n"
	}
	merged, _ := Clean(Texts(text("a", "b", "c"), text("A", "b", "C"), text("a", "B", "c")))
	require.True(t, merged == text("A", "B", "C"))
}
