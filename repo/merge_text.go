package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/merge"
	"github.com/cairnrepo/cairn/repo/object"
)

// Hunk is a stretch of a text that conflicts: lines that are not in question, or else what each has.
type Hunk struct {
	Same   *string `json:"same,omitempty"`
	Source *string `json:"source,omitempty"`
	Target *string `json:"target,omitempty"`
	Base   *string `json:"base,omitempty"`
}

// Choice settles one hunk: with a side's lines, with both (the target's first), or with a text.
type Choice struct {
	Take string  `json:"take,omitempty"`
	Text *string `json:"text,omitempty"`
}

// read returns a blob as git has it, unless it is over a limit. The zero id is empty.
func (m *merger) read(id ObjectID, limit int64) (data []byte, fits bool, err error) {
	if m.ctx.Err() != nil {
		return nil, false, context.Cause(m.ctx)
	} else if made := m.made[id]; made != nil {
		return made.blob.Data, true, nil
	} else if id.IsZero() {
		return nil, true, nil
	}
	if data, fits, err = m.objects.SmallBlob(id); fits || err != nil {
		return data, fits, err
	}
	if size, err := m.repo.objects.Size(id); err != nil || size > limit {
		return nil, false, err
	}
	data, err = m.repo.objects.Blob(id)
	return data, true, err
}

func (m *merger) keep(data []byte) *Content {
	content := Bytes(data)
	m.made[content.id], m.bytes = content, m.bytes+len(data)
	return content
}

// charset is how a file stores its text.
type charset struct {
	name  string
	codec encoding.Encoding
}

var (
	ascii    = charset{"ASCII", encoding.Nop}
	unmarked = charset{"UTF-8", encoding.Nop}
	marked   = charset{"UTF-8", unicode.UTF8BOM}
	latin    = charset{"Windows-1252", charmap.Windows1252}
	utf16LE  = charset{"UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)}
	utf16BE  = charset{"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)}
)

func charsetOf(content []byte) charset {
	switch {
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		return utf16LE
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		return utf16BE
	case !utf8.Valid(content):
		return latin
	case bytes.HasPrefix(content, []byte("\ufeff")):
		return marked
	case utf8.RuneCount(content) < len(content):
		return unmarked
	}
	return ascii
}

// textVersions are the base's, the target's and the source's content of a file.
type textVersions [3]string

// readVersions returns nil unless all three can be merged by line. A large file's pointer cannot.
func (m *merger) readVersions(ids [3]ObjectID) (*textVersions, error) {
	var v textVersions
	for i, id := range ids {
		data, fits, err := m.read(id, MaxDraftSize)
		if _, pointer := lfs.ParsePointer(data); err != nil || !fits || pointer {
			return nil, err
		}
		if v[i] = string(data); tooManyLines(v[i]) {
			return nil, nil
		}
	}
	return &v, nil
}

// decoded returns the versions as text, and the charset that their merge has. It returns nil if decoding would lose a byte.
func (v textVersions) decoded() (*textVersions, charset) {
	var sets [3]charset
	for i, content := range v {
		text, isText := Text([]byte(content))
		sets[i] = charsetOf([]byte(content))
		if again, err := sets[i].codec.NewEncoder().String(text); !isText || err != nil || again != content {
			return nil, charset{}
		}
		v[i] = text
	}
	set, _ := threeWay(sets[0], sets[1], sets[2])
	if set == ascii && (sets[1] == latin || sets[2] == latin) { // a side that has no accent left has not chosen a charset
		set = latin
	}
	return &v, set
}

// mergeTexts returns the merge of a file that both have changed, or else its resolution by hunks, or nil.
func (t *treeMerge) mergeTexts(ids [3]ObjectID, path string) (*Content, error) {
	if content, known := t.texts[ids]; content != nil || known && t.resolutions[path].Hunks == nil {
		return content, nil
	}
	if t.bytes > maxSaveBytes {
		return nil, errSaveTooLarge()
	}
	v, err := t.readVersions(ids)
	if v == nil {
		return nil, err
	}
	if merged, clean := v.merged(); clean {
		t.texts[ids] = t.keep([]byte(merged))
		return t.texts[ids], nil
	}
	t.texts[ids] = nil
	choices := t.resolutions[path].Hunks
	if choices == nil || t.ofBases {
		return nil, nil
	}
	resolved, err := v.resolved(choices, path)
	if err != nil {
		return nil, err
	}
	return t.keep([]byte(resolved)), nil
}

// merged merges bytes, as git does. Only UTF-16, in which git sees no lines, is decoded first, if all versions have it.
func (v textVersions) merged() (string, bool) {
	if !strings.Contains(v[0], "\x00") && !strings.Contains(v[1], "\x00") && !strings.Contains(v[2], "\x00") {
		return merge.Clean(merge.Exactly(v[0], v[1], v[2]))
	}
	texts, set := v.decoded()
	if texts == nil || slices.ContainsFunc(v[:], func(content string) bool { return content != "" && charsetOf([]byte(content)) != set }) {
		return "", false
	}
	text, clean := merge.Clean(merge.Exactly(texts[0], texts[1], texts[2]))
	text, err := set.codec.NewEncoder().String(text)
	return text, clean && err == nil
}

// hunks returns what a person has to choose from, or nil if this is no text. A
// change of line endings or of the charset is then no longer in the way.
func (v textVersions) hunks() (hunks []Hunk) {
	texts, _ := v.decoded()
	if texts == nil {
		return nil
	}
	for _, p := range merge.Texts(texts[0], texts[1], texts[2]) {
		if p.Conflict == nil {
			hunks = append(hunks, Hunk{Same: &p.Text})
		} else {
			hunks = append(hunks, Hunk{Source: &p.Theirs, Target: &p.Mine, Base: &p.Base})
		}
	}
	return hunks
}

var lineEnding = regexp.MustCompile(`\r\n|\r|\n`)

func (v textVersions) resolved(choices []Choice, path string) (string, error) {
	texts, set := v.decoded()
	if texts == nil {
		return "", Errorf(ErrInvalid, "%.200q is no text, so it has no hunks. Choose a side.", path)
	}
	var endings [3]string
	for i, text := range texts {
		endings[i] = cmp.Or(lineEnding.FindString(text), endings[0])
	}
	ending, _ := threeWay(endings[0], endings[1], endings[2])
	ending = cmp.Or(ending, "\n")
	var out strings.Builder
	hunks, asked := v.hunks(), 0
	for i, h := range hunks {
		if h.Same != nil {
			out.WriteString(*h.Same)
		} else if asked++; asked <= len(choices) {
			text, err := choices[asked-1].of(h, ending)
			if err != nil {
				return "", err
			}
			if i < len(hunks)-1 {
				text = ended(text, ending)
			}
			out.WriteString(text)
		}
	}
	if asked != len(choices) {
		return "", Errorf(ErrInvalid, "%.200q has %d conflicting hunks, and its resolution has %d. Send one choice for each.", path, asked, len(choices))
	}
	text := out.String()
	if endings[1] != endings[2] {
		text = lineEnding.ReplaceAllLiteralString(text, ending)
	}
	encoded, err := set.codec.NewEncoder().String(text)
	if err != nil {
		return "", Errorf(ErrInvalid, "%.200q is stored as %s, which lacks a character of your resolution. Leave that out, or choose a side.", path, set.name)
	}
	return encoded, nil
}

// ended keeps the last line of a text apart from what follows.
func ended(text, ending string) string {
	if text == "" || strings.HasSuffix(text, "\n") || strings.HasSuffix(text, "\r") {
		return text
	}
	return text + ending
}

func (c Choice) of(h Hunk, ending string) (string, error) {
	switch {
	case c.Text != nil && c.Take == "":
		text := lineEnding.ReplaceAllLiteralString(*c.Text, ending)
		if ended(*h.Source, ending) == *h.Source && ended(*h.Target, ending) == *h.Target {
			text = ended(text, ending) // as both sides are
		}
		return text, nil
	case c.Text != nil:
	case c.Take == string(Source):
		return *h.Source, nil
	case c.Take == string(Target):
		return *h.Target, nil
	case c.Take == "both":
		return ended(*h.Target, ending) + *h.Source, nil
	}
	return "", Errorf(ErrInvalid, "Each hunk needs either a text, or take with source, target or both.")
}

// An answer has the hunks of this much text. The conflicts past it have theirs when they are asked for by path.
const maxHunkBytes = 16 << 20

// explain returns the conflicts, or the one at a path, with all that a person needs to resolve them.
func (t *treeMerge) explain(only string) ([]Conflict, error) {
	all, room := []Conflict{}, maxHunkBytes
	for _, path := range t.conflictPaths() {
		if only != "" && path != only {
			continue
		}
		c := *t.conflicts[path]
		var errs [2]error
		c.Target, errs[0] = t.describe(c.files[0])
		c.Source, errs[1] = t.describe(c.files[1])
		if err := errors.Join(errs[:]...); err != nil {
			return nil, err
		}
		if c.texts != nil && room > 0 {
			v, err := t.readVersions(*c.texts)
			if err != nil {
				return nil, err
			} else if v != nil {
				c.Hunks, room = v.hunks(), room-len(v[1])-len(v[2])
			}
			if len(c.Hunks) == 1 && c.Hunks[0].Same != nil {
				c.Reason = "Both changed this file, and one of them its line endings or its encoding. Apart from that, the changes fit together."
			}
		}
		all = append(all, c)
	}
	return all, nil
}

func (t *treeMerge) describe(v version) (*ConflictFile, error) {
	if !v.exists() {
		return nil, nil
	}
	file := &ConflictFile{Path: object.Show(v.path), ID: v.id.String()}
	if typeOf(v.mode) == Submodule {
		return file, nil
	}
	data, fits, err := t.read(v.id, 0)
	if p, pointer := lfs.ParsePointer(data); pointer {
		file.Size = p.Size
	} else if file.Size = int64(len(data)); !fits && err == nil {
		file.Size, err = t.repo.objects.Size(v.id)
	}
	return file, err
}
