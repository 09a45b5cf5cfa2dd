package repo

import (
	"github.com/cairnrepo/cairn/repo/object"
)

// walk visits an entry and all that lies under it, each folder before what it holds.
func walk(objects object.Source, at string, e object.Entry, visit func(at string, e object.Entry) error) error {
	if len(at) > 4*maxPath {
		return errNested(at)
	}
	if err := visit(at, e); err != nil || !e.IsDir() {
		return err
	}
	tree, err := objects.Tree(e.ID)
	for i := 0; err == nil && i < tree.Len(); i++ {
		if child := tree.At(i); !isKeeper(child) {
			err = walk(objects, joinPath(at, object.Show(child.Name)), child, visit)
		}
	}
	return err
}

// joinPath never tidies, so a name such as .. is still refused later.
func joinPath(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

func errNested(at string) error {
	return Errorf(ErrTooLarge, "The folders under %.80q... are nested too deeply.", at)
}
