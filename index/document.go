package index

import (
	"bytes"
	"encoding/gob"

	"github.com/blevesearch/bleve/v2/document"
	bleveapi "github.com/blevesearch/bleve_index_api"

	"github.com/cairnrepo/cairn/index/extract"
)

// schema names the form of documents and terms, and how text is extracted. Any
// change to them needs a new value, which makes every node build its index again.
const schema = "4"

const (
	textField    = "text"
	summaryField = "summary"
	keptField    = "kept" // the text itself, where it is slow to extract
)

// A countedField hands bleve terms that are already counted. Its own analysis
// allocates for every occurrence of a word; this does for every distinct one.
type countedField struct {
	*document.TextField
	terms  bleveapi.TokenFrequencies
	length int
	spare  []bleveapi.TokenFreq
}

func (f *countedField) Analyze()                                            {}
func (f *countedField) AnalyzedLength() int                                 { return f.length }
func (f *countedField) AnalyzedTokenFrequencies() bleveapi.TokenFrequencies { return f.terms }

func newField(name string, expectedTerms int) *countedField {
	return &countedField{
		TextField: document.NewTextFieldWithIndexingOptions(name, nil, nil, bleveapi.IndexField),
		terms:     make(bleveapi.TokenFrequencies, expectedTerms),
	}
}

func (f *countedField) add(term string, count int) {
	f.length += count
	entry := f.terms[term]
	if entry == nil && len(f.terms) >= maxFileTerms {
		term = overflowTerm
		entry = f.terms[term]
	}
	if entry == nil {
		if len(f.spare) == 0 {
			f.spare = make([]bleveapi.TokenFreq, 4+len(f.terms)/4)
		}
		entry, f.spare = &f.spare[0], f.spare[1:]
		f.terms[term] = entry
	}
	entry.SetFrequency(entry.Frequency() + count)
}

// An analyzer makes documents, one at a time.
type analyzer struct {
	slots  map[string]int // of words in counts
	counts []wordCount
}

type wordCount struct {
	word  string
	count int
}

// document returns a text's document and the number of terms in it.
func (a *analyzer) document(id string, text extract.Text, keep bool) (doc *document.Document, terms int) {
	field := a.field(text.Body)
	var summary []byte
	if field.terms[overflowTerm] != nil {
		summary = summarize(text.Body)
	}
	var kept bytes.Buffer
	if keep {
		_ = gob.NewEncoder(&kept).Encode(text) // It writes to memory, which does not fail.
	}
	// Segments merge faster when they all have the same fields.
	return document.NewDocument(id).AddField(field).
		AddField(document.NewTextFieldWithIndexingOptions(summaryField, nil, summary, bleveapi.StoreField)).
		AddField(document.NewTextFieldWithIndexingOptions(keptField, nil, kept.Bytes(), bleveapi.StoreField)), len(field.terms)
}

func (a *analyzer) field(text string) *countedField {
	complete := a.count(text)
	f := newField(textField, min(len(a.counts)*3/2, maxFileTerms))
	for _, w := range a.counts {
		eachTerm(w.word, func(term string, _ termKind) { f.add(term, w.count) })
	}
	if !complete {
		f.add(overflowTerm, 1)
	}
	return f
}

// count tallies the words of text, and reports whether there was room for all.
func (a *analyzer) count(text string) bool {
	// Clearing a map takes as long as it is large.
	if a.slots == nil || len(a.slots) > 2048 {
		a.slots = make(map[string]int)
	}
	clear(a.slots)
	clear(a.counts)
	a.counts = a.counts[:0]
	for word := range words(text) {
		if slot, ok := a.slots[word]; ok {
			a.counts[slot].count++
			continue
		}
		if len(a.counts) == maxFileTerms {
			return false
		}
		a.slots[word] = len(a.counts)
		a.counts = append(a.counts, wordCount{word, 1})
	}
	return true
}
