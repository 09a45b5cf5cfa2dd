package index

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/lfs"
)

func sample(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join("extract", "testdata", name))
	require.NoError(t, err)
	return string(content)
}

func TestDocumentsAreFoundByTheirText(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	letter := sample(t, "letter.docx")
	r := n.create("r", files{".gitattributes": "*.xlsx filter=lfs"})
	n.put(r, files{"a.docx": letter, "b.xlsx": sample(t, "rates.xlsx"), "torn.docx": letter[:len(letter)/2], "empty.pdf": "", "a.zip": letter})
	n.finds(r, "mortgage", "a.docx b.xlsx")
	n.finds(r, `"mortgage rate"`, "a.docx")
	n.finds(r, "torn OR empty", "torn.docx empty.pdf")

	n.awaitFlush()
	n.timing.listing = time.Hour // so that nothing resets the count of bytes
	n.restart()
	hit := n.hits("天気", r)[0]
	require.True(t, hit.Document)
	require.Equal(t, []Line{{5, "mortgage <mark>天気</mark>\t4.35\t2026-03-15", "Sheet Rates"}}, hit.Lines)
	require.Zero(t, n.texts.bytesRead.Load(), "a document is read once")
}

func TestAnLFSObjectThatComesLateIsFound(t *testing.T) {
	t.Parallel()
	n := newNode(t, func(t *timing) { t.retry = time.Hour })
	letter := sample(t, "letter.odt")
	text := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(letter)), len(letter))
	r := named("r")
	n.copyIn(r, files{"late.odt": text})
	n.finds(r, "late", "late.odt")
	n.finds(r, "mortgage", "")

	pointer, _ := lfs.ParsePointer([]byte(text))
	require.NoError(t, n.headOf(r).repo().PutLarge(pointer, strings.NewReader(letter)))
	n.finds(r, "mortgage", "late.odt")
	require.Zero(t, n.Progress().Unreadable)
}

func TestASlowDocumentHoldsUpNoText(t *testing.T) {
	t.Parallel()
	n := newNode(t, func(t *timing) { t.patience = 50 * time.Millisecond })
	require.NoError(t, n.indexer().documentLanes.Acquire(t.Context(), 2))
	r := n.create("r", files{"a.docx": sample(t, "letter.docx"), "b.txt": "mortgage"})
	n.put(r, files{"c.txt": "a mortgage"})
	await := func(total int, behind bool) {
		n.eventually(func() bool {
			result, err := n.Search(t.Context(), Query{Text: "mortgage", Repos: []repo.Name{r}})
			return err == nil && result.Total == total && result.Behind == behind
		})
	}
	await(2, true)
	n.indexer().documentLanes.Release(2)
	await(3, false)
}
