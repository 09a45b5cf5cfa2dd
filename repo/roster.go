package repo

import (
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
)

// Standing is what a user is in a repository. That of a disabled or unknown user is zero.
type Standing struct {
	Editor, Admin bool
	Groups        []string
}

// Roster is a Register that also knows people. Without one, no approval counts.
type Roster interface {
	Standing(tenant, repoID, user string) Standing
	HasGroup(tenant, group string) bool
}

type emptyRoster struct{}

func (emptyRoster) Standing(_, _, _ string) Standing { return Standing{} }
func (emptyRoster) HasGroup(_, _ string) bool        { return false }

// roster is no older than the last request that this node has authenticated.
func (d *Directory) roster() Roster {
	if r := d.registrar.Load(); r != nil {
		if roster, ok := (*r).LatestRegister().(Roster); ok {
			return roster
		}
	}
	return emptyRoster{}
}

func (r *Repo) standing(state *journal.State, user string) Standing {
	return r.dir.roster().Standing(r.name.Tenant, state.Identity.ID, user)
}

// among reports whether a protection's list includes an editor. The actor says whether they are an admin, since a token may be narrower than its user.
func (r *Repo) among(state *journal.State, list []string, by Actor) bool {
	return slices.ContainsFunc(list, func(who string) bool {
		if group, ok := strings.CutPrefix(who, "group:"); ok {
			return slices.Contains(r.standing(state, by.Name).Groups, group)
		}
		return who == AllEditors || who == AllAdmins && by.Admin || who == "user:"+by.Name
	})
}

func (r *Repo) checkParty(state *journal.State, who string) error {
	switch kind, name, _ := strings.Cut(who, ":"); {
	case who == AllEditors || who == AllAdmins:
	case kind == "user" && !r.standing(state, name).Editor:
		return Errorf(ErrInvalid, "%.80q is no editor of this repository. Give them that role first.", name)
	case kind == "group" && !r.dir.roster().HasGroup(r.name.Tenant, name):
		return Errorf(ErrInvalid, "There is no group %.80q in this tenant.", name)
	case kind != "user" && kind != "group":
		return Errorf(ErrInvalid, "%.80q names nobody. Use %s, %s, user:NAME or group:NAME.", who, AllEditors, AllAdmins)
	}
	return nil
}

var partyWords = strings.NewReplacer(AllEditors, "editors", AllAdmins, "admins", "user:", "", "group:", "the group ")

// inWords names the first few of a protection's list.
func inWords(list []string) string {
	const most = 10
	if len(list) == 0 {
		return "nobody"
	} else if len(list) > most {
		list = append(list[:most:most], "others")
	}
	return partyWords.Replace(strings.Join(list, ", "))
}
