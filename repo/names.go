package repo

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cairnrepo/cairn/repo/refs"
)

// Limits on names.
const (
	maxSegment    = 255
	maxPath       = 4096
	maxBranchName = 200
)

// Name is where users find a repository.
type Name struct{ Tenant, Repo string }

// Control is the repository of accounts and tenants. No URL can name it.
var Control = Name{stateFolder, "control"}

func (n Name) String() string { return n.Tenant + "/" + n.Repo }

func (n Name) home() string { return n.Tenant + "/" + n.Repo + ".git" }

func nameAt(home string) Name {
	tenant, repo, _ := strings.Cut(strings.TrimSuffix(home, ".git"), "/")
	return Name{tenant, repo}
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$`)

// CheckName refuses what cannot be the name of a new tenant, repository or user.
func CheckName(what, name string) error {
	if !plainName.MatchString(name) {
		return Errorf(ErrInvalid, "%.80q cannot be the name of a %s. Use 1 to 63 letters, digits, - and _, starting with a letter or digit.", name, what)
	}
	return nil
}

// servable reports whether a folder that an admin made can be a tenant or repository.
func servable(name string) bool {
	return name != "" && name[0] != '.' && name != "lost+found" && len(name) <= maxSegment-len(".git") &&
		!strings.ContainsAny(name, "/\x00") && utf8.ValidString(name)
}

// splitPath returns the segments of a path that could exist. The root has none.
func splitPath(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	if strings.Count(path, "/") > maxPath/2 {
		return nil, errLongPath(path)
	}
	segments := strings.Split(path, "/")
	for _, segment := range segments {
		if segment == "" || segment == "." || segment == ".." || strings.Contains(segment, "\x00") {
			return nil, Errorf(ErrInvalid, "%.200q is not a path: no part of it may be empty, . or .., or hold a NUL.", path)
		}
	}
	return segments, nil
}

func errLongPath(path string) error {
	return Errorf(ErrInvalid, "A path can have at most %d bytes, and %.80q... has %d.", maxPath, path, len(path))
}

// checkSegment refuses what cannot be the name of a new file or folder.
func checkSegment(name string) error {
	var why string
	switch {
	case len(name) > maxSegment:
		why = "it is longer than 255 bytes"
	case !utf8.ValidString(name):
		why = "it is not valid UTF-8"
	case strings.ContainsFunc(name, unicode.IsControl):
		why = "it has a control character"
	case strings.Contains(name, `\`):
		why = "it has a backslash"
	case dotGit.MatchString(asOpened(name)):
		why = "git keeps it for itself"
	default:
		return nil
	}
	return Errorf(ErrInvalid, "%.80q cannot be stored as a name: %s. Choose another.", name, why)
}

// The names that git gives a meaning, with the short forms that Windows has for them.
var (
	dotGit           = regexp.MustCompile(`^(\.git|git~1)$`)
	dotGitModules    = regexp.MustCompile(`^(\.gitmodules|gitmod~[1-4]|` + hashedShortName("gi7eba") + `)$`)
	dotGitAttributes = regexp.MustCompile(`^(\.gitattributes|gitatt~[1-4]|` + hashedShortName("gi7d29") + `)$`)
)

// hashedShortName matches eight characters: a start of prefix, a tilde and a number.
func hashedShortName(prefix string) string {
	var forms []string
	for n := range len(prefix) + 1 {
		forms = append(forms, prefix[:n]+"~[1-9]"+strings.Repeat("[0-9]", len(prefix)-n))
	}
	return strings.Join(forms, "|")
}

// asOpened returns the name that macOS or Windows would take a name for.
func asOpened(name string) string {
	name, _, _ = strings.Cut(name, ":")
	return strings.TrimRight(strings.Map(func(r rune) rune {
		switch {
		case r >= 0x200c && r <= 0x200f, r >= 0x202a && r <= 0x202e, r >= 0x206a && r <= 0x206f, r == 0xfeff:
			return -1
		case r < utf8.RuneSelf:
			return unicode.ToLower(r)
		}
		return r
	}, name), ". ")
}

func checkBranchName(name string) error {
	if _, isID := ParseObjectID(name); isID || name == "HEAD" || len(name) > maxBranchName || !refs.Valid(refs.Heads+name) {
		return Errorf(ErrInvalid, `%.80q cannot be the name of a branch. Use up to %d bytes, without spaces, "..", or any of ~^:?*[\.`, name, maxBranchName)
	}
	return nil
}
