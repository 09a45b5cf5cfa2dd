package repo

import (
	"bytes"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/cairnrepo/cairn/repo/object"
)

const maxAttributesLine = 2047

var (
	parentSegment = regexp.MustCompile(`(^|[/\\])\.\.([/\\]|$)`)
	// A relative address that climbs out of its host, or a web address without one.
	hostless = regexp.MustCompile(`^(\.[/\\])*(\.\.[/\\])(\.\.?[/\\])*[:/]|^(https?|ftps?)(::|://([^/?#]*@)?([/?#]|$))`)
)

// checkGitFile refuses a .gitmodules or .gitattributes that git fsck would
// report, and that servers which check pushes would turn away.
func checkGitFile(objects *object.Batch, e object.Entry, content *Content) error {
	if !strings.ContainsAny(e.Name, ".~") {
		return nil
	}
	opened := asOpened(e.Name)
	modules := dotGitModules.MatchString(opened)
	if !modules && !dotGitAttributes.MatchString(opened) {
		return nil
	}
	refuse := func(why string) error {
		return Errorf(ErrInvalid, "Git reads a file named %q, and would reject this one: %s.", path.Base(e.Name), why)
	}
	if typeOf(e.Mode) != File {
		return refuse("it must be a plain file")
	}
	data, small := []byte(nil), content == nil || content.blob != nil
	if small {
		var err error
		if data, small, err = objects.SmallBlob(e.ID); err != nil {
			return err
		}
	}
	if !small {
		return refuse("it is over 1 MiB")
	}
	if !modules {
		for line := range bytes.Lines(data) {
			if len(bytes.TrimSuffix(line, []byte("\n"))) > maxAttributesLine {
				return refuse("a line is over 2,047 bytes")
			}
		}
		return nil
	}
	parsed := config.New()
	if err := config.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).Decode(parsed); err != nil {
		return refuse(err.Error())
	}
	for _, module := range parsed.Section("submodule").Subsections {
		if module.Name == "" || parentSegment.MatchString(module.Name) {
			return refuse("a submodule's name is empty or has ..")
		}
		for _, option := range module.Options {
			decoded, _ := url.PathUnescape(option.Value)
			switch {
			case (option.IsKey("url") || option.IsKey("path")) && strings.HasPrefix(option.Value, "-"),
				option.IsKey("url") && (strings.Contains(option.Value+decoded, "\n") || hostless.MatchString(option.Value)),
				option.IsKey("update") && strings.HasPrefix(option.Value, "!"):
				return refuse("the " + option.Key + " of a submodule is not safe")
			}
		}
	}
	return nil
}
