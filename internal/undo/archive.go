package undo

import (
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

// overwrittenBy lists the files that an archive's members would replace, as far as they can be read by the deadline.
// It asks the system's tar or unzip, which know every compression and add nothing to the hook's start.
func overwrittenBy(u effect.Unpacking, place effect.Place, deadline time.Time) (targets []target) {
	info, err := os.Stat(u.Archive)
	if err != nil || !info.Mode().IsRegular() || !isFolder(u.Dir) || place.Scratch(u.Dir) {
		return nil
	}
	program, list := "tar", []string{"-tf", u.Archive, "--"}
	if u.Zip {
		program, list = "unzip", []string{"-Z1", u.Archive}
	}
	listing, _ := repo.Run(u.Dir, time.Until(deadline), program, append(list, u.Members...)...)
	for name := range strings.SplitSeq(listing, "\n") {
		// tar writes odd bytes with the escapes of C.
		if plain, err := strconv.Unquote(`"` + strings.ReplaceAll(name, `"`, `\"`) + `"`); err == nil && !u.Zip {
			name = plain
		}
		parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
		if len(parts) <= u.Strip || strings.HasSuffix(name, "/") || slices.Contains(parts, "..") {
			continue
		}
		if parts = parts[u.Strip:]; u.Flat {
			parts = parts[len(parts)-1:]
		}
		path := filepath.Join(u.Dir, filepath.Join(parts...))
		if _, err := os.Lstat(path); err == nil {
			targets = append(targets, target{path: filepath.Join(store.Resolve(filepath.Dir(path)), filepath.Base(path))})
		}
	}
	return targets
}
