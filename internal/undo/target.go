package undo

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"failproofai/internal/effect"
	"failproofai/internal/repo"
	"failproofai/internal/store"
)

// target is a path that a call would destroy, in whole or in part.
type target struct {
	path      string
	recursive bool
	selection *effect.Selection
	source    string // a folder that is copied over it: only the names in that are at risk
	workTree  bool   // the history in it is safe
	guess     bool   // something in it is at risk, but which cannot be known
}

// judge says whether an entry at or below the target is at risk, and whether any below it may be.
func (t target) judge(path string, info fs.FileInfo) (picked, enter bool) {
	rel, _ := filepath.Rel(t.path, path)
	if (t.workTree || t.guess) && info.Name() == ".git" {
		return false, false
	}
	if t.source != "" {
		_, err := os.Lstat(filepath.Join(t.source, rel))
		return err == nil && !info.IsDir(), err == nil
	}
	picked = t.selection == nil || t.selection.Match(filepath.ToSlash(rel), info.Mode())
	if t.guess {
		picked = picked && !info.IsDir() && info.Size() <= maxGuessSize
	}
	return picked, t.recursive
}

// targetsOf lists what a call would destroy, as things are before it runs. Guesses come last.
func targetsOf(effects *effect.Effects) []target {
	var sure, guesses []target
	for i, f := range effects.Files {
		if f.Op != effect.Delete && f.Op != effect.Write && f.Op != effect.Edit || f.Fresh && f.Origin == "" && movedAway(f.Path, effects.Files[:i]) {
			continue
		}
		t := target{path: cmp.Or(f.Origin, f.Path), recursive: f.Recursive || f.Vague || f.Select != nil, selection: f.Select, guess: f.Vague}
		if f.Source != "" && isFolder(t.path) {
			// What a folder that is yet to be made will hold is unknown.
			if t.recursive = true; isFolder(f.Source) {
				t.source = f.Source
			} else {
				t.guess = true
			}
		}
		if !t.guess {
			sure = append(sure, t)
		} else if store.Within(t.path, effects.Place.Project) {
			guesses = append(guesses, t)
		}
	}
	for _, loss := range effects.Losses() {
		for _, path := range loss.Paths {
			sure = append(sure, target{path: path, recursive: true})
		}
		if root := repo.Root(loss.Call.Dir); loss.Err != nil && root != "" {
			sure = append(sure, target{path: root, recursive: true, workTree: true})
		}
	}
	return append(sure, guesses...)
}

func movedAway(path string, earlier []effect.File) bool {
	return slices.ContainsFunc(earlier, func(f effect.File) bool {
		return f.Op == effect.Move && f.Select == nil && !f.Vague && store.Within(path, f.Path)
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
