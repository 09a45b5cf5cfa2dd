package topic

import (
	"reflect"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

// builtin is one of Cairn's own topics. Those for operators are of no tenant.
type builtin struct {
	name        string
	reader      tenant.Role
	shape       shape
	description string
}

// shape is what a topic's messages have beside the fields that all have.
type shape struct {
	fields string // of watch.Event; a ? follows one that may be absent
	data   reflect.Type
}

func inRepo(fields string) shape { return shape{fields: "repo " + fields} }
func data[T any]() shape         { return shape{data: reflect.TypeFor[T]()} }

var (
	ofEntry = inRepo("ref path commit id? last?")
	ofMove  = inRepo("ref path from commit id? last?")
	ofLock  = inRepo("ref path? owner hold? door expires?")
)

// ofRequest has a change request's target as ref, and its source as from.
func ofRequest(fields string) shape { return inRepo("request ref from commit " + fields) }

const viewer, editor, admin = tenant.Viewer, tenant.Editor, tenant.Admin

var builtins = []builtin{
	{repo.TopicFileCreate, viewer, ofEntry, "A file was added."},
	{repo.TopicFileUpdate, viewer, ofEntry, "A file's content or mode changed."},
	{repo.TopicFileDelete, viewer, ofEntry, "A file was deleted."},
	{repo.TopicFileMove, viewer, ofMove, "A file was moved or renamed."},
	{repo.TopicFolderCreate, viewer, ofEntry, "A folder was made that exists without files."},
	{repo.TopicFolderUpdate, viewer, ofEntry, "The placeholder that keeps such a folder was changed, with git."},
	{repo.TopicFolderDelete, viewer, ofEntry, "Such a folder was deleted."},
	{repo.TopicFolderMove, viewer, ofMove, "Such a folder was moved or renamed."},
	{repo.TopicLockAcquire, viewer, ofLock, "A path was locked."},
	{repo.TopicLockRelease, viewer, ofLock, "A lock was released, handed over or broken."},
	{repo.TopicLockExpire, viewer, ofLock, "A lock ran out."},
	{repo.TopicLockRequest, viewer, ofLock, "The actor asked the owner for a lock."},
	{repo.TopicLockWithdraw, viewer, ofLock, "A request for a lock was withdrawn or declined."},
	{repo.TopicBranchCreate, viewer, inRepo("ref commit"), "A branch was made. Its history so far has no file events."},
	{repo.TopicBranchDelete, viewer, inRepo("ref previous"), "A branch was deleted."},
	{repo.TopicBranchReset, viewer, inRepo("ref commit previous"), "A branch moved other than by new commits. Read its files again."},
	{repo.TopicBranchDefault, viewer, inRepo("ref commit"), "A branch became the default one."},
	{repo.TopicTagAdd, viewer, inRepo("ref path? tag"), "An asset was given a tag."},
	{repo.TopicTagRemove, viewer, inRepo("ref path? tag"), "A tag was taken off an asset."},
	{repo.TopicDescription, viewer, inRepo("ref path?"), "An asset's description changed."},
	{repo.TopicCommentCreate, viewer, inRepo("ref path? comment"), "A comment was added."},
	{repo.TopicCommentUpdate, viewer, inRepo("ref path? comment"), "A comment was edited."},
	{repo.TopicCommentDelete, viewer, inRepo("ref path? comment"), "A comment was deleted."},
	{repo.TopicRequestCreate, viewer, ofRequest(""), "A change request was opened."},
	{repo.TopicRequestUpdate, viewer, ofRequest("comment?"), "A change request was reworded or updated from its target, or a comment on it was deleted."},
	{repo.TopicRequestComment, viewer, ofRequest("comment path?"), "A comment was added to a change request."},
	{repo.TopicRequestReview, viewer, ofRequest("comment verdict"), "A change request was approved, or changes were asked."},
	{repo.TopicRequestMerge, viewer, ofRequest("previous"), "A change request was merged."},
	{repo.TopicRequestClose, viewer, ofRequest(""), "A change request was closed, or its branch deleted."},
	{repo.TopicRequestReopen, viewer, ofRequest(""), "A change request was reopened."},
	{repo.TopicRequestRevert, viewer, ofRequest("previous"), "A change request's merge was undone."},
	{repo.TopicProtectionSet, viewer, inRepo("ref"), "The protection for a branch's name or a pattern was set."},
	{repo.TopicProtectionRemove, viewer, inRepo("ref"), "Such a protection was removed."},
	{repo.TopicReleaseCreate, viewer, inRepo("tag commit"), "A release was made, or a git tag pushed."},
	{repo.TopicReleaseDelete, viewer, inRepo("tag commit"), "A release was deleted, or its git tag left that commit."},
	{repo.TopicRepoCreate, viewer, data[repo.Repository](), "A repository was created or imported."},
	{repo.TopicRepoRename, viewer, inRepo("from"), "A repository was renamed."},
	{repo.TopicRepoDelete, viewer, inRepo(""), "A repository was moved to the trash."},
	{repo.TopicRepoRestore, viewer, inRepo(""), "A repository was restored from the trash."},
	{repo.TopicRepoPurge, admin, data[repo.Repository](), "A repository in the trash was deleted for good."},

	{tenant.TopicUserCreate, Operator, data[tenant.User](), "A user was added."},
	{tenant.TopicUserUpdate, Operator, data[tenant.User](), "A user's details or standing changed."},
	{tenant.TopicPassword, Operator, data[tenant.User](), "A user's password changed."},
	{tenant.TopicTokenCreate, Operator, data[tenant.UserToken](), "A token was made."},
	{tenant.TopicTokenDelete, Operator, data[tenant.UserToken](), "A token was revoked."},
	{tenant.TopicMemberAdd, admin, data[tenant.Member](), "A user became a member of the tenant."},
	{tenant.TopicMemberUpdate, admin, data[tenant.Member](), "A member's role changed."},
	{tenant.TopicMemberRemove, admin, data[tenant.Member](), "A member was removed."},
	{tenant.TopicGroupCreate, admin, data[tenant.GroupTerms](), "A group was made."},
	{tenant.TopicGroupUpdate, admin, data[tenant.GroupTerms](), "A group's role in the tenant, or its claims, changed."},
	{tenant.TopicGroupDelete, admin, data[tenant.GroupTerms](), "A group was deleted."},
	{tenant.TopicGroupJoin, admin, data[tenant.GroupMember](), "A user was added to a group."},
	{tenant.TopicGroupLeave, admin, data[tenant.GroupMember](), "A user was taken out of a group."},
	{tenant.TopicRoleGrant, admin, data[tenant.RoleChange](), "A user or group was given a role in a repository, or another role."},
	{tenant.TopicRoleRevoke, admin, data[tenant.RoleChange](), "A role in a repository was taken away."},

	{tenant.TopicTenantCreate, admin, data[tenant.Label](), "The tenant was created."},
	{tenant.TopicPolicyUpdate, admin, data[tenant.NamedPolicy](), "An operator changed the tenant's policy."},
	{tenant.TopicTenantDelete, admin, data[tenant.Label](), "The tenant was deleted, and can be restored for a while."},
	{tenant.TopicTenantRestore, admin, data[tenant.Label](), "The tenant was restored."},
	{tenant.TopicTenantErase, Operator, data[tenant.Label](), "A deleted tenant's data is gone."},
	{tenant.TopicStyleUpdate, Operator, data[tenant.StyleChange](), "A style was created, changed or renamed."},
	{tenant.TopicStyleDelete, Operator, data[tenant.StyleChange](), "A style was deleted."},
	{topicRegister, admin, data[Registered](), "A custom topic was registered, or its policy changed."},
	{topicDelete, admin, data[Registered](), "A custom topic was deleted."},

	{repo.TopicImportStart, editor, data[repo.Import](), "An import began."},
	{repo.TopicImportDone, editor, data[repo.Import](), "An import ended, and its repository is there."},
	{repo.TopicImportFail, editor, data[repo.Import](), "An import failed or was cancelled."},
	{repo.TopicBackupDone, Operator, data[repo.BackupJob](), "A backup was made and verified."},
	{repo.TopicBackupFail, Operator, data[repo.BackupJob](), "A backup failed, or found damage."},
	{repo.TopicCollectQuarantine, Operator, data[repo.Receipt](), "Packs of blocks that no repository needs were put into quarantine."},
	{repo.TopicCollectRestore, Operator, data[repo.Receipt](), "A receipt's packs were taken out of quarantine."},
	{repo.TopicCollectPurge, Operator, data[repo.Receipt](), "A receipt's packs were deleted for good."},
	{repo.TopicScrubDone, Operator, data[repo.Scrub](), "All large files have been read."},
	{repo.TopicScrubDamage, admin, data[repo.Damage](), "The scrub found damaged large files in a repository."},
	{repo.TopicUpkeepDone, admin, data[repo.UpkeepJob](), "Upkeep compacted a repository's journal, or repacked it."},
	{repo.TopicUpkeepFail, admin, data[repo.UpkeepJob](), "Upkeep of a repository failed, and will be tried again."},

	{watch.TopicNodeUp, Operator, data[watch.Node](), "A node started, or was heard from again."},
	{watch.TopicNodeDown, Operator, data[watch.Node](), "A node stopped or fell silent."},
	{tenant.TopicMaintenance, Operator, data[tenant.Maintenance](), "The cluster became read-only, or writable again."},
}

// Domains are the second tokens of all topics. The first is always cairn.
var Domains = func() (domains []string) {
	for _, b := range builtins {
		if domain := strings.Split(b.name, ".")[1]; !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	}
	return append(domains, "custom")
}()

var builtinReaders = func() map[string]tenant.Role {
	readers := map[string]tenant.Role{}
	for _, b := range builtins {
		readers[b.name] = b.reader
	}
	return readers
}()
