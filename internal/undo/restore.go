package undo

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"failproofai/internal/store"
)

// Change is an entry that is no longer as it was saved.
type Change struct {
	Entry
	Overwrites bool // something else is at its path
}

// Plan is what a restore would do.
type Plan struct {
	Save    Save
	Changes []Change
	folders []Entry // all of the selection, whose modes and times are set last
}

// Plan compares the save with the disk. With absolute paths, it covers only what is at or below them.
func (s Save) Plan(paths ...string) (Plan, error) {
	entries, err := s.Entries()
	if err != nil {
		return Plan{}, err
	}
	if path := firstAbsent(entries, paths); path != "" {
		return Plan{}, fmt.Errorf("save %s does not hold %s", s.ID, path)
	}
	plan := Plan{Save: s}
	remade := map[string]bool{} // for each folder seen, whether it has to be made
	for _, e := range entries {
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return store.Within(e.Path, path) || store.Within(path, e.Path) }) {
			continue
		}
		parent := filepath.Dir(e.Path)
		if _, seen := remade[parent]; !seen {
			if remade[parent], err = missingFolder(parent, remade); err != nil {
				return Plan{}, err
			}
		}
		var now Entry
		if !remade[parent] {
			if now, err = readEntry(e.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return Plan{}, err
			}
		}
		changed := now.Path == "" || !s.matches(e, now)
		if changed {
			plan.Changes = append(plan.Changes, Change{e, now.Path != ""})
		}
		if e.Mode.IsDir() {
			plan.folders, remade[e.Path] = append(plan.folders, e), changed
		}
	}
	return plan, nil
}

// missingFolder reports whether dir has to be made. It refuses one that has become a file or a symlink,
// through which the restore would land somewhere else than it shows.
func missingFolder(dir string, remade map[string]bool) (bool, error) {
	if missing, seen := remade[dir]; seen || dir == filepath.Dir(dir) {
		return missing, nil
	}
	if missing, err := missingFolder(filepath.Dir(dir), remade); missing || err != nil {
		return missing, err
	}
	info, err := os.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	} else if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is no longer a folder; move it aside and try again", dir)
	}
	return false, err
}

func (s Save) matches(e, now Entry) bool {
	switch {
	case now.Mode.Type() != e.Mode.Type():
		return false
	case !e.Mode.IsRegular():
		return now.Link == e.Link
	case now.Mode != e.Mode || now.Size != e.Size || !now.ModTime.Equal(e.ModTime):
		return false
	}
	saved, present := sha256.New(), sha256.New()
	_, err := readFile(present, now, nil, time.Time{})
	return err == nil && s.WriteContent(saved, e) == nil && bytes.Equal(saved.Sum(nil), present.Sum(nil))
}

// Restore carries out the plan. It first saves all that it would overwrite, and returns that save, whose ID
// is "" if there was nothing. If that fails, nothing is changed; a later failure costs only its own file.
func (p Plan) Restore() (overwritten Save, err error) {
	if overwritten, err = p.saveOverwritten(); err != nil {
		return Save{}, fmt.Errorf("nothing was restored, since what would be overwritten cannot be saved: %w", err)
	}
	for _, e := range p.folders { // a read-only one gets its mode back below
		if info, err := os.Lstat(e.Path); err == nil && info.IsDir() && store.Resolve(e.Path) == e.Path {
			_ = os.Chmod(e.Path, info.Mode()|0o700)
		}
	}
	var faults []error
	var broken string // a folder that could not be made
	for _, c := range p.Changes {
		if store.Within(c.Path, broken) {
			continue
		}
		if err := p.Save.put(c); err != nil {
			faults = append(faults, fmt.Errorf("cannot restore %s: %s", c.Path, cause(err)))
			if c.Mode.IsDir() {
				broken = c.Path
			}
		}
	}
	for _, e := range slices.Backward(p.folders) {
		if store.Resolve(e.Path) == e.Path && isFolder(e.Path) {
			_ = stamp(e.Path, e) // not possible in another user's folder, and no loss
		}
	}
	return overwritten, errors.Join(faults...)
}

func (p Plan) saveOverwritten() (Save, error) {
	r := &Risk{sure: map[string]bool{}}
	for _, c := range p.Changes {
		if info, err := os.Lstat(c.Path); c.Overwrites && err == nil {
			_ = r.visit(target{path: c.Path, recursive: true}, c.Path, info.Mode(), "") // it has no deadline to miss
		}
	}
	about := Save{Command: "failproofai undo " + p.Save.ID, Cwd: p.Save.Cwd, Project: p.Save.Project}
	s, err := r.Keep(about, "", Limits{Copy: math.MaxInt64, Store: math.MaxInt64})
	if err == nil && r.Gaps() != "" {
		err = errors.New(r.Gaps())
	}
	return s, err
}

// put makes an entry beside its path and renames it, so that the path never holds half a file.
func (s Save) put(c Change) error {
	dir := filepath.Dir(c.Path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	info, err := os.Lstat(c.Path)
	if err == nil && !c.Overwrites {
		return errors.New("it has appeared meanwhile")
	}
	if c.Mode.IsDir() {
		_ = os.Remove(c.Path)
		return os.Mkdir(c.Path, 0o700)
	}
	temp, err := os.CreateTemp(dir, ".failproofai-undo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp.Name())
	if c.IsLink() {
		err = cmp.Or(temp.Close(), os.Remove(temp.Name()), os.Symlink(c.Link, temp.Name()))
	} else {
		err = cmp.Or(s.WriteContent(temp, c.Entry), temp.Close(), stamp(temp.Name(), c.Entry))
	}
	if err == nil && info != nil && info.IsDir() {
		err = os.RemoveAll(c.Path)
	}
	if err != nil {
		return err
	}
	return os.Rename(temp.Name(), c.Path)
}

func stamp(path string, e Entry) error {
	return cmp.Or(os.Chtimes(path, time.Time{}, e.ModTime), os.Chmod(path, e.Mode))
}
