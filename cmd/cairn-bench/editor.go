package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"slices"
)

// An editor makes small edits to its own files, one after another, and remembers
// each save that was acknowledged.
type editor struct {
	system system
	client *client
	files  []draft
	name   string // makes every edit of a run differ from all others
	edits  int
	saved  []edit
}

// A draft is a file as it was first read, and as it was last saved.
type draft struct {
	file
	current []byte
}

// An edit is a file with one more line in its middle. Its content can be made
// again at any time, so it is not hashed or kept while the clock runs.
type edit struct {
	file
	line string
}

func (e edit) result() []byte {
	middle := bytes.LastIndexByte(e.content[:len(e.content)/2], '\n') + 1
	return slices.Concat(e.content[:middle], []byte(e.line), e.content[middle:])
}

// newEditor reads the files from the system, as earlier workloads have left them.
func newEditor(s system, c *client, files []file) (*editor, error) {
	e := &editor{system: s, client: c, name: rand.Text()[:8]}
	for _, f := range files {
		content, err := s.read(c, f.path)
		if err != nil {
			return nil, err
		}
		f.content = bytes.Clone(content)
		e.files = append(e.files, draft{f, f.content})
	}
	return e, nil
}

// edit saves the next file.
func (e *editor) edit() error {
	d := &e.files[e.edits%len(e.files)]
	e.edits++
	change := edit{d.file, fmt.Sprintf("// edit %d by %s\n", e.edits, e.name)}
	content := change.result()
	if err := e.system.save(e.client, d.path, d.current, content); err != nil {
		// A save that failed may still have been stored.
		if stored, err := e.system.read(e.client, d.path); err == nil {
			d.current = bytes.Clone(stored)
		}
		return err
	}
	d.current, e.saved = content, append(e.saved, change)
	return nil
}

// countFound returns how many of the edits are among an archive's versions.
func countFound(a archive, versions map[version]bool, edits []edit) int {
	var n int
	for _, e := range edits {
		if versions[version{e.path, a.digest(e.result())}] {
			n++
		}
	}
	return n
}
