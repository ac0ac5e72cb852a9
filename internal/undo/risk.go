package undo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"failproofai/internal/effect"
	"failproofai/internal/store"
	"failproofai/internal/text"
)

// A guess saves only what is cheap, since most of it is in no danger.
const (
	maxGuessEntries = 5000
	maxGuessSize    = 1 << 20
)

// maxNamed is more paths than text.List spells out.
const maxNamed = 20

var errLate = errors.New("too much to save in time")

// Risk is what a call would destroy and git could not bring back.
type Risk struct {
	files, folders []Entry
	inGit          int
	gaps           []gap

	place     effect.Place
	deadline  time.Time       // zero if there is none
	sure      map[string]bool // for each path noted, whether it is more than a guess
	guessed   int
	git       gitView
	skip      []string
	storePath string
}

// gap is the paths that cannot be saved for one cause.
type gap struct {
	cause string
	paths []string
}

// Assess finds what a call puts at risk, apart from scratch and the names in skip. Saving it has the same deadline.
func Assess(effects *effect.Effects, skip []string, deadline time.Time) *Risk {
	r := &Risk{place: effects.Place, skip: skip, storePath: store.Path(folder), sure: map[string]bool{}}
	targets := targetsOf(effects)
	if len(targets)+len(effects.Unpackings) == 0 {
		return r
	}
	// Each step leaves time for the next, so that whatever happens, something is saved.
	start, left := time.Now(), time.Until(deadline)
	r.git.patience = left / 4
	r.deadline = start.Add(left / 2)
	var unlisted []string
	for _, u := range effects.Unpackings {
		if !r.surveyUnpacking(u, left/4/time.Duration(len(effects.Unpackings))) {
			unlisted = append(unlisted, u.Dir)
		}
	}
	for _, t := range targets {
		r.survey(t)
	}
	r.deadline = start.Add(left * 3 / 4)
	if r.dropCommitted(); len(unlisted) > 0 && !r.Empty() {
		r.miss(unlisted[0], errUnlisted)
	}
	r.deadline = deadline
	return r
}

// Empty reports whether there is no file to save. Folders alone are not worth it.
func (r *Risk) Empty() bool { return len(r.files) == 0 }

func (r *Risk) survey(t target) {
	info, err := os.Lstat(t.path)
	if err != nil || r.place.Scratch(t.path) || !worthSaving(t.path) {
		return
	}
	skipped := r.skippedAbove(t.path)
	if skipped != "" && t.named && info.Mode().IsRegular() && r.git.unignored(t.path, skipped) {
		skipped = ""
	}
	if r.visit(t, t.path, info.Mode(), skipped) != nil && !t.guess {
		r.miss(t.path, errLate)
	}
}

// worthSaving leaves out the kernel's files, and locks that would stop git if they came back.
func worthSaving(path string) bool {
	return !store.Within(path, "/proc") && !store.Within(path, "/sys") && !store.Within(path, "/dev") &&
		(filepath.Ext(path) != ".lock" || filepath.Base(filepath.Dir(path)) != ".git")
}

// visit notes what is at risk at and below path. skipped is the folder of build output that it is in, or "".
// Its only error is errLate.
func (r *Risk) visit(t target, path string, kind fs.FileMode, skipped string) error {
	if t.guess {
		r.guessed++
	}
	if past(r.deadline) || t.guess && r.guessed > maxGuessEntries {
		return errLate
	}
	picked, enter := t.judge(path, kind)
	if enter = enter && kind.IsDir(); !picked && !enter || !savable(kind) || path == r.storePath {
		return nil
	}
	if skipped == "" && r.skips(path, kind.IsDir()) {
		if skipped = path; !kind.IsDir() {
			return nil
		}
	}
	if skipped != "" && !r.git.isSource(path, skipped) {
		return nil
	}
	if picked {
		r.note(t, path)
	}
	if picked && t.source != "" && kind&fs.ModeSymlink != 0 { // cp writes through it
		r.survey(target{path: store.Resolve(path)})
	}
	if !enter {
		return nil
	}
	if picked && t.recursive {
		t.match = nil
	}
	children, err := os.ReadDir(path)
	if err != nil && picked && !t.guess {
		r.miss(path, err)
	}
	for _, child := range children {
		below := filepath.Join(path, child.Name())
		if path == t.path && r.place.Scratch(below) {
			continue
		}
		if err := r.visit(t, below, child.Type(), skipped); err != nil {
			return err
		}
	}
	return nil
}

func (r *Risk) note(t target, path string) {
	if _, seen := r.sure[path]; seen {
		return
	}
	r.sure[path] = !t.guess
	switch e, err := readEntry(path); {
	case err != nil:
		r.miss(path, err)
	case t.guess && (e.Mode.IsDir() || e.Size > maxGuessSize):
	case e.Mode.IsDir():
		r.folders = append(r.folders, e)
	default:
		r.files = append(r.files, e)
	}
}

func (r *Risk) miss(path string, err error) {
	// Neither a guess nor a file that is gone already is worth a question.
	if sure, seen := r.sure[path]; seen && !sure || errors.Is(err, fs.ErrNotExist) {
		return
	}
	why := cause(err)
	i := slices.IndexFunc(r.gaps, func(g gap) bool { return g.cause == why })
	if i < 0 {
		i, r.gaps = len(r.gaps), append(r.gaps, gap{cause: why})
	}
	if len(r.gaps[i].paths) < maxNamed { // the rest are only counted, and time may be up
		path = r.place.Show(path)
	}
	r.gaps[i].paths = append(r.gaps[i].paths, path)
}

// Abandon turns all that is at risk into a gap, after Keep has failed.
func (r *Risk) Abandon(err error) {
	r.gaps = nil
	err = errors.New("cannot write to ~/" + store.Folder + "/" + folder + ": " + cause(err))
	for _, e := range r.files {
		r.miss(e.Path, err)
	}
}

// Gaps says what cannot be saved and why, or gives "".
func (r *Risk) Gaps() string {
	var parts []string
	for _, g := range r.gaps {
		parts = append(parts, text.List(g.paths)+" ("+g.cause+")")
	}
	return strings.Join(parts, "; ")
}

// cause is an error without the operation and path that the os package adds.
func cause(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return err.Error()
}

func past(deadline time.Time) bool { return !deadline.IsZero() && time.Now().After(deadline) }
