package index

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"
)

// A needle is a text by which files may refer to some others.
type needle struct {
	*clause
	needleKey
	targets []string
}

type needleKey struct {
	text string
	kind string // byType, byRule, byID, or one of those below
}

// The kinds of needle that come from a path.
const (
	fileName   = "file"
	fileStem   = "stem" // the name without its extension, as in an import
	folderName = "folder"
)

// declared reports whether the text comes from a file's content, and not from its path.
func (k needleKey) declared() bool { return k.kind == byType || k.kind == byRule || k.kind == byID }

// A mention is a place in a text that refers to a file.
type mention struct {
	span
	Target
}

// mentions returns where the text of the file at from refers to the needle's targets, a few times for each.
func (n *needle) mentions(ctx context.Context, files *tree, from, text string) (found []mention) {
	counts := make([]int, len(n.targets))
	for rest := (span{0, len(text)}); ctx.Err() == nil && slices.Min(counts) < maxLines; {
		match, ok := n.find(ctx, text, rest)
		if !ok {
			break
		}
		rest.start = match.end
		for i, target := range n.targets {
			if by := n.refers(files, from, target, text, match); by != "" && counts[i] < maxLines {
				counts[i]++
				found = append(found, mention{match, Target{target, by, strings.Clone(text[match.start:match.end])}})
			}
		}
	}
	return found
}

// refers says how a match refers to a target, or "" if it does not.
func (n *needle) refers(files *tree, from, target, text string, match span) string {
	before, after := text[:match.start], text[match.end:]
	if inName(classAt(after, 0)) {
		return ""
	}
	exact := text[match.start:match.end] == n.text
	quoted := before != "" && after != "" && strings.ContainsAny(before[len(before)-1:], "\"'`>#[") && strings.ContainsAny(after[:1], "\"'`<]")
	if n.declared() {
		if !exact || inName(classBefore(before, len(before))) || n.kind != byType && ordinary(n.text[1:]) && !quoted {
			return ""
		}
		return n.kind
	}
	if after != "" && strings.ContainsAny(after[:1], "-./") && inName(classAt(after, 1)) {
		return "" // The name or path goes on.
	}
	lead := leadOf(before)
	by := resolve(files, from, target, before, lead)
	telling := !ordinary(n.text) && strings.Trim(n.text, "0123456789") != ""
	if by == byPath && exact || n.kind == fileName && telling {
		return by
	}
	// Without a path, a stem or a folder's name needs some other sign that it is meant.
	if exact && lead == "" && (n.kind == fileStem && quoted && telling || n.kind == folderName && strings.HasPrefix(after, "/")) {
		return by
	}
	return ""
}

// ordinary reports whether a name could as well be a word in a sentence.
func ordinary(name string) bool { return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == "" }

func inName(c class, _ int) bool { return c >= mark }

// leadOf returns the folders, or the start of a longer name, that a text ends with.
func leadOf(before string) string {
	const longest = 1024
	before = before[max(len(before)-longest, 0):]
	lead := before[len(strings.TrimRightFunc(before, func(r rune) bool { return classify(r) >= mark || strings.ContainsRune(`/\.-%`, r) })):]
	if decoded, err := url.PathUnescape(lead); err == nil {
		lead = decoded
	}
	return strings.ReplaceAll(lead, `\`, "/")
}

// resolve says whether target's name, written after lead in the file at from,
// is its path, only its name, or ("") that of another file.
func resolve(files *tree, from, target, before, lead string) string {
	folder, name := path.Split(target)
	if lead != "" && !strings.HasSuffix(lead, "/") {
		return ""
	}
	if len(folder) > len(lead) && strings.HasSuffix(before, folder) { // It has spaces, or other signs.
		return byPath
	}
	for _, meant := range []string{path.Join(path.Dir(from), lead, name), path.Join("/", lead, name)[1:]} {
		if meant == target && lead != "" {
			return byPath
		} else if meant == target {
			return byName
		} else if _, exists := files.files.Get(meant); exists {
			return ""
		}
	}
	if tail := strings.TrimLeft(lead, "./"); tail != "" && strings.HasSuffix("/"+folder, "/"+tail) {
		return byPath
	}
	return byName
}
