package repo

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
)

// A sharing domain is one store of blocks, and its members are the tenants whose new blocks go there.
// A record names its store, so a tenant that leaves a domain keeps its files.
const (
	blocksFolder  = "blocks"
	privatePrefix = "tenant-" // and an id, which no later tenant of that name has
	sharedPrefix  = "shared-"
)

// BlockOptions are a node's settings for the blocks of large files.
type BlockOptions struct {
	// Share lets the tenants whose policies name one domain share blocks.
	Share bool
	// ScrubRate is the most bytes that a scrub reads in a second, or 0 for no limit.
	ScrubRate int64
}

// Domain is a store of blocks.
type Domain struct {
	Name   string `json:"name"`
	Shared bool   `json:"shared"`
	// Members are the tenants whose new blocks go there.
	Members     []string  `json:"members"`
	Stored      lfs.Tally `json:"stored"`
	Quarantined lfs.Tally `json:"quarantined"`
	Frozen      bool      `json:"frozen"`
}

func (d *Directory) stores() lfs.Stores { return lfs.Stores(d.StatePath(blocksFolder)) }

// SharesBlocks reports whether this node heeds the domain that a policy names.
func (d *Directory) SharesBlocks() bool { return d.blocks.Share }

func (d *Directory) domainOf(tenant string, t Terms) string {
	if d.blocks.Share && t.Domain != "" {
		return sharedPrefix + t.Domain
	}
	return privatePrefix + cmp.Or(t.TenantID, tenant) // a folder that has just been copied in has no id yet
}

// draft begins or carries on an object, whose blocks go to the domain that the tenant had at its first byte.
func (r *Repo) draft(folder string, from lfs.Progress) (*lfs.Draft, error) {
	shelf := r.shelf()
	if from.Record.Store == "" {
		terms, err := r.dir.Terms(r.dir.closing, r.name.Tenant)
		if err != nil {
			return nil, err
		}
		shelf.Store = r.dir.domainOf(r.name.Tenant, terms)
	}
	return shelf.Draft(folder, from), nil
}

// membership returns the members of each domain that has blocks, or is shared.
func (d *Directory) membership(ctx context.Context) (map[string][]string, error) {
	stores, err := d.ownFolders(stateFolder+"/"+blocksFolder, "", "")
	if err != nil {
		return nil, err
	}
	members := map[string][]string{}
	for _, store := range stores {
		members[store] = []string{}
	}
	register, err := d.Register(ctx)
	if err != nil {
		return nil, err
	}
	for _, tenant := range register.TenantNames() {
		if domain := d.domainOf(tenant, register.Terms(tenant)); members[domain] != nil || strings.HasPrefix(domain, sharedPrefix) {
			members[domain] = append(members[domain], tenant)
		}
	}
	return members, nil
}

// Domains returns a page of the domains, by name, and the name at which the next one starts.
// A filter keeps those that have it in their name, or in a member's.
func (d *Directory) Domains(ctx context.Context, filter, start string, limit int) (page []Domain, next string, err error) {
	members, err := d.membership(ctx)
	if err != nil {
		return nil, "", err
	}
	running, err := d.collecting(ctx)
	if err != nil {
		return nil, "", err
	}
	matches := func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(filter)) }
	page = []Domain{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if name < start || !matches(name) && !slices.ContainsFunc(members[name], matches) {
			continue
		} else if len(page) == limit {
			return page, name, nil
		}
		domain := Domain{Name: name, Shared: strings.HasPrefix(name, sharedPrefix), Members: members[name], Frozen: running.freezes(name)}
		stored, err := d.stores().Stored(ctx, name)
		quarantined, quarantineErr := d.stores().Quarantined(ctx, name)
		if err := cmp.Or(err, quarantineErr); err != nil {
			return nil, "", err
		}
		domain.Stored.Add(stored...)
		domain.Quarantined.Add(quarantined...)
		page = append(page, domain)
	}
	return page, "", nil
}

// CheckUnfrozen refuses new terms that would take a tenant into or out of a domain that is being collected.
func (d *Directory) CheckUnfrozen(ctx context.Context, before, after Terms) error {
	from, to := d.domainOf("", before), d.domainOf("", after)
	if from == to {
		return nil
	}
	running, err := d.collecting(ctx)
	for _, domain := range []string{from, to} {
		if running.freezes(domain) {
			return Errorf(ErrConflict, "The blocks of the domain %s are being collected, so its members cannot change. Try again when the collection %s has ended.", domain, running.ID)
		}
	}
	return err
}

// CarryBlocks gives a repository that was copied from one git directory, and that no node uses yet, its large files in
// another: in the private domain of the tenant with an id. Nothing of another repository goes along.
func CarryBlocks(ctx context.Context, fromDir, toDir, repository, tenantID string) error {
	from, err := inspect(fromDir)
	to, toErr := inspect(toDir)
	if err := cmp.Or(err, toErr); err != nil {
		return err
	}
	if err := disk.Mkdir(to.ScratchDir()); err != nil {
		return err
	}
	return lfs.Shelf{Repo: repository, Stores: string(to.stores()), Store: privatePrefix + tenantID}.Carry(ctx, from.stores(), to.ScratchDir())
}
