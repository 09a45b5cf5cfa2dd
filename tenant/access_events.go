package tenant

import (
	"fmt"
	"maps"
	"slices"
)

// The topics of changes to groups and to roles in repositories.
const (
	TopicGroupCreate = "cairn.identity.group.v1.create"
	TopicGroupUpdate = "cairn.identity.group.v1.update"
	TopicGroupDelete = "cairn.identity.group.v1.delete"
	TopicGroupJoin   = "cairn.identity.group.v1.join"
	TopicGroupLeave  = "cairn.identity.group.v1.leave"
	TopicRoleGrant   = "cairn.identity.role.v1.grant"
	TopicRoleRevoke  = "cairn.identity.role.v1.revoke"
)

// GroupTerms is the data of an event about a group. Its members have events of their own.
type GroupTerms struct {
	Name   string   `json:"name"`
	Role   Role     `json:"role,omitempty"`
	Claims []string `json:"claims,omitempty"`
}

// GroupMember is the data of an event about one user in a group.
type GroupMember struct {
	Group string `json:"group"`
	User  string `json:"user"`
}

// RoleChange is the data of an event about a role in a repository.
type RoleChange struct {
	RepoID string `json:"repo_id"`
	Grant
}

func keysOfEither[K ~string, V any](a, b map[K]V) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (t *tenantRecord) compareAccess(before *tenantRecord, emit emitter) {
	old, now := before.access(), t.access()
	for _, name := range keysOfEither(old.Groups, now.Groups) {
		was, existed := old.Groups[name]
		is, exists := now.Groups[name]
		switch {
		case !exists:
			emit(t.Name, TopicGroupDelete, GroupTerms{name, was.Role, was.Claims})
			continue
		case !existed:
			emit(t.Name, TopicGroupCreate, GroupTerms{name, is.Role, is.Claims})
		case was.Role != is.Role || !slices.Equal(was.Claims, is.Claims):
			emit(t.Name, TopicGroupUpdate, GroupTerms{name, is.Role, is.Claims})
		}
		lacking := func(topic string, these, those []string) {
			for _, user := range these {
				if _, found := slices.BinarySearch(those, user); !found {
					emit(t.Name, topic, GroupMember{name, user})
				}
			}
		}
		lacking(TopicGroupLeave, was.Members, is.Members)
		lacking(TopicGroupJoin, is.Members, was.Members)
	}
	for _, id := range keysOfEither(old.Repos, now.Repos) {
		for _, h := range keysOfEither(old.Repos[id], now.Repos[id]) {
			switch was, is := old.Repos[id][h], now.Repos[id][h]; is {
			case was:
			case "":
				emit(t.Name, TopicRoleRevoke, RoleChange{id, h.with(was)})
			default:
				emit(t.Name, TopicRoleGrant, RoleChange{id, h.with(is)})
			}
		}
	}
}

// verifyAccess names the groups and roles that refer to nobody.
func (t *tenantRecord) verifyAccess(all *records) (faults []error) {
	a, path := t.access(), recordPath(tenantsFolder, t.Name)
	for _, user := range slices.Sorted(maps.Keys(a.groupsOfUser)) {
		if all.users[user] == nil {
			faults = append(faults, fmt.Errorf("%s has %q in a group, who is no user", path, user))
		}
	}
	for _, h := range slices.Sorted(maps.Keys(a.holders)) {
		g := h.with("")
		if _, isGroup := a.Groups[g.Group]; !isGroup && all.users[g.User] == nil {
			faults = append(faults, fmt.Errorf("%s gives a role to %q, which does not exist", path, h))
		}
	}
	return faults
}
