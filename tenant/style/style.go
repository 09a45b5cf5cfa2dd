// Package style turns what an operator writes into the files of a style, and refuses what is unsafe.
//
// A style has a light Slot and may have a dark one. Each becomes a body of CSS: its Theme, then
// its free CSS. Bodies and images are Files, named by their SHA-256. None can run script or load
// from another origin.
package style

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"regexp"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

// The limits of one style.
const (
	MaxCSS       = 512 << 10
	MaxImage     = 512 << 10
	MaxImages    = 16
	maxImageSide = 4096
)

const byteOrderMark = "\ufeff"

// File is the name of a body or an image: its SHA-256 in hex, and the extension of its type.
type File string

// Empty is the body of a tenant without a style.
var Empty = FileOf(nil, ".css")

var (
	mediaTypes = map[string]string{
		".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
		".png": "image/png", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp",
	}
	hashPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// FileOf names some bytes.
func FileOf(data []byte, extension string) File {
	sum := sha256.Sum256(data)
	return File(hex.EncodeToString(sum[:]) + extension)
}

// Hash is the name without its extension.
func (f File) Hash() string { return strings.TrimSuffix(string(f), path.Ext(string(f))) }

// MediaType is what the file is served as.
func (f File) MediaType() string { return mediaTypes[path.Ext(string(f))] }

// Valid reports whether a file could have this name.
func (f File) Valid() bool { return hashPattern.MatchString(f.Hash()) && f.MediaType() != "" }

// Holds reports whether these are the file's bytes.
func (f File) Holds(data []byte) bool { return FileOf(data, path.Ext(string(f))) == f }

// Slot is the look for a light or a dark screen.
type Slot struct {
	Theme Theme
	CSS   string
}

// Body returns the slot's CSS as it is served. Errors call its parts NAME_theme and NAME_css.
func (s Slot) Body(name string) ([]byte, error) {
	if len(s.CSS) > MaxCSS {
		return nil, repo.Errorf(repo.ErrTooLarge, "%s_css has %d bytes, and may have %d KiB. Add pictures as images, not as data: addresses.", name, len(s.CSS), MaxCSS>>10)
	}
	if err := checkSheet(s.CSS); err != nil {
		return nil, repo.Errorf(repo.ErrInvalid, "%s_css, %v.", name, err)
	}
	themed, err := s.Theme.css()
	if err != nil {
		return nil, repo.Errorf(repo.ErrInvalid, "%s_theme: %v.", name, err)
	}
	if themed == "" {
		return []byte(s.CSS), nil
	}
	return []byte(themed + strings.TrimPrefix(s.CSS, byteOrderMark)), nil // in the middle, the mark would spoil a rule
}

// ErrOverAllLimits refuses a draft that is too large to be worth reading.
var ErrOverAllLimits = repo.Errorf(repo.ErrTooLarge, "The style is too large. It may have %d images of %d KiB each, and %d KiB of CSS in each slot.", MaxImages, MaxImage>>10, MaxCSS>>10)
