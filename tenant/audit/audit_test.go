package audit

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

var start = time.Date(2027, 1, 4, 23, 59, 0, 0, time.UTC)

// openAt returns a log whose clock the test sets.
func openAt(t *testing.T) (*Log, *time.Time) {
	now := start
	return Open(filepath.Join(t.TempDir(), Folder), func() time.Time { return now }), &now
}

func entries(t *testing.T, l *Log, trail string, f Filter, limit int) iter.Seq2[Entry, error] {
	t.Helper()
	found, err := l.Entries(t.Context(), trail, f, limit)
	require.NoError(t, err)
	return found
}

func read(t *testing.T, l *Log, trail string, f Filter, limit int) (all []Entry) {
	t.Helper()
	for e, err := range entries(t, l, trail, f, limit) {
		require.NoError(t, err)
		all = append(all, e)
	}
	return all
}

func TestPagesGiveEachMatchOnceAndNewestFirst(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	one, _ := openAt(t)
	var all []Entry
	for i := range 400 {
		all = append(all, Entry{
			ID: fmt.Sprint("e", i), Time: start.Add(time.Duration(random.IntN(60)) * time.Hour), Count: 1,
			Kind: Kinds[random.IntN(2)], Actor: fmt.Sprint("u", random.IntN(3)), TenantID: []string{"", "a", "b"}[random.IntN(3)],
		})
	}
	require.NoError(t, one.Write(all[:250]...))
	require.NoError(t, Open(one.path, one.now).Write(all[150:]...), "another node, which repeats some")
	slices.SortFunc(all, newestFirst)

	for range 20 {
		trail, limit := []string{Everything, "a"}[random.IntN(2)], 3+random.IntN(30)
		f := Filter{Actor: []string{"", "U1"}[random.IntN(2)], Since: start.Add(time.Duration(random.IntN(30)) * time.Hour)}
		f.Until = f.Since.Add(time.Duration(random.IntN(60)) * time.Hour)
		var want, got []string
		for _, e := range all {
			if (trail == Everything || e.TenantID == trail) && (f.Actor == "" || e.Actor == "u1") && e.Time.Compare(f.Since) >= 0 && e.Time.Before(f.Until) {
				want = append(want, e.ID)
			}
		}
		for page := read(t, one, trail, f, limit); len(page) > 0; page = read(t, one, trail, f, limit) {
			require.LessOrEqual(t, len(page), limit)
			for _, e := range page {
				got, f.After = append(got, e.ID), e.Cursor()
			}
		}
		require.Equal(t, want, got)
	}
	for _, bad := range []Filter{{Kind: "other"}, {After: "x"}} {
		_, err := one.Entries(t.Context(), Everything, bad, 1)
		assert.ErrorIs(t, err, repo.ErrInvalid)
	}
}

func TestAFloodIsCountedExactlyInFewEntries(t *testing.T) {
	t.Parallel()
	l, now := openAt(t)
	const seconds, each = 120, 200
	for second := range seconds {
		for i := range each {
			l.Refuse(Entry{Action: "unauthenticated", Target: fmt.Sprint(second, "/", i), Address: fmt.Sprint(i), Tenant: fmt.Sprint(i)})
		}
		if second == 30 {
			l.Refuse(Entry{Action: "forbidden", Actor: "ana", Target: "PUT a"})
		}
		*now = now.Add(time.Second)
		require.NoError(t, l.Flush(false))
	}
	flood, count := read(t, l, Everything, Filter{Action: "unauthenticated"}, 0), 0
	for _, e := range flood {
		count += e.Count
	}
	assert.Equal(t, seconds*each, count)
	assert.LessOrEqual(t, len(flood), 2*(distinctEach+2))
	assert.Equal(t, "PUT a", read(t, l, Everything, Filter{Actor: "ana"}, 0)[0].Target, "a flood hides nobody else's refusal")
}

func TestRefusalsWaitForStorageThatIsAway(t *testing.T) {
	t.Parallel()
	l, _ := openAt(t)
	require.NoError(t, os.WriteFile(l.path, nil, 0o600))
	l.Refuse(Entry{Action: "forbidden"})
	l.Refuse(Entry{Action: "forbidden"})
	require.Error(t, l.Flush(false))
	require.NoError(t, os.Remove(l.path))
	require.NoError(t, l.Flush(true))
	written := read(t, l, Everything, Filter{}, 0)
	require.Len(t, written, 1)
	assert.Equal(t, 2, written[0].Count)
}

func TestATornEndIsNoDamageAndAChangedLineIs(t *testing.T) {
	t.Parallel()
	l, _ := openAt(t)
	require.NoError(t, l.Write(Entry{Actor: "ana"}, Entry{Actor: "ben"}))
	files, err := filepath.Glob(l.Path(Everything) + "/*")
	require.NoError(t, err)
	whole, err := os.ReadFile(files[0])
	require.NoError(t, err)
	check := func(content []byte, readable, problems int) {
		require.NoError(t, os.WriteFile(files[0], content, 0o600))
		require.Len(t, read(t, l, Everything, Filter{}, 0), readable)
		require.NoError(t, Verify(t.Context(), l.path, func(_, _ string) { problems-- }))
		require.Zero(t, problems)
	}
	for cut := 0; cut < len(whole); cut += 7 {
		check(whole[:cut], bytes.Count(whole[:cut], []byte("\n")), 0)
	}
	check(bytes.Replace(whole, []byte("ana"), []byte("eve"), 1), 1, 1)
}

func TestExportsKeepTextAsText(t *testing.T) {
	t.Parallel()
	l, now := openAt(t)
	cells := map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "\t=1": "'\t'=1", "＝1": "'＝1",
		"007": "'007", "1e5": "'1e5", "TRUE": "'TRUE", "mar-1": "'mar-1", "'quoted": "''quoted",
		"a;=1": "a;'=1", "a\n \"=1": "a\n \"'=1", "Zoë, \"東京\" <b>": "Zoë, \"東京\" <b>", "mark-1": "mark-1", "a=b-c": "a=b-c",
	}
	for text := range cells {
		*now = now.Add(time.Second)
		require.NoError(t, l.Write(Entry{Target: text}))
	}
	var asCSV, asJSON bytes.Buffer
	require.NoError(t, WriteCSV(&asCSV, entries(t, l, Everything, Filter{}, 0)))
	require.NoError(t, WriteJSON(&asJSON, entries(t, l, Everything, Filter{}, 0)))
	rows, err := csv.NewReader(&asCSV).ReadAll()
	require.NoError(t, err)
	var exact []Entry
	require.NoError(t, json.Unmarshal(asJSON.Bytes(), &exact))
	require.Len(t, exact, len(cells))
	for i, e := range exact {
		require.Contains(t, cells, e.Target)
		assert.Equal(t, cells[e.Target], rows[i+1][5])
	}
	assert.Len(t, read(t, l, Everything, Filter{Text: "ZOE\u0308"}, 0), 1)

	require.NoError(t, l.Write(Entry{Actor: "long", Target: "a" + strings.Repeat("é", 50_000)}))
	assert.Equal(t, "a"+strings.Repeat("é", 499)+"…", read(t, l, Everything, Filter{Actor: "long"}, 0)[0].Target)
}
