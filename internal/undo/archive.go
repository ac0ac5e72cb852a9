package undo

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"failproofai/internal/effect"
	"failproofai/internal/repo"
	"failproofai/internal/store"
)

var errUnlisted = errors.New("the archive is too large to see what else it overwrites")

// surveyUnpacking notes the files that an archive's members would replace. It reports false if there are
// some, and time ran out before the archive's end.
func (r *Risk) surveyUnpacking(u effect.Unpacking, patience time.Duration) (whole bool) {
	if r.place.Scratch(u.Dir) || !hasEntries(u.Dir) {
		return true
	}
	names, late := members(u, time.Now().Add(patience))
	before := len(r.files)
	for _, name := range names {
		parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
		if len(parts) <= u.Strip || slices.Contains(parts, "..") {
			continue
		}
		if parts = parts[u.Strip:]; u.Flat {
			parts = parts[len(parts)-1:]
		}
		path := filepath.Join(u.Dir, filepath.Join(parts...))
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			r.survey(target{path: filepath.Join(store.Resolve(filepath.Dir(path)), filepath.Base(path))})
		}
	}
	return !late || len(r.files) == before
}

// members asks the system's tar or unzip, which know every compression and add nothing to the hook's start.
func members(u effect.Unpacking, deadline time.Time) (names []string, late bool) {
	for _, archive := range archivesOf(u) {
		program, args := "tar", slices.Concat([]string{"-tf", archive}, u.Options, []string{"--"})
		if u.Zip {
			program, args = "unzip", []string{"-Z1", archive}
		}
		listing, err := repo.Run(u.Dir, time.Until(deadline), program, append(args, u.Members...)...)
		late = late || errors.Is(err, repo.ErrTimeout)
		for name := range strings.SplitSeq(listing, "\n") {
			// tar writes odd bytes with the escapes of C.
			if plain, err := strconv.Unquote(`"` + strings.ReplaceAll(name, `"`, `\"`) + `"`); err == nil && !u.Zip {
				name = plain
			}
			names = append(names, name)
		}
	}
	return names, late
}

// archivesOf finds the regular files that are meant. unzip expands a pattern itself, and supplies the extension.
func archivesOf(u effect.Unpacking) []string {
	paths := []string{u.Archive}
	if _, err := os.Stat(u.Archive); u.Zip && (err != nil || isFolder(u.Archive)) {
		paths, _ = filepath.Glob(u.Archive)
		paths = append(paths, u.Archive+".zip", u.Archive+".ZIP")
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}

func hasEntries(dir string) bool {
	folder, err := os.Open(dir + string(filepath.Separator)) // the separator refuses a FIFO, which would block
	if err != nil {
		return false
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(1)
	return len(names) > 0
}
