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

// Fill saves the project in an empty repository.
func Fill(ctx context.Context, r *repo.Repo, actor repo.Actor) error {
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
		_, err = r.Commit(ctx, save)
	}
	return err
}
