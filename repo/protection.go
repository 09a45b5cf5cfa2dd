package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
)

// Limits on protection.
const (
	MaxProtections = 100
	MaxApprovals   = 10
	maxParties     = 200 // in one list
)

// The topics of protection's events. Their ref is the name or pattern.
const (
	TopicProtectionSet    = "cairn.workflow.protection.v1.set"
	TopicProtectionRemove = "cairn.workflow.protection.v1.remove"
)

// The roles that a protection can name.
const (
	AllEditors = "role:editor"
	AllAdmins  = "role:admin"
)

// Protection is a rule for the branches that its pattern matches. Where several match, all hold.
// Its lists have AllEditors, AllAdmins, user:NAME and group:NAME. They give nobody a right that their role lacks.
type Protection struct {
	Branch    string   `json:"branch"` // a name, in which * stands for any text
	Save      []string `json:"save"`   // who may save directly
	Merge     []string `json:"merge"`  // who may merge a change request
	Approvals int      `json:"approvals"`
}

// A protection is a note of the journal, under its pattern.
const protectionPrefix = "#p"

// The branches that Cairn makes for those who may not save are named after these words.
const proposalWord, revertWord, leftoverWord = "proposal", "revert", "leftover"

func matchesBranch(pattern, branch string) bool {
	first, rest, wild := strings.Cut(pattern, "*")
	branch, ok := strings.CutPrefix(branch, first)
	if !ok || !wild {
		return ok && branch == ""
	}
	for {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(branch, part)
		}
		if _, branch, ok = strings.Cut(branch, part); !ok {
			return false
		}
	}
}

// protectionsOf returns the rules for a branch, or all if it is empty.
func protectionsOf(state *journal.State, branch string) (rules []Protection, _ error) {
	if state.Notes.Len() == 0 {
		return nil, nil
	}
	for pattern, n := range notesUnder(state, protectionPrefix) {
		if branch == "" || matchesBranch(pattern, branch) {
			rule, err := decodeNote[Protection](n)
			if err != nil {
				return nil, err
			}
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

// isProtected takes a rule that cannot be read for one that matches.
func isProtected(state *journal.State, branch string) bool {
	rules, err := protectionsOf(state, branch)
	return rules != nil || err != nil
}

// Protections lists the rules by pattern.
func (s *Snapshot) Protections() ([]Protection, error) {
	rules, err := protectionsOf(s.state, "")
	return append([]Protection{}, rules...), err
}

// Guard is what the rules for one branch mean for one user.
type Guard struct {
	Protected bool `json:"protected"`
	MaySave   bool `json:"may_save"`
	MayDelete bool `json:"may_delete"`
	Approvals int  `json:"approvals"`
}

// Guard tells an editor what they may do to a branch.
func (s *Snapshot) Guard(branch string, by Actor) (Guard, error) {
	branch = cmp.Or(branch, s.DefaultBranch())
	rules, err := protectionsOf(s.state, branch)
	return Guard{
		Protected: rules != nil, Approvals: approvalsFor(rules),
		MaySave:   s.repo.refuseSave(s.state, branch, by) == nil,
		MayDelete: branch != s.DefaultBranch() && s.repo.refusal(s.state, branchMove{branch: branch, by: by, kind: byDeletion}) == nil,
	}, err
}

func approvalsFor(rules []Protection) (most int) {
	for _, rule := range rules {
		most = max(most, rule.Approvals)
	}
	return most
}

func (p *Protection) tidy() error {
	if p.Merge == nil {
		p.Merge = []string{AllEditors}
	}
	for _, list := range []*[]string{&p.Save, &p.Merge} {
		if *list = slices.Compact(append([]string{}, slices.Sorted(slices.Values(*list))...)); len(*list) > maxParties {
			return Errorf(ErrTooLarge, "A protection can name up to %d users and groups in each list. Put them in a group.", maxParties)
		}
	}
	if checkBranchName(strings.ReplaceAll(p.Branch, "*", "x")) != nil {
		return Errorf(ErrInvalid, "%.80q is neither a branch's name nor a pattern such as release/*.", p.Branch)
	}
	if p.Approvals < 0 || p.Approvals > MaxApprovals {
		return Errorf(ErrInvalid, "A merge can need from 0 to %d approvals.", MaxApprovals)
	}
	for _, word := range []string{proposalWord, revertWord, leftoverWord} {
		if matchesBranch(p.Branch, word+"-1") {
			return Errorf(ErrInvalid, "%q would also protect branches such as %s-1, on which changes are proposed. Use a narrower pattern.", p.Branch, word)
		}
	}
	return nil
}

// Protect sets the rule for a name or pattern. Without a list of who may merge, all editors may.
func (r *Repo) Protect(ctx context.Context, p Protection, user string) (Protection, error) {
	if err := p.tidy(); err != nil {
		return p, err
	}
	return p, r.submit(ctx, &job{plan: func(t *turn) error {
		rules, err := protectionsOf(t.state, "")
		if err != nil {
			return err
		}
		var named []string // someone who has left need not be struck off first
		if at := slices.IndexFunc(rules, func(old Protection) bool { return old.Branch == p.Branch }); at >= 0 {
			named = slices.Concat(rules[at].Save, rules[at].Merge)
		} else if len(rules) >= MaxProtections {
			return Errorf(ErrTooLarge, "A repository can have up to %d protections. Use a pattern for several branches.", MaxProtections)
		}
		for _, who := range slices.Concat(p.Save, p.Merge) {
			if err := r.checkParty(t.state, who); err != nil && !slices.Contains(named, who) {
				return err
			}
		}
		// While HEAD names no branch, whoever makes a branch of a likelier name would change the default.
		t.setHead(defaultBranch(t.state))
		t.setNote(protectionPrefix+p.Branch, noteOf(p))
		t.emit(Event{Topic: TopicProtectionSet, Ref: p.Branch, Actor: user})
		return nil
	}})
}

// Unprotect removes the rule for a name or pattern.
func (r *Repo) Unprotect(ctx context.Context, pattern, user string) error {
	return r.submit(ctx, &job{plan: func(t *turn) error {
		if _, found := t.state.Notes.Get(protectionPrefix + pattern); !found {
			return Errorf(ErrNotFound, "There is no protection %.200q. Name it as it is listed.", pattern)
		}
		t.setNote(protectionPrefix+pattern, nil)
		t.emit(Event{Topic: TopicProtectionRemove, Ref: pattern, Actor: user})
		return nil
	}})
}
