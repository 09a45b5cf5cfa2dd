package index

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveapi "github.com/blevesearch/bleve_index_api"
)

// storePrefix starts the name of a store's folder. The rest is never used
// twice, so a damaged store that would not close cannot harm its successor.
const storePrefix = "bleve-"

func storeFolders(root string) []string {
	// A root that cannot be listed is reported by the attempt to create a store.
	entries, _ := os.ReadDir(root)
	var folders []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), storePrefix) {
			folders = append(folders, filepath.Join(root, entry.Name()))
		}
	}
	return folders
}

// recoverStore opens the store under root if it is sound, and else an empty one.
func recoverStore(ctx context.Context, root string, log *slog.Logger) (*store, error) {
	if folders := storeFolders(root); len(folders) == 1 {
		s, err := reopenStore(ctx, folders[0])
		if err == nil || ctx.Err() != nil {
			return s, err
		}
		log.Warn("rebuilding the search index", "reason", err)
	}
	return createStore(root)
}

// reopenStore checks a store before it lets bleve write to it, because bleve
// starts merging at once and trusts whatever it reads.
func reopenStore(ctx context.Context, folder string) (*store, error) {
	s, err := openStore(folder, true)
	if err != nil {
		return nil, err
	}
	err = s.use(func() error { return checkStore(ctx, s.engine) })
	if err := errors.Join(err, s.close()); err != nil {
		return nil, err
	}
	return openStore(folder, false)
}

// checkStore asks for the newest snapshot by number: if bleve cannot read it,
// it opens an older or an empty one and reports no error.
func checkStore(ctx context.Context, engine *scorch.Scorch) error {
	newestFirst, err := engine.RootBoltSnapshotEpochs()
	if err != nil || len(newestFirst) == 0 {
		return errors.Join(errors.New("it has no snapshot"), err)
	}
	view, err := engine.LoadSnapshot(newestFirst[0])
	if err != nil {
		return err
	}
	defer func() { _ = view.Close() }()
	if found := string(view.Internal()[schemaKey]); found != schema {
		return fmt.Errorf("its schema is %q, not %q", found, schema)
	}
	for _, segment := range view.Segments() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := checkSegment(segment.Segment().(interface{ Path() string }).Path()); err != nil {
			return err
		}
	}
	return nil
}

// checkSegment compares a segment file with the checksum that ends it, which
// bleve writes and never reads.
func checkSegment(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	if _, err := io.CopyN(sum, file, info.Size()-crc32.Size); err != nil {
		return fmt.Errorf("read %q: %w", path, err)
	}
	var want uint32
	if err := binary.Read(file, binary.BigEndian, &want); err != nil {
		return fmt.Errorf("read %q: %w", path, err)
	}
	if sum.Sum32() != want {
		return fmt.Errorf("%q does not match its checksum", path)
	}
	return nil
}

func removeStores(root string) error {
	var err error
	for _, folder := range storeFolders(root) {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	return err
}

// createStore replaces the stores under root with an empty one.
func createStore(root string) (*store, error) {
	if err := errors.Join(removeStores(root), os.MkdirAll(root, 0o700)); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(root, storePrefix)
	if err != nil {
		return nil, err
	}
	s, err := openStore(folder, false)
	if err != nil {
		return nil, err
	}
	stamp := bleveapi.NewBatch()
	stamp.SetInternal([]byte(schemaKey), []byte(schema))
	if _, err := s.write(stamp); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}
