package index

import (
	"strings"

	"github.com/blevesearch/bleve/v2/document"
	bleveapi "github.com/blevesearch/bleve_index_api"

	"github.com/cairnrepo/cairn/repo"
)

// schema names the form of documents, terms and positions. Any change to them
// needs a new value, which makes every node build its index again.
const schema = "2"

const (
	repoField    = "repo"
	nameField    = "name"
	textField    = "text"
	summaryField = "summary"
)

// A docID is a repository's id, a NUL, a blob's id and a path. With the blob
// in it, a list of ids says exactly what the index holds.
type docID string

const blobIDBytes = len(repo.ObjectID{})

// newDocID names an entry's document. Links and submodules have no text, and
// so no blob.
func newDocID(repoID, path string, entry repo.Entry) docID {
	var blob repo.ObjectID
	if entry.Type == repo.File {
		blob = entry.ID
	}
	return docID(repoID + "\x00" + string(blob[:]) + path)
}

func (id docID) repo() string {
	return string(id[:strings.IndexByte(string(id), 0)])
}

func (id docID) blob() (blob repo.ObjectID) {
	copy(blob[:], id[len(id.repo())+1:])
	return blob
}

func (id docID) path() string {
	return string(id[len(id.repo())+1+blobIDBytes:])
}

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

// document returns a file's document and the number of terms in it.
func (a *analyzer) document(id docID, text string) (doc *document.Document, terms int) {
	owner := newField(repoField, 1)
	owner.add(id.repo(), 1)
	doc = document.NewDocument(string(id))
	name, content := a.field(nameField, compose(id.path())), a.field(textField, text)
	var summary []byte
	if content.terms[overflowTerm] != nil {
		summary = summarize(text)
	}
	// Segments merge faster when they all have the same fields.
	doc.AddField(owner).AddField(name).AddField(content).
		AddField(document.NewTextFieldWithIndexingOptions(summaryField, nil, summary, bleveapi.StoreField))
	return doc, len(name.terms) + len(content.terms)
}

func (a *analyzer) field(name, text string) *countedField {
	complete := a.count(text)
	f := newField(name, min(len(a.counts)*3/2, maxFileTerms))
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
