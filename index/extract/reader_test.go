package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var roomy = Limits{time.Minute, DefaultLimits.Memory}

func newReader(t *testing.T, limits Limits) *Reader {
	r := NewReader(t.TempDir(), limits)
	t.Cleanup(r.Close)
	return r
}

func sample(t *testing.T, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return content
}

// The samples share a reader, because PDFium takes seconds to compile.
func TestDocuments(t *testing.T) {
	t.Parallel()
	r, random := newReader(t, roomy), rand.New(rand.NewSource(1))
	for name, places := range map[string]map[string]string{
		"letter.docx": {"Lending policy": ":1", "The mortgage rate & crème brûlée": ":2", "left\nright": ":3", "Final offer, Ставка": ":5", "Confidential": "Header:1", "Small print": "Footnotes:3"},
		"letter.odt":  {"Lending policy": ":1", "The mortgage rate & crème brûlée Small print": ":2", "Final offer, Ставка": ":6", "Confidential": "Header or footer:1"},
		"letter.pdf":  {"Lending policy": "Page 1:2", "The mortgage rate & crème brûlée": "Page 1:3", "Final offer, Ставка": "Page 2:2"},
		"rates.xlsx":  {"Lending policy": "Sheet Cover:1", "mortgage 天気\t4.35\t2026-03-15": "Sheet Rates:5", "Final offer": "Sheet Rates:6", "Small print": "Sheet Rates, Comments:1"},
		"rates.ods":   {"Lending policy": "Sheet Cover:1", "mortgage\t天気\t4.35\t2026-03-15": "Sheet Rates:5", "Final offer": "Sheet Rates:6", "Small print": "Sheet Rates:6"},
		"talk.pptx":   {"Lending policy": "Slide 1:1", "Final offer": "Slide 2:2", "Small print": "Slide 2, Notes:1"},
		"talk.odp":    {"Lending policy": "Slide 1:1", "Final offer": "Slide 2:2", "Small print": "Slide 2:3"},
	} {
		content := sample(t, name)
		text, err := r.Read(t.Context(), FormatOf(name), content)
		require.NoError(t, err, name)
		for phrase, want := range places {
			require.Contains(t, text.Body, phrase, name)
			where, line := text.Locate(strings.Index(text.Body, phrase))
			assert.Equal(t, want, fmt.Sprint(where, ":", line), "%q in %s: %q", phrase, name, text.Body)
		}

		_, err = r.Read(t.Context(), FormatOf(name), content[:len(content)/2])
		require.ErrorIs(t, err, ErrIncomplete, name)
		for range 10 {
			damaged := bytes.Clone(content)
			random.Read(damaged[random.Intn(len(damaged)-8):][:8])
			if _, err := r.Read(t.Context(), FormatOf(name), damaged); err != nil {
				require.ErrorIs(t, err, ErrIncomplete, name)
			}
		}
	}
}

// swollen returns an OpenDocument whose content is a start and then many times one text.
func swollen(t *testing.T, start, repeated string, megabytes int) []byte {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	part, err := archive.Create("content.xml")
	require.NoError(t, err)
	_, err = io.WriteString(part, start)
	for chunk := strings.Repeat(repeated, 1<<20/len(repeated)); megabytes > 0 && err == nil; megabytes-- {
		_, err = io.WriteString(part, chunk)
	}
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return content.Bytes()
}

func requireWorking(t *testing.T, r *Reader) {
	r.limits = roomy
	text, err := r.Read(t.Context(), OpenXML, sample(t, "letter.docx"))
	require.NoError(t, err)
	require.Contains(t, text.Body, "mortgage")
}

func TestALongDocumentGivesItsStart(t *testing.T) {
	t.Parallel()
	text, err := newReader(t, roomy).Read(t.Context(), OpenDocument, swollen(t, "<p>first</p>", "<p>"+strings.Repeat("word ", 1000)+"</p>", 20))
	require.ErrorIs(t, err, ErrIncomplete)
	require.True(t, strings.HasPrefix(text.Body, "first\nword"))
	require.InDelta(t, MaxDocumentText, len(text.Body), 1)
}

func TestADocumentThatSwellsCostsOnlyTheChild(t *testing.T) {
	t.Parallel()
	r := newReader(t, Limits{time.Minute, 32 << 20})
	_, err := r.Read(t.Context(), OpenDocument, swollen(t, "<p>", "word ", 128))
	require.ErrorIs(t, err, ErrIncomplete)
	require.ErrorContains(t, err, "too much memory")
	requireWorking(t, r)
}

func TestAReaderOutOfTimeIsEnded(t *testing.T) {
	t.Parallel()
	r := newReader(t, Limits{time.Millisecond, roomy.Memory})
	// A skipped element is read without a look at the clock.
	_, err := r.Read(t.Context(), OpenDocument, swollen(t, "<binary-data>", "<a/>", 32))
	require.ErrorIs(t, err, ErrIncomplete)
	require.ErrorContains(t, err, "takes too long")
	requireWorking(t, r)
}

func TestWhatIsNotTheDocumentsFaultIsNotHeldAgainstIt(t *testing.T) {
	t.Parallel()
	r := newReader(t, roomy)
	requireWorking(t, r)
	r.turn <- struct{}{}
	if r.process != nil { // It may have been idle for long.
		require.NoError(t, r.process.cmd.Process.Signal(syscall.SIGKILL))
	}
	<-r.turn
	_, err := r.Read(t.Context(), OpenXML, sample(t, "letter.docx"))
	require.NotErrorIs(t, err, ErrIncomplete)
	requireWorking(t, r)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = r.Read(cancelled, OpenDocument, swollen(t, "<binary-data>", "<a/>", 32))
	require.Error(t, err)
	require.NotErrorIs(t, err, ErrIncomplete)
}
