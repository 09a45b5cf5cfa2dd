package journal

import (
	"path"
	"time"

	"github.com/cairnrepo/cairn/repo/object"
)

// Scratch is a file that a program keeps beside a branch's files, outside history.
type Scratch struct {
	Ref  string `json:"ref"`
	Path string `json:"path"`
	// Temporary is set for a file that is committed if it outlasts its owner's locks.
	Temporary bool      `json:"temporary,omitempty"`
	Owner     string    `json:"owner"`
	FullName  string    `json:"full_name,omitempty"`
	Email     string    `json:"email,omitempty"`
	Link      string    `json:"link,omitempty"` // the id of the link that it was made through
	ID        ID        `json:"id"`
	Time      time.Time `json:"time"`

	// Its bytes are either in a file of the scratch folder, or at a path in a commit.
	File   string `json:"file,omitempty"`
	Size   int64  `json:"size,omitempty"`
	Commit ID     `json:"commit,omitzero"`
	From   string `json:"from,omitempty"`

	// Vacated is the file in the same folder that was moved here, and that is missing for Owner alone until it is replaced.
	Vacated string `json:"vacated,omitempty"`
}

// ScratchKind starts the keys of all temporary files, or of all others.
func ScratchKind(temporary bool) string {
	if temporary {
		return "t"
	}
	return "l"
}

// ScratchUnder starts the keys of one kind at any depth in a folder. With a NUL it starts those of the folder's own entries.
func ScratchUnder(temporary bool, ref, folder string) string {
	if folder != "" {
		folder += "/"
	}
	return ScratchKind(temporary) + ref + "\x00" + object.Fold(folder)
}

// Key orders scratch files by kind, branch and folder, whatever their spelling.
func (s Scratch) Key() string {
	folder, name := path.Split(s.Path)
	return ScratchUnder(s.Temporary, s.Ref, "") + object.Fold(folder) + "\x00" + object.Fold(name)
}

// SetScratch sets the scratch file with a key. Nil removes it.
func (s *State) SetScratch(key string, file *Scratch) {
	if file == nil {
		s.Scratch.Delete(key)
	} else {
		s.Scratch.Set(key, *file)
	}
}
