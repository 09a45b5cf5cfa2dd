package index

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/cairnrepo/cairn/index/extract"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/lfs"
)

// The sizes of the largest files whose text is searched. Larger ones, like binary ones, are found by name.
const (
	MaxTextBytes     = 32 << 20
	MaxDocumentBytes = 128 << 20
)

const (
	// Only largeFiles files of more than smallFileBytes, and one such document, are in memory at once.
	smallFileBytes = 4 << 20
	largeFiles     = 2

	// A file of more than unseenBytes is read only if its first sampleBytes are text.
	unseenBytes = 1 << 20
	sampleBytes = 32 << 10
)

// errNotUploaded is no failure, but the file's text may yet arrive without a commit.
var errNotUploaded = errors.New("git has only the file's LFS pointer")

// texts reads the text of files, within a bound on memory.
type texts struct {
	log                       *slog.Logger
	documents                 *extract.Reader
	largeText, largeDocuments *semaphore.Weighted
	bytesRead                 atomic.Int64
}

func newTexts(documents *extract.Reader, log *slog.Logger) *texts {
	return &texts{log: log, documents: documents, largeText: semaphore.NewWeighted(largeFiles), largeDocuments: semaphore.NewWeighted(1)}
}

// load returns a file's bytes, or none if they are too many or not worth reading. The caller releases them.
func (t *texts) load(ctx context.Context, r *repo.Repo, p placed) (content []byte, release func(), err error) {
	large, limit, unseen := t.largeText, int64(MaxTextBytes), int64(unseenBytes)
	if release = func() {}; p.format.Document() {
		large, limit, unseen = t.largeDocuments, MaxDocumentBytes, smallFileBytes
	}
	if content, err = r.ReadBlob(p.blob, unseen); !errors.Is(err, repo.ErrTooLarge) {
		return content, release, err
	}
	start, size, err := r.BlobStart(p.blob, sampleBytes)
	if err != nil || size > limit || !p.format.Document() && extract.FromFile(extract.Plain, start).Body == "" {
		return nil, release, err
	}
	if size > smallFileBytes {
		if err := large.Acquire(ctx, 1); err != nil {
			return nil, release, err
		}
		release = func() { large.Release(1) }
	}
	content, err = r.ReadBlob(p.blob, size)
	return content, release, err
}

// read lends the text of a file in git to use. It is empty if the file has none.
func (t *texts) read(ctx context.Context, r *repo.Repo, p placed, use func(extract.Text)) error {
	content, release, err := t.load(ctx, r, p)
	defer release()
	if err != nil {
		return err
	}
	if _, ok := lfs.ParsePointer(content); ok {
		return errNotUploaded
	}
	t.bytesRead.Add(int64(len(content)))
	if !p.format.Document() || len(content) == 0 {
		use(extract.FromFile(p.format, content))
		return nil
	}
	text, err := t.documents.Read(ctx, p.format, content)
	if errors.Is(err, extract.ErrIncomplete) {
		t.log.Info("a document is found only by its name and what could be read", "repo", r.Name().String(), "path", p.path, "reason", err)
	} else if err != nil {
		return err
	}
	use(text)
	return nil
}

// withText lends a search the text of a file: from git if it is plain, and else as the store has kept it.
func (ix *indexer) withText(ctx context.Context, s *scope, p placed, use func(extract.Text)) error {
	if err := ix.readLanes.Acquire(ctx, 1); err != nil {
		return err
	}
	defer ix.readLanes.Release(1)
	if p.format == extract.Plain {
		return ix.texts.read(ctx, s.repo(), p, use)
	}
	text, err := ix.store.keptText(p.documentID(s.shelf.id))
	if err == nil {
		use(text)
	}
	return err
}
