package cli

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/cairnrepo/cairn/web/client"
)

// What one commit is given. Files that are larger, or do not fit, go ahead of it as uploads.
const (
	maxInlineFile = 8 << 20
	maxInline     = client.MaxCommitBytes / 2
	maxUploads    = 2000
)

// A batch is one commit.
type batch struct{ inline, uploads []*departure }

// weight is the most that a change with its content takes in a commit's JSON.
func (f *departure) weight() int {
	return base64.StdEncoding.EncodedLen(int(f.content.size)) + 6*len(f.Path) + 128
}

// pack deals files out to as few commits as the limits allow.
func pack(files []*departure) (batches []batch) {
	// The attributes go first, since they say how the others are stored.
	order := func(f *departure) int64 {
		if path.Base(f.Path) == ".gitattributes" {
			return -1
		}
		return f.content.size
	}
	slices.SortStableFunc(files, func(a, b *departure) int { return cmp.Compare(order(a), order(b)) })
	for len(files) > 0 {
		n, room := 0, maxInline
		for n < min(len(files), client.MaxChanges) && files[n].content.size <= maxInlineFile && files[n].weight() <= room {
			room -= files[n].weight()
			n++
		}
		end := n
		if rest := len(files) - n; n == 0 || rest <= maxUploads && len(files) <= client.MaxChanges {
			end += min(rest, maxUploads)
		}
		batches, files = append(batches, batch{files[:n], files[n:end]}), files[end:]
	}
	return batches
}

// save makes the commits, and remembers the versions that each made.
func (p *putting) save(sources []*source, all []*departure) (commits []string, err error) {
	files := slices.DeleteFunc(slices.Clone(all), func(f *departure) bool { return !f.moves() })
	bar := newMeter("Uploading", totalSize(files))
	defer bar.close()
	batches := pack(files)
	for i, b := range batches {
		commit, err := p.commitBatch(b, bar)
		if err != nil && i > 0 {
			return nil, fmt.Errorf("%d of %d commits were made, and running this again makes the rest. Then: %w", i, len(batches), err)
		} else if err != nil {
			return nil, err
		}
		if commit != p.tip { // files that are only sent again make none
			commits = append(commits, commit)
		}
		if err := p.learnVersions(sources, b, commit); err != nil {
			p.memory.warn(err)
		}
	}
	return commits, nil
}

// changesOf sends a batch's uploads, and returns its changes.
func (p *putting) changesOf(b batch, bar meter) ([]client.Change, error) {
	if err := each(p.ctx, b.uploads, func(ctx context.Context, f *departure) error { return p.upload(ctx, f, bar) }); err != nil {
		return nil, err
	}
	var changes []client.Change
	for i, f := range slices.Concat(b.inline, b.uploads) {
		c := client.Change{Op: client.Put, Path: f.Path, IfMatch: f.ifMatch, Executable: f.executable}
		var err error
		if f.info.IsDir() {
			c.Op = client.Mkdir
		} else if i >= len(b.inline) {
			c.Upload = f.known.Upload.ID
		} else if c.Content, err = os.ReadFile(f.resolved); err != nil {
			return nil, err
		} else if digestOf(c.Content) != f.content {
			return nil, errChanging(f.Local)
		}
		changes = append(changes, c)
	}
	return changes, nil
}

func (p *putting) commitBatch(b batch, bar meter) (string, error) {
	changes, err := p.changesOf(b, bar)
	if err != nil {
		return "", err
	}
	reached, size := bar.part(), totalSize(b.inline)
	saved, err := p.to.CommitReporting(p.ctx, p.message, changes, func(sent int64) { reached(min(sent*3/4, size)) })
	return saved.Commit, err
}

// learnVersions asks for the ids that a commit gave its files, since the server decides which go to LFS.
func (p *putting) learnVersions(sources []*source, b batch, commit string) error {
	saved := map[*departure]bool{}
	for _, f := range slices.Concat(b.inline, b.uploads) {
		saved[f], f.ID = !f.info.IsDir(), ""
	}
	return each(p.ctx, sources, func(_ context.Context, s *source) error {
		items := slices.DeleteFunc(slices.Clone(s.items), func(f *departure) bool { return !saved[f] })
		if len(items) == 0 {
			return nil
		}
		if _, err := p.survey(s, commit, items); err != nil {
			return err
		}
		for _, f := range items {
			f.ID = f.there.ID
			p.remember(f)
		}
		return nil
	})
}
