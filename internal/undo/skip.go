package undo

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"failproofai/internal/store"
)

// skips reports whether a path is named like build output. A plain word such as "build" names only
// folders: a file of that name is more likely a script.
func (r *Risk) skips(path string, isDir bool) bool {
	name := filepath.Base(path)
	return slices.ContainsFunc(r.skip, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, name)
		return matched && (isDir || strings.ContainsAny(pattern, ".*"))
	}) && !inHistory(path) && (!isDir || r.git.root(path) != path) && !store.Within(r.place.Project, path)
}

// skippedAbove is the outermost folder of build output that a path lies in, or "".
func (r *Risk) skippedAbove(path string) (skipped string) {
	top := r.place.Project
	if !store.Within(path, top) {
		top = r.git.root(filepath.Dir(path))
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir) && !store.Within(cmp.Or(top, r.place.Home), dir); dir = filepath.Dir(dir) {
		// Outside any project, ~/.cache is still a cache, but ~/build may be anything.
		if (top != "" || strings.ContainsAny(filepath.Base(dir), "._")) && r.skips(dir, true) {
			skipped = dir
		}
	}
	return skipped
}

// inHistory reports whether a path lies in a repository's own folder, where "build" may name a branch.
func inHistory(path string) bool { return strings.Contains(filepath.ToSlash(path), ".git/") }
