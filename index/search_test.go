package index

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/index/extract"
	"github.com/cairnrepo/cairn/repo"
)

func TestQueries(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 2*maxTermBytes)
	n := newNode(t)
	r := n.create("r", files{
		"1":     "list_users $e->getMessage() custom.css #97df14",
		"2":     "users list e getMessage css custom 97df14",
		"3":     "parseHTTPRequestBody max_retry_count sha256Sum URLs report2024 __init__",
		"4":     "東京都の天気予報 서울에서 สวัสดีครับ Go言語 🚀",
		"5":     "天 気 京都 東京",
		"6":     "Crème BRÛLÉE Straße Łódź ΟΔΟΣ Ёлка don’t ｗｉｄｅ cafe\u0301 ﬁnal",
		"7":     "the quick brown\r\n  // fox",
		"8":     "brown the fox, quick",
		"9":     "\xef\xbb\xbfmarked",
		"10":    "\xff\xfes\x00i\x00x\x00t\x00e\x00e\x00n\x00",
		"11":    strings.Repeat(" ", 511) + "é" + strings.Repeat(" ", 510) + "é" + strings.Repeat(" ", 7166) + "écart",
		"12":    "legacy a\xe9\n",
		"13":    long + "a",
		"14":    long + "b",
		"15":    `if a := b; name="x y" { C++ }`,
		"16":    "before a stray\x00after",
		"17":    "\x1b[1;31mfatal\x1b[0m: disk\x1b[32mgreen",
		"18":    "ｶﾞｿﾘﾝ ﾊﾟﾝ バス",
		"19":    "run --force; type:string OR not *.tmp",
		"20":    "Hypo\u00adthek",
		"x.tmp": "",

		"LoanTest.tar.gz":    "",
		"art/logo.final.png": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x02 hidden",
		"empty":              "",
	})
	for query, want := range map[string]string{
		"list_users": "1", "$e->getMessage()": "1", "custom.css": "1", "#97df14": "1",
		"97DF14": "1 2", "users list": "1 2", "GETMESSAGE": "1 2", "message": "1 2", "mess": "",
		"parsehttprequestbody": "3", "http": "3", "httprequest": "3", "HTTPRequestBody": "3", "parseRequest": "",
		"retry_count": "3", "max_count": "", "_count": "3", "sha256": "3", "sum": "3", "urls": "3", "ls": "",
		"2024": "3", "init": "3", "__init__": "3",
		"天気": "4", "天": "4 5", "東京都": "4", "天気予報": "4", "気天": "", "서울": "4", "ครับ": "4", "go言語": "4", "🚀": "4",
		"creme brulee": "6", "CRÈME": "6", "strasse": "6", "lodz": "6", "οδός": "6", "елка": "6", "don't": "6",
		"wide": "6", "café": "6", "cre\u0300me": "6", "final": "6 art/logo.final.png",
		"quick fox": "7 8", "quick absent": "", `"quick brown fox"`: "7", `“Fox quick”`: "8", `"fox, quick`: "8",
		`"quick fox"`: "", `"the quick" fox`: "7", `"he quick"`: "",
		"marked": "9", "sixteen": "10", "ecart": "11", "legacy": "12", long + "a": "13",
		`"a := b"`: "15", "if :=": "15", "if +=": "", `name="x y"`: "15", "c++": "15",
		"logo": "art/logo.final.png", "art/logo": "art/logo.final.png", "hidden": "", "empty": "empty", "7 fox": "7",
		"stray after": "16", "fatal": "17", `"fatal: disk"`: "17", "green": "17", "ガソリン": "18", "パン": "18", "ﾊﾞｽ": "18", "カソリン": "", "ハス": "",
		"qui*": "7 8", "mess*": "1 2", "HTTPRequestBo*": "3", "max_ret*": "3", "max_*": "3", "uick*": "", `"the qui"*`: "7", `"qui*"`: "", "brûl*": "6", "log*": "art/logo.final.png",
		`fox -"quick brown"`: "8", "fox -brown": "", "users -list_users": "2", "final -logo": "6", "users -getMess*": "",
		"marked OR sixteen": "9 10", "fox OR legacy quick": "7 8", `"fox quick" OR "absent word" OR ecart`: "8 11", "marked or sixteen": "", "OR": "19", "not OR": "19",
		"--force": "19", "->": "1", ":=": "15", `"type:string"`: "19", "*.tmp": "19 x.tmp", "after:stray": "", "*": "19",
		"hypothek": "20", "quick AND fox": "7 8", `"quick AND fox"`: "", "type:TAR.gz": "LoanTest.tar.gz", "type:ar.gz": "",
		"*.tar.gz": "LoanTest.tar.gz", "loan*.gz": "LoanTest.tar.gz", "art/*.png": "art/logo.final.png", "*.tar": "",
		"": "", " \t": "", "/.*/": "", `"`: "", `""`: "", "text:fox": "", "fox~9": "", "\x01": "", "\xff": "", "\u0301": "",
	} {
		n.finds(r, query, want)
	}
}

func TestFragments(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{
		"a.html":      "first\r\n\t<b>Crème</b> & crème\r\nlast",
		"b.txt":       strings.Repeat("予", 100) + "天気" + strings.Repeat("報", 100),
		"c.txt":       "ant 1\nant 2\nant 3\nant 4\nbee 5",
		"<d>/pic.png": "\x00",
	})
	for query, want := range map[string][]string{
		"creme":   {"&lt;b&gt;<mark>Crème</mark>&lt;/b&gt; &amp; <mark>crème</mark>"},
		"天気":      {strings.Repeat("予", 26) + "<mark>天気</mark>" + strings.Repeat("報", 26)},
		"ant bee": {"<mark>ant</mark> 1", "<mark>ant</mark> 2", "<mark>bee</mark> 5"},
		`"ant 4"`: {"<mark>ant 4</mark>"},
		"pic":     {"&lt;d&gt;/<mark>pic</mark>.png"},
	} {
		hits := n.hits(query, r)
		require.Len(t, hits, 1, query)
		require.Equal(t, want, hits[0].Fragments, query)
	}
}

// FuzzTextFindsItself holds the index's terms, the query parser and the
// pattern matcher to one idea of a word.
func FuzzTextFindsItself(f *testing.F) {
	for _, seed := range []string{"parseHTTPRequest x_1", "東京 ｶﾞｽ", "ǅ ß½ ㈱", "a\u0323\u0307b", "हिन्दी 葛\ufe00飾", "__ é_É", "\ufd76\ufc5e ｶ\ufe7d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = extract.Compose(text)
		terms := new(analyzer).field(text).terms
		for word := range words(text) {
			c := newClause(word, false)
			require.True(t, c.pattern == "" || c.in(t.Context(), text), "%q", word)
			require.True(t, lettersOf(fold(text)).has(c.letters), "%q", word)
			for _, term := range slices.Concat(slices.Concat(c.words...)...) {
				require.NotNil(t, terms[term.text], "%q lacks %q", word, term.text)
			}
		}
		for _, line := range matchingLines(t.Context(), parse(text, true).clauses, extract.Text{Body: text}, extract.Plain) {
			require.True(t, utf8.ValidString(line.HTML))
			require.Contains(t, line.HTML, "<mark>")
		}
	})
}

func TestNoQueryIsAnError(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	names, random := n.furnish(), rand.New(rand.NewSource(1))
	pieces := strings.Split(` | | |"|“|”|-|*|:|/|\\|(|[|.|_|OR|word|wrod|é|天|2020|path:|ref:|tag:|type:|repo:|after:|author:|locked:|`+"\u0301|\xff|\x00", "|")
	for range 3000 {
		var text strings.Builder
		for range 1 + random.Intn(8) {
			text.WriteString(pieces[random.Intn(len(pieces))])
		}
		result := n.search(Query{Text: text.String(), Repos: names, Typing: random.Intn(2) == 0, Facets: true})
		require.Len(t, result.Hits, result.Total, "%q", text.String())
	}
}

func TestLinesHaveTheirNumbers(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{
		"mixed.txt": "\n\r\nant\rb\nant",
		"flow.bpmn": "<?xml version='1.0' encoding='ISO-8859-1'?>\n<process>\n<b:userTask id='t1'\nname='Check&#10;the cr&#233;dit &amp; \xe2ge'/>\n" +
			"<task name='Pay out'/>\n<textAnnotation><text>Ask &quot;twice&quot;</text></textAnnotation><cut",
	})
	for query, want := range map[string][]Line{
		"ant":                      {{3, "<mark>ant</mark>", ""}, {5, "<mark>ant</mark>", ""}},
		`"check the credit & age"`: {{3, "<mark>Check the crédit &amp; âge</mark>", "userTask"}},
		"pay":                      {{5, "<mark>Pay</mark> out", "task"}},
		`"ask twice"`:              {{6, "<mark>Ask &#34;twice</mark>&#34;", "textAnnotation"}},
		"t1":                       {{3, "&lt;b:userTask id=&#39;<mark>t1</mark>&#39;", ""}},
		"mixed":                    {},
	} {
		hits := n.hits(query, r)
		require.Len(t, hits, 1, query)
		require.Equal(t, want, hits[0].Lines, query)
	}
}

func TestTypingAndTypos(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{"a": "the interest rate", "b": "an interest in rats", "c": "internet", "pictures/sunflower.png": ""})
	secret := n.create("secret", files{"merger": "acquisition interests", "d": "interess 1", "e": "interess 2", "f": "interess 3"})
	n.finds(secret, "acquisition", "merger")
	for text, want := range map[string]string{
		"inter": "a b c", "inter ": "", "interest ra": "a b", `"interest ra`: "a", `"interest ra"`: "", "interest -ra": "a b", "rate OR": "a", "sunf": "pictures/sunflower.png",
	} {
		require.ElementsMatch(t, strings.Fields(want), pathsOf(n.search(Query{Text: text, Repos: []repo.Name{r}, Typing: true}).Hits), text)
	}
	for text, want := range map[string]string{
		"intrest": "interest", "interesz": "interest", `"The intreest rtae" -rats`: `"The interest rate" -rats`, "sunflwr type:png": "sunflower type:png",
		"acquisitoin": "", "mreger": "", "internet rate": "", "intrenet rate": "", "interest": "",
	} {
		require.Equal(t, want, n.search(Query{Text: text, Repos: []repo.Name{r}}).Suggestion, text)
	}
}

func TestRankAndPages(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{
		"z/rate.drl":     "",
		"rate_table.drl": "",
		"rate/other.drl": "",
		"often.txt":      "rate rate rate",
		"b.txt":          "rate " + strings.Repeat("filler ", 500),
		"a.txt":          "rate " + strings.Repeat("filler ", 500),
	})
	want := []string{"z/rate.drl", "rate_table.drl", "rate/other.drl", "often.txt", "a.txt", "b.txt"}
	for offset := 0; offset < 10; offset += 4 {
		result, err := n.Search(t.Context(), Query{Text: "rate", Repos: []repo.Name{r}, Page: Page{4, offset}})
		require.NoError(t, err)
		require.Equal(t, 6, result.Total)
		require.Equal(t, fmt.Sprint(want[min(offset, 6):min(offset+4, 6)]), fmt.Sprint(pathsOf(result.Hits)))
	}
}

func TestOnlyTheGivenRepositoriesAreSearched(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	mine, theirs := n.create("mine", files{"a": "word"}), n.create("theirs", files{"b": "word"})
	empty := n.create("empty", nil)
	require.Len(t, n.hits("word", mine, theirs, mine, empty, named("absent")), 2)

	n.finds(empty, "word", "")

	for want, names := range map[string][]repo.Name{
		`{"total":0,"hits":[]}`: nil,
		`{"total":1,"hits":[{"repo":"acme/mine","ref":"main","path":"a","path_html":"a",
			"lines":[{"number":1,"html":"<mark>word</mark>"}],"fragments":["<mark>word</mark>"]}]}`: {mine},
	} {
		result, err := n.Search(t.Context(), Query{Text: "word", Repos: names})
		require.NoError(t, err)
		got, err := json.Marshal(result)
		require.NoError(t, err)
		require.JSONEq(t, want, string(got))
	}
}

func TestRefusedSearches(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	for _, q := range []Query{{Text: strings.Repeat("a", MaxQueryBytes+1)}, {Page: Page{Limit: -1}}, {Page: Page{Limit: MaxLimit + 1}}, {Page: Page{Offset: -1}}} {
		_, err := n.Search(t.Context(), q)
		require.ErrorIs(t, err, repo.ErrInvalid)
	}
	q := Query{Text: "word", Repos: []repo.Name{n.create("r", files{"a": "word"})}}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := n.Search(cancelled, q)
	require.ErrorIs(t, err, context.Canceled)

	require.NoError(t, n.Close())
	n.Notify(q.Repos[0])
	_, err = n.Search(t.Context(), q)
	require.ErrorIs(t, err, ErrClosed)
}

func TestLargeFiles(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{
		"large.txt":  strings.Repeat(" ", smallFileBytes) + "needle",
		"huge.txt":   strings.Repeat(" ", MaxTextBytes) + "needle",
		"varied.csv": distinctWords(0, maxFileTerms+10) + "needle in aTallHayStack",
	})
	n.finds(r, "needle", "large.txt varied.csv")
	n.finds(r, "huge", "huge.txt")
	n.finds(r, `w7 "needle in" TallHayStack`, "varied.csv")
	n.finds(r, `"in needle"`, "")

	n.finds(r, "aTallH* -absent", "varied.csv")

	sources, _ := n.indexer().freshen(t.Context(), []repo.Name{r}, []string{""})
	require.NoError(t, n.indexer().look(t.Context(), func(l *lookup) {
		require.Empty(t, l.candidates(parse("absent OR lacking*", false), sources), "a file is read although its summary lacks the word")
	}))
}

func TestALargeBinaryIsNotRead(t *testing.T) {
	t.Parallel()
	n := newNode(t, func(t *timing) { t.listing = time.Hour }) // so that nothing resets the count of bytes
	noise, text := make([]byte, 2*unseenBytes), strings.Repeat(" ", unseenBytes)+"needle"
	rand.New(rand.NewSource(1)).Read(noise)
	r := n.create("r", files{".gitattributes": "*.big filter=lfs"})
	n.put(r, files{"a.bin": string(noise), "b.big": string(noise)})
	n.finds(r, "bin OR b.big", "a.bin b.big")
	require.Less(t, n.texts.bytesRead.Load(), int64(unseenBytes))

	n.put(r, files{"c.big": text, "holed.log": string(make([]byte, 2*sampleBytes)) + text})
	n.finds(r, "needle", "c.big holed.log")
}

func TestAMatchIsFoundAtEveryOffset(t *testing.T) {
	t.Parallel()
	for query, written := range map[string]string{"ab": "AB", "x": "x", "a b": "a\tb", "ete": "été", "cafe": "CAFÉ", "de": "dé", "天": "天", "{[": "{["} {
		c := newClause(query, false)
		for before := range 20 {
			for after := range 20 {
				text := strings.Repeat(".", before) + written + strings.Repeat(".", after)
				match, _ := c.find(t.Context(), text, span{0, len(text)})
				require.Equal(t, span{before, before + len(written)}, match, "%q in %q", query, text)
			}
		}
	}
}

func distinctWords(from, count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, "w%d ", from+i)
	}
	return b.String()
}

func TestASearchOutOfTimeSaysSo(t *testing.T) {
	t.Parallel()
	n := newNode(t, func(t *timing) { t.checking = 0 })
	result, err := n.Search(t.Context(), Query{Text: `"a b"`, Repos: []repo.Name{n.create("r", files{"f": "b a"})}})
	require.NoError(t, err)
	require.Equal(t, Result{Hits: []Hit{}, Behind: true}, result)
}

func TestAPhraseIsCheckedOnce(t *testing.T) {
	t.Parallel()
	n := newNode(t, func(t *timing) { t.listing = time.Hour }) // so that nothing resets the count of bytes
	r := n.create("r", files{"a": "os.Open", "b": "Open os", "c": "os.Opened open"})
	n.finds(r, "os.Open", "a")
	n.finds(r, "os.Open*", "a c")
	n.finds(r, "open -os.Open", "b c")

	n.texts.bytesRead.Store(0)
	require.Equal(t, 1, n.search(Query{Text: "os.Open path:a", Repos: []repo.Name{r}, Page: Page{Offset: 1}}).Total)
	require.Zero(t, n.texts.bytesRead.Load())
}

func TestFindingsDoNotPassToANewContent(t *testing.T) {
	t.Parallel()
	n := newNode(t, func(t *timing) { t.grace = 200 * time.Millisecond })
	r := n.create("r", files{"a": "os.Open"})
	n.finds(r, "os.Open", "a")
	n.put(r, files{"a": "other"})
	n.finds(r, "other", "a")
	n.awaitDocuments(n.idOf(r), 1)
	n.put(r, files{"b": "Open os"})
	n.finds(r, "os.Open", "")
}
