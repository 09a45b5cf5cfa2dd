package repo

import (
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/cairnrepo/cairn/repo/object"
)

// A client can write of a path this many events after its file has left it.
const lateBy = 1024

// sighting is where a file was as of an event.
type sighting struct {
	epoch, branch, path string
	sequence            uint64
}

// sightings spares a file that was seen long ago a walk through all the events since.
var sightings, _ = lru.New[sighting, sighting](4096) // fails only for a size below one

// whereNow follows a file through the moves since an event, when it had some content.
func (s *Snapshot) whereNow(branch, path, content string, since uint64) (string, error) {
	e, stored, err := descend(s.repo.objects, tip(s.state, branch), strings.Split(path, "/"))
	if err != nil || e.ID.String() == content {
		return showPath(stored), err
	}
	first := sighting{s.Epoch(), branch, object.Fold(path), since}
	at, known := sightings.Get(first)
	if !known {
		at = sighting{path: path, sequence: since - min(since, lateBy)}
	}
	for at.sequence < s.Sequence() {
		events, err := s.Events(at.sequence)
		if err != nil {
			return "", err
		}
		for _, e := range events {
			switch at.sequence = e.Sequence; {
			case e.Ref != branch || !strings.HasPrefix(e.Topic, fileTopics):
			case e.Sequence <= since && e.ID != "" && object.Fold(e.Path) == first.path:
				at.path = e.Path // so any earlier move was of another file
			case e.Topic == TopicFileMove && object.Fold(e.From) == object.Fold(at.path):
				at.path = e.Path
			}
		}
	}
	sightings.Add(first, at)
	return at.path, nil
}
