package style

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/cairnrepo/cairn/repo"
)

// Version is a release of Cairn: major, minor and patch.
type Version [3]int

var (
	exactVersion = regexp.MustCompile(`^v?(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9}))?$`)
	// What follows a build's numbers is its distance from a tag, or a release candidate's mark.
	builtVersion = regexp.MustCompile(`^v?(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?`)
)

func versionIn(match []string) (v Version) {
	for i := 1; i < len(match); i++ {
		v[i-1], _ = strconv.Atoi(match[i]) // an absent part is 0
	}
	return v
}

// ParseVersion reads a version such as 2, 2.1 or v2.1.3.
func ParseVersion(text string) (Version, error) {
	match := exactVersion.FindStringSubmatch(text)
	if match == nil {
		return Version{}, repo.Errorf(repo.ErrInvalid, "%.40q is not a version such as 2.1 or 2.1.3.", text)
	}
	return versionIn(match), nil
}

// VersionOfBuild reads what a node says it runs. A build without a number is 0.0.0.
func VersionOfBuild(text string) Version { return versionIn(builtVersion.FindStringSubmatch(text)) }

// Compare orders versions by their numbers, so that 1.10 is above 1.9.
func (v Version) Compare(other Version) int { return slices.Compare(v[:], other[:]) }
