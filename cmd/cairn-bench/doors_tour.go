package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/cairnrepo/cairn/repo/disk"
)

const doorsFloorNote = "In doors, the floor of a save is writing and flushing the same bytes, that of a download to disk is git's own checkout, " +
	"and that of the others is stock git on a local repository."

// A step is one feature through one door. One without a feature only prepares the next.
type step struct {
	feature, door string
	do, floor     action
}

func (s step) name() string { return s.feature + ", " + s.door }

const (
	viaREST = "REST"
	viaGit  = "git"
	viaLFS  = "LFS"
	viaDAV  = "WebDAV"
	viaCLI  = "command line"
)

func commitOf(changes string) action { return ask(`POST $R/commits {"changes":[` + changes + `]}`) }

func newRepo(suffix string) action {
	return ask(`POST /api/v1/repos/default {"name":"${N}` + suffix + `"}`)
}

// tour is a repository's life, in order. $IN is the input's work tree, and $OUT a folder for results.
var tour = []step{
	{do: all(newRepo(""), newRepo("-zip"), newRepo("-put"), newRepo("-dav"), newRepo("-cli"), shell("git init -q --bare --initial-branch=main $OUT/bare.git"))},
	{"Push a folder", viaGit, shell("git push -q $GIT main"), shell("git -c core.fsync=all push -q $OUT/bare.git main")},
	{do: atRest},
	{"Clone", viaGit, shell("git clone -q --bare $GIT $OUT/clone.git"), shell("git clone -q --bare --no-local $OUT/bare.git $OUT/floor.git")},
	{"Shallow clone", viaGit, shell("git clone -q --bare --depth=1 $GIT $OUT/shallow.git"), nil},
	{"Import", viaREST, all(ask(`POST /api/v1/tenants/default/imports {"name":"$N-import","url":"$OUT/bare.git"}`), keep("ID", "id"),
		whileShown(`"running"`, ask("GET /api/v1/tenants/default/imports/$ID")), shows(`"done"`)), nil},
	{do: discard("-import")},
	{"Save a folder as a ZIP", viaREST, ask("POST $R-zip/batch/tree @zip", "Content-Type: application/zip"), nil},
	{do: discard("-zip")},
	{"Save a folder", viaCLI, shell("cairn put $IN/tree default/$N-put/tree"), nil},
	{do: discard("-put")},
	{"Get a folder as a ZIP", viaREST, all(ask("GET $R/archive/tree"), isTheFolder), shell("git archive --format=zip -1 HEAD:tree")},
	{"Get a folder", viaCLI, shell("cairn get default/$N/tree $OUT/got"), shell("git checkout-index -a --prefix=$OUT/checkout/")},
	{"Get an unchanged folder", viaCLI, shell("cairn get default/$N/tree $OUT/got"), nil},
	{"Save an unchanged folder", viaCLI, shell("cairn put $OUT/got"), nil},

	{"List", viaREST, all(ask("GET $R/tree/tree"), shows(`"type"`)), nil},
	{"List", viaDAV, all(ask("PROPFIND $DAV/tree/", "Depth: 1"), shows("getetag")), nil},
	{"List", viaCLI, shell("cairn ls default/$N/tree"), shell("git ls-tree -l HEAD:tree")},
	{"List with last changes", viaREST, all(ask("GET $R/latest/tree"), shows("Import")), nil},
	{"Find a path", viaREST, all(ask("GET $R/paths?q=tree"), shows("tree/")), nil},

	{"Save a file", viaREST, all(ask("PUT $R/files/file @file"), keep("FIRST", "commit")), writeAndFlush},
	{"Save a file", viaDAV, ask("PUT $DAV-dav/file @file"), nil},
	{"Save a file", viaCLI, shell("cairn put $IN/file default/$N-cli/file"), nil},
	{do: atRest},
	{"Read a file", viaREST, all(ask("GET $R/files/file"), isTheFile), nil},
	{"Read a file", viaDAV, all(ask("GET $DAV/file"), isTheFile), nil},
	{"Read a file", viaCLI, all(shell("cairn get default/$N/file -"), isTheFile), nil},
	{"Read a file's end", viaREST, ask("GET $R/files/file", "Range: bytes=-100"), nil},
	{"Save a file in LFS", viaLFS, lfsTransfer("upload", theFile), nil},
	{"Read a file in LFS", viaLFS, lfsTransfer("download", theFile), nil},
	{"Save files one by one", viaLFS, lfsTransfer("upload", theSamples), nil},
	{"Read files one by one", viaLFS, lfsTransfer("download", theSamples), nil},
	{"Save files one by one", viaDAV, all(ask("MKCOL $DAV/each"), forSamples(http.MethodPut)), nil},
	{do: atRest},
	{"Read files one by one", viaDAV, forSamples(http.MethodGet), nil},
	{"Change files in one commit", viaREST, all(editSamples("main"), keep("LAST", "commit")), nil},
	{"Fetch those", viaGit, shell("git -C $OUT/clone.git fetch -q origin main:main"), nil},
	{"Fetch nothing", viaGit, shell("git -C $OUT/clone.git fetch -q origin main:main"), shell("git -C $OUT/floor.git fetch -q origin main:main")},
	{"Clone after saves", viaGit, shell("git clone -q --bare $GIT $OUT/again.git"), shell("git clone -q --bare --no-local $OUT/clone.git $OUT/floor-again.git")},
	{"Compare", viaREST, all(ask("GET $R/diff/each?from=$FIRST&limit=1000"), shows(`"patch"`)), shell("git -C $OUT/clone.git diff $FIRST $LAST -- each")},
	{"History", viaREST, all(ask("GET $R/history/tree"), shows("Import")), nil},
	{"History", viaCLI, all(shell("cairn log default/$N/tree"), shows("Import")), shell("git -C $OUT/clone.git log -- tree")},
	{"Search", viaREST, all(ask("GET /api/v1/search?repo=default/$N&q=edited"), shows(`"path"`)), nil},
	{"Search", viaCLI, all(shell("cairn search edited --repo default/$N"), shows("edited")), nil},
	{"Usages", viaREST, ask("GET $R/usages/each/0.txt"), nil},

	{do: atRest},
	{"Make a branch", viaREST, ask(`POST $R/branches {"name":"work"}`), nil},
	{do: all(editSamples("work"), keep("WORK", "commit"))},
	{"Open a change request", viaREST, all(ask(`POST $R/requests {"title":"Work","source":"work","target":"main"}`), keep("ID", "id")), nil},
	{"Show a change request", viaREST, all(ask("GET $R/requests/$ID"), shows("$WORK")), nil},
	{"Merge a change request", viaREST, ask(`POST $R/requests/$ID/merge {"method":"merge","commit":"$WORK"}`), nil},
	{"Revert a change request", viaREST, ask("POST $R/requests/$ID/revert"), nil},
	{"Make a release", viaREST, ask(`POST $R/releases {"name":"v1","from":"main"}`), nil},
	{"Keep a draft", viaREST, ask("PUT $R/drafts/mine?path=new&revision=1 @file"), nil},
	{"Lock and unlock a folder", viaREST, all(ask("PUT $R/locks/tree"), ask("DELETE $R/locks/tree")), nil},
	{"Lock and unlock a file", viaLFS, all(ask(`POST /git/default/$N.git/info/lfs/locks {"path":"file"}`), keep("ID", "id"),
		ask("POST /git/default/$N.git/info/lfs/locks/$ID/unlock {}")), nil},
	{"Lock and unlock a file", viaCLI, all(shell("cairn lock default/$N/file"), shell("cairn unlock default/$N/file")), nil},

	{"Copy a file", viaREST, commitOf(`{"op":"copy","from":"file","path":"twin"}`), nil},
	{"Move a file", viaREST, commitOf(`{"op":"move","from":"twin","path":"other"}`), nil},
	{"Delete a file", viaREST, ask("DELETE $R/files/other"), nil},
	{"Copy a folder", viaREST, commitOf(`{"op":"copy","from":"tree","path":"copy"}`), nil},
	{"Move a folder", viaREST, all(commitOf(`{"op":"move","from":"copy","path":"moved"}`), keep("LAST", "commit")), nil},
	{"History across a move", viaREST, all(ask("GET $R/history/moved"), shows("$LAST")), nil},
	{"Delete a folder", viaREST, ask("DELETE $R/files/moved"), nil},
	{"Compare a deleted folder", viaREST, all(ask("GET $R/diff?from=$LAST"), shows("moved/")), nil},
	{"List deleted files", viaREST, all(ask("GET $R/deleted"), shows("moved")), nil},
	{"Restore a folder", viaREST, commitOf(`{"op":"restore","path":"moved","commit":"$LAST"}`), nil},
	{"Copy a folder", viaDAV, ask("COPY $DAV/tree", "Destination: $DAV/second"), nil},
	{"Move a folder", viaDAV, ask("MOVE $DAV/second", "Destination: $DAV/third"), nil},
	{"Delete a folder", viaDAV, ask("DELETE $DAV/third"), nil},
	{do: atRest},
	{"Recent activity", viaREST, all(ask("GET $R/activity"), shows("third")), nil},
	{do: all(ask("GET $R"), keep("LAST", "sequence"))},
	{"Replay those", "events", replayAll, nil},

	{do: all(discard("-dav"), discard("-cli"))},
	{"Verify", viaCLI, shell("cairn verify --git-dir $DATA"), nil},
	{"Back up", viaCLI, shell("cairn backup $OUT/backup --git-dir $DATA"), nil},
	{do: discard("")},
}

func writeAndFlush(v *visit) error { return disk.Write(v.expand("$OUT/file"), v.file) }

func isTheFolder(v *visit) error {
	archive, err := zip.NewReader(bytes.NewReader(v.said), int64(len(v.said)))
	if err == nil && len(archive.File) < v.files {
		err = fmt.Errorf("the ZIP has %d entries for %d files", len(archive.File), v.files)
	}
	return err
}

// forSamples copies file by file, and asks about each as rclone does.
func forSamples(method string) action {
	return func(v *visit) error {
		for i, f := range v.samples {
			target, body := v.expand(fmt.Sprintf("$DAV/each/%d.txt", i)), f.content
			if method == http.MethodGet {
				body = nil
			}
			answer, err := v.c.do(method, target, body, v.tree.auth)
			if err == nil && body == nil && !bytes.Equal(answer, f.content) {
				err = fmt.Errorf("%s came back with other content", target)
			}
			if err == nil {
				_, err = v.c.do("PROPFIND", target, nil, v.tree.auth, "Depth: 0")
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func editSamples(branch string) action {
	return func(v *visit) (err error) {
		var changes []map[string]any
		for i, f := range v.samples {
			content := fmt.Appendf(bytes.Clone(f.content), "\nedited on %s\n", branch)
			changes = append(changes, map[string]any{"op": "put", "path": fmt.Sprintf("each/%d.txt", i), "content_base64": content, "if_match": "*"})
		}
		body, _ := json.Marshal(map[string]any{"changes": changes}) // all of it encodes
		v.said, err = v.c.do(http.MethodPost, v.expand("$R/commits?ref="+branch), body, v.tree.auth)
		return err
	}
}

func theFile(v *visit) []file    { return []file{{content: v.file}} }
func theSamples(v *visit) []file { return v.samples }

// lfsTransfer makes one batch call, and then one transfer for each file. Hashing them is part of it, as for git-lfs.
func lfsTransfer(operation string, chosen func(*visit) []file) action {
	return func(v *visit) error {
		var objects []lfsObject
		for _, f := range chosen(v) {
			objects = append(objects, lfsObject{OID: fmt.Sprintf("%x", sha256.Sum256(f.content)), Size: int64(len(f.content))})
		}
		base := v.expand("/git/default/$N.git/info/lfs/objects/")
		body, _ := json.Marshal(map[string]any{"operation": operation, "objects": objects}) // all of it encodes
		_, err := v.c.do(http.MethodPost, base+"batch", body, v.tree.auth)
		for i := 0; err == nil && i < len(objects); i++ {
			if content := chosen(v)[i].content; operation == "upload" {
				_, err = v.c.do(http.MethodPut, base+objects[i].OID, content, v.tree.auth)
			} else if body, err = v.c.do(http.MethodGet, base+objects[i].OID, nil, v.tree.auth); err == nil && !bytes.Equal(body, content) {
				err = fmt.Errorf("the object %s came back with other content", objects[i].OID)
			}
		}
		return err
	}
}

func replayAll(v *visit) error {
	defer v.c.close()
	total, err := strconv.Atoi(v.names["LAST"])
	if err != nil {
		return err
	}
	return replay(v.c, v.names["R"], v.tree.auth, total)
}

// discard ends the indexing of a repository, and keeps it out of the backup.
func discard(suffix string) action { return all(ask("DELETE $R"+suffix), emptyTrash, atRest) }

func emptyTrash(v *visit) error {
	c, err := v.node.client(v.node.nodes[0])
	if err != nil {
		return err
	}
	trashed, err := c.Trashed(v.ctx, "default")
	for i := 0; err == nil && i < len(trashed); i++ {
		err = c.Purge(v.ctx, "default", trashed[i].ID)
	}
	return err
}
