package index

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/cairnrepo/cairn/repo"
)

const (
	// MaxTextBytes is the size of the largest file whose text is searched.
	// Larger ones, like binary ones, are found by name.
	MaxTextBytes = 32 << 20

	// Only largeFiles files of more than smallFileBytes are in memory at once.
	smallFileBytes = 4 << 20
	largeFiles     = 2
)

// texts reads the text of files, within a bound on memory.
type texts struct {
	large     *semaphore.Weighted
	bytesRead atomic.Int64
}

func newTexts() *texts {
	return &texts{large: semaphore.NewWeighted(largeFiles)}
}

// with lends a document's text to use. It is empty if the file has none.
func (t *texts) with(ctx context.Context, r *repo.Repo, id docID, use func(text string)) error {
	if id.blob().IsZero() {
		use("")
		return nil
	}
	content, err := r.ReadBlob(id.blob(), smallFileBytes)
	if errors.Is(err, repo.ErrTooLarge) {
		if err := t.large.Acquire(ctx, 1); err != nil {
			return err
		}
		defer t.large.Release(1)
		content, err = r.ReadBlob(id.blob(), MaxTextBytes)
	}
	if err != nil && !errors.Is(err, repo.ErrTooLarge) {
		return fmt.Errorf("read %q: %w", id.path(), err)
	}
	t.bytesRead.Add(int64(len(content)))
	text, ok := repo.Text(content)
	if !ok {
		text = ""
	}
	use(compose(text))
	return nil
}
