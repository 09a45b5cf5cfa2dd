package repo

import (
	"path"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// Event is one change in a repository.
type Event = journal.Event

// The topics of events.
const (
	TopicFileCreate    = fileTopics + string(Created)
	TopicFileUpdate    = fileTopics + string(Updated)
	TopicFileDelete    = fileTopics + string(Deleted)
	TopicFileMove      = fileTopics + string(Moved)
	TopicFolderCreate  = folderTopics + string(Created)
	TopicFolderUpdate  = folderTopics + string(Updated)
	TopicFolderDelete  = folderTopics + string(Deleted)
	TopicFolderMove    = folderTopics + string(Moved)
	TopicLockAcquire   = "cairn.content.lock.v1.acquire"
	TopicLockRelease   = "cairn.content.lock.v1.release"
	TopicLockExpire    = "cairn.content.lock.v1.expire"
	TopicLockRequest   = "cairn.content.lock.v1.request"
	TopicLockWithdraw  = "cairn.content.lock.v1.withdraw"
	TopicBranchCreate  = "cairn.content.branch.v1.create"
	TopicBranchDelete  = "cairn.content.branch.v1.delete"
	TopicBranchReset   = "cairn.content.branch.v1.reset"
	TopicBranchDefault = "cairn.content.branch.v1.default"
	TopicTagAdd        = "cairn.content.tag.v1.add"
	TopicTagRemove     = "cairn.content.tag.v1.remove"
	TopicDescription   = "cairn.content.description.v1.update"
	TopicCommentCreate = "cairn.content.comment.v1.create"
	TopicCommentUpdate = "cairn.content.comment.v1.update"
	TopicCommentDelete = "cairn.content.comment.v1.delete"
	TopicRepoRename    = "cairn.content.repo.v1.rename"
	TopicRepoDelete    = "cairn.content.repo.v1.delete"
	TopicRepoRestore   = "cairn.content.repo.v1.restore"

	fileTopics   = "cairn.content.file.v1."
	folderTopics = "cairn.content.folder.v1." // for folders that exist without files
)

func hexOrEmpty(id ObjectID) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}

func branchEvent(topic, branch string, from, to ObjectID, actor string) Event {
	return Event{Topic: topic, Ref: branch, Commit: hexOrEmpty(to), Previous: hexOrEmpty(from), Actor: actor}
}

func lockEvent(topic string, h Hold, actor string) Event {
	return Event{Topic: topic, Ref: h.Ref, Path: h.Path, Owner: h.Owner, Hold: h.ID, Door: h.Door, Expires: h.Expires, Actor: actor}
}

// fileEvents returns one event for each change that a commit made.
func fileEvents(changes []Difference, branch string, commit *object.Commit, actor string) []Event {
	events, id := make([]Event, len(changes)), commit.ID.String()
	for i, d := range changes {
		events[i] = Event{
			Topic: fileTopics + string(d.Kind()), Ref: branch, Path: d.Path, From: d.From, Commit: id,
			ID: hexOrEmpty(d.New.ID), Actor: actor, Last: i == len(changes)-1,
		}
		if e := &events[i]; d.keeper() {
			e.Topic, e.Path, e.ID = folderTopics+string(d.Kind()), path.Dir(d.Path), ""
			if d.From != "" {
				e.From = path.Dir(d.From)
			}
		}
	}
	return events
}
