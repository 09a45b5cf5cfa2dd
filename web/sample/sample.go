// Package sample is a small project that shows newcomers what Cairn keeps.
package sample

import (
	"context"
	"embed"
	"io/fs"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

//go:embed files
var files embed.FS

// Create makes a repository with the project in it. A tenant that has no room for it gets none.
func Create(ctx context.Context, dir *repo.Directory, name repo.Name, actor repo.Actor) (*repo.Snapshot, error) {
	save := repo.Save{Message: "Add the sample project", Actor: actor}
	err := fs.WalkDir(files, "files", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := files.ReadFile(path)
		save.Changes = append(save.Changes, repo.Change{Op: repo.Put, Path: strings.TrimPrefix(path, "files/"), Content: repo.Bytes(data)})
		return err
	})
	if err == nil {
		err = dir.MayStart(name, save)
	}
	if err != nil {
		return nil, err
	}
	s, err := dir.CreateAs(ctx, name, actor.Name)
	if err != nil {
		return nil, err
	}
	_, err = s.Repo().Commit(ctx, save)
	return s.Repo().Latest(), err
}
