package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

const (
	// A repository that moves during its check is checked again, this many times at most.
	verifyTries = 50
	// One lost pack can take thousands of files with it. This many are named for each repository.
	maxLostNamed = 10
)

// What to do about each kind of Problem.
const (
	fixFolder  = "If it is still being copied in, wait. Otherwise take the repository from a backup, or move the folder out of the git directory."
	fixAccess  = "Make it readable for the user that runs Cairn. If it is, look for errors of the disk or the file server."
	fixFile    = "Move the file away (a pack together with its .idx), copy the repository's packs from a backup or a clone into objects/pack, and verify again."
	fixIndex   = "Delete the index, make it again with git index-pack on the pack of the same name, and verify again."
	fixLost    = "Copy the repository's packs from a backup or a clone into objects/pack. A pack there without an .idx needs git index-pack."
	fixRef     = "Write the right commit id into it. The journal's newest segment, a backup or a clone has the id."
	fixJournal = "Take the repository from a backup. Or stop the nodes and delete its cairn/journal: files and history stay, events and edit locks go, and it gets a new id."
	fixControl = "Take .cairn/control.git from a backup, or push a commit that corrects the record to it with git."
)

// Problem is one piece of damage.
type Problem struct {
	Path string // relative to the directory
	What string
	Fix  string
}

// Report is the outcome of checking a directory.
type Report struct {
	Repos, Objects int
	Events         uint64
	Bytes          int64 // of the objects' files
	Problems       []Problem
	Retained       map[string]int64 // by tenant, counted afresh
}

func (r *Report) add(other Report) {
	r.Repos, r.Objects, r.Events, r.Bytes = r.Repos+other.Repos, r.Objects+other.Objects, r.Events+other.Events, r.Bytes+other.Bytes
	r.Problems = append(r.Problems, other.Problems...)
}

// RecordCheck judges the records at a commit of the control repository.
type RecordCheck func(control *Repo, commit ObjectID) error

// Checks are what a caller adds to a verification, backup or restore.
type Checks struct {
	// ClusterID, if set, is the only cluster to accept.
	ClusterID string
	Records   RecordCheck
}

// Verify checks all that is stored in the directory at path. It takes no lock
// and writes nothing, so nodes may keep running. Damage is in the report; an
// error means that the check could not be completed.
func Verify(ctx context.Context, path string, checks Checks) (Report, error) {
	d, err := inspectCluster(path, checks.ClusterID)
	if err != nil {
		return Report{}, err
	}
	defer d.Close()
	report, err := d.verify(ctx, checks.Records)
	if err == nil {
		err = d.verifyRetained(ctx, &report)
	}
	return report, err
}

func (d *Directory) verify(ctx context.Context, records RecordCheck) (Report, error) {
	report := d.verifyControlExists()
	err := d.eachResident(ctx, func(r resident) error {
		found, err := d.verifyResident(ctx, r, records)
		report.add(found)
		return err
	})
	return report, err
}

func (d *Directory) verifyControlExists() Report {
	if _, err := d.folderAt(Control.home()); disk.Gone(err) {
		return Report{Problems: []Problem{{Control.home(), "the repository of accounts is missing", "Take it from a backup."}}}
	}
	return Report{}
}

// verifyResident believes only a check during which the repository stayed where it was.
func (d *Directory) verifyResident(ctx context.Context, r resident, records RecordCheck) (Report, error) {
	for range verifyTries {
		home, err := d.locate(ctx, r)
		if home == "" {
			return Report{}, err
		}
		r.home = home
		before, wasThere := d.lastMove(r)
		report, err := d.verifyHome(ctx, home, records)
		if after, isThere := d.lastMove(r); err != nil || wasThere && isThere && before == after {
			return report, err
		}
	}
	return Report{}, fmt.Errorf("%s is renamed faster than it can be checked: try again", r.home)
}

// folderOf returns a handle that is good only for finding a repository's journal and large files.
func (d *Directory) folderOf(r resident) *Repo {
	return &Repo{dir: d, home: r.home, path: filepath.Join(d.root, r.home)}
}

// lastMove returns the latest move in a repository's journal, and whether the repository is at its home.
func (d *Directory) lastMove(r resident) (move journal.Move, there bool) {
	// A journal that cannot be read is verifyHome's to report.
	if _, state, _ := d.folderOf(r).liveJournal(); state != nil && state.Identity.Move != nil {
		move = *state.Identity.Move
	}
	folder, err := d.folderAt(r.home)
	return move, err == nil && os.SameFile(folder, r.folder)
}

// inspection is the check of one repository.
type inspection struct {
	*Repo
	Report
}

func (d *Directory) verifyHome(ctx context.Context, home string, records RecordCheck) (Report, error) {
	in := &inspection{Report: Report{Repos: 1}}
	if isLedger(home) {
		in.Repos = 0
	}
	var err error
	if in.Repo, err = d.handle(home); err != nil {
		return Report{Repos: 1, Problems: []Problem{{home, err.Error(), fixFolder}}}, nil
	}
	defer d.forget(in.Repo)
	in.checkJournal()
	// The refs come first: what they lead to was stored before they moved.
	tips := in.readTips()
	if err := in.checkObjects(ctx, tips); ctx.Err() != nil {
		return Report{}, context.Cause(ctx)
	} else if err != nil {
		in.note("objects", err, fixFolder)
	}
	if err := in.checkLarge(ctx, tips); ctx.Err() != nil {
		return Report{}, context.Cause(ctx)
	} else if err != nil {
		in.note("cairn/lfs", err, fixAccess)
	}
	if home == Control.home() && len(in.Problems) == 0 {
		if err := records(in.Repo, tips[refs.Heads+firstBranch]); err != nil {
			in.note("", err, fixControl)
		}
	}
	return in.Report, nil
}

// note records a problem with a path in the repository.
func (in *inspection) note(path string, err error, fix string) {
	if _, system := errors.AsType[*fs.PathError](err); system && !disk.Gone(err) {
		fix = fixAccess
	}
	what := strings.NewReplacer(in.path+"/", "", ErrDamaged.Error()+": ", "", "\n", "; ").Replace(err.Error())
	in.Problems = append(in.Problems, Problem{filepath.Join(in.home, path), what, fix})
}

// epochs lists the journals in a repository's folder, and passes over a file server's own folders.
func (r *Repo) epochs() ([]string, error) {
	names, err := folders(r.journalsPath(), "")
	return slices.DeleteFunc(names, func(name string) bool { return !plainName.MatchString(name) }), err
}

// liveJournal returns the journal that a node would use or, if none names this
// home, the newest. It returns "" if there is none, and no state if it is damaged.
func (r *Repo) liveJournal() (journal.Journal, *journal.State, error) {
	j, state, err := r.findJournal()
	if state == nil || state.Identity.Home == r.home || arriving(state, r.home) {
		return j, state, err
	}
	epochs, err := r.epochs()
	if len(epochs) > 1 {
		j = journal.Journal(filepath.Join(r.journalsPath(), epochs[len(epochs)-1]))
		state, err = j.Load()
	}
	return j, state, err
}

func (in *inspection) checkJournal() {
	j, state, err := in.liveJournal()
	if state != nil {
		in.checkScratch(state)
	}
	if j != "" {
		in.Events, err = j.Verify()
	}
	if err != nil {
		in.note("cairn/journal", err, fixJournal)
	}
}

func (in *inspection) checkObjects(ctx context.Context, tips map[string]ObjectID) error {
	audit := in.objects.NewAudit()
	err := audit.Files(ctx, func(path string, err error) {
		relative, _ := filepath.Rel(in.path, path) // both are absolute
		if filepath.Ext(path) == ".idx" {
			in.note(relative, err, fixIndex)
		} else {
			in.note(relative, err, fixFile)
		}
	})
	var lost int
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		err = cmp.Or(err, audit.Reach(ctx, tips[name], func(err error) {
			if lost++; lost <= maxLostNamed {
				in.note(name, err, fixLost)
			}
		}))
	}
	if lost > maxLostNamed {
		in.note("objects", fmt.Errorf("%d more are missing or damaged", lost-maxLostNamed), fixLost)
	}
	in.Objects, in.Bytes = audit.Objects(), audit.Bytes
	return err
}

// readTips returns the value of every ref, be it a branch, a tag or neither.
func (in *inspection) readTips() map[string]ObjectID {
	tips := map[string]ObjectID{}
	in.readLooseTip("HEAD", tips)
	// Loose refs come first: git packs a ref before it removes the loose file.
	in.readLooseTips("refs", tips)
	packed, err := disk.ReadFresh(filepath.Join(in.path, "packed-refs"))
	if err != nil && !disk.Gone(err) {
		in.note("packed-refs", err, fixAccess)
	}
	for line := range strings.Lines(string(packed)) {
		hex, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		id, ok := object.ParseID(strings.TrimPrefix(hex, "^"))
		switch _, loose := tips[name]; {
		case line[0] == '#':
		case !ok || !strings.HasSuffix(line, "\n"):
			in.note("packed-refs", fmt.Errorf("the line %.100q is not a ref", line), fixRef)
		case !loose && name != "":
			tips[name] = id
		}
	}
	return tips
}

func (in *inspection) readLooseTips(dir string, tips map[string]ObjectID) {
	entries, err := disk.List(filepath.Join(in.path, dir))
	if err != nil && !disk.Gone(err) {
		in.note(dir, err, fixAccess)
	}
	for _, entry := range entries {
		if name := dir + "/" + entry.Name(); entry.IsDir() {
			in.readLooseTips(name, tips)
		} else if !transient(name) {
			in.readLooseTip(name, tips)
		}
	}
}

func (in *inspection) readLooseTip(name string, tips map[string]ObjectID) {
	text, err := disk.Read(filepath.Join(in.path, name))
	id, ok := object.ParseID(strings.TrimSpace(string(text)))
	switch {
	case ok:
		tips[name] = id
	case disk.Gone(err), strings.HasPrefix(string(text), "ref: "):
	default:
		in.note(name, cmp.Or(err, fmt.Errorf("it holds %.100q, which is no object id", text)), fixRef)
	}
}
