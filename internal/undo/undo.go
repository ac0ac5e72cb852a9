// Package undo saves files that are about to be destroyed, and brings them back.
//
// A save is a folder named ID.BYTES. It is written under a temporary name and renamed when it is whole,
// so no reader sees half of one and no writer needs a lock.
package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"failproofai/internal/store"
)

const (
	folder = "undo"
	// version is the folder of this format. Another format gets another, so releases can share a home.
	version = "v1"

	headerFile  = "save.json"
	entriesFile = "entries"
	packFile    = "pack" // all copied content end to end: making a file costs far more than filling it
	draftPrefix = ".draft-"
	idLength    = 10
)

// Save is the files that one call would have destroyed.
type Save struct {
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Agent     string    `json:"agent,omitempty"`
	SessionID string    `json:"sessionId,omitempty"`
	ToolUseID string    `json:"toolUseId,omitempty"`
	Command   string    `json:"command"` // shortened, with secrets masked
	Cwd       string    `json:"cwd"`
	Project   string    `json:"project,omitempty"`

	Files int   `json:"files"` // and symlinks
	Bytes int64 `json:"bytes"`
	// InGit counts the files that were left out because git has them.
	InGit int `json:"inGit,omitzero"`
	// Lacks says what was at risk but could not be saved, and why.
	Lacks string `json:"lacks,omitempty"`

	dir string
}

// List returns all saves, newest first. One whose header cannot be read is left out.
func List() ([]Save, error) { return list("") }

func list(idPrefix string) (saves []Save, err error) {
	root := store.Path(folder, version)
	if root == "" {
		return nil, store.ErrNoHome
	}
	dirs, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, dir := range dirs {
		if strings.HasPrefix(dir.Name(), draftPrefix) || !strings.HasPrefix(dir.Name(), idPrefix) {
			continue
		}
		s := Save{dir: filepath.Join(root, dir.Name())}
		if data, err := store.ReadFile(filepath.Join(s.dir, headerFile), 1<<20); err == nil && json.Unmarshal(data, &s) == nil {
			saves = append(saves, s)
		}
	}
	slices.SortFunc(saves, func(a, b Save) int { return b.Time.Compare(a.Time) })
	return saves, err
}

// ErrUnknown means that no save fits what was asked for.
var ErrUnknown = errors.New("there is no such save")

// Find returns the save whose id starts so.
func Find(id string) (Save, error) {
	saves, err := list(id)
	switch {
	case err != nil:
		return Save{}, err
	case len(saves) == 0 || id == "":
		return Save{}, fmt.Errorf("%q: %w", id, ErrUnknown)
	case len(saves) > 1:
		return Save{}, fmt.Errorf("the ids of %d saves start with %q", len(saves), id)
	}
	return saves[0], nil
}

// Latest returns the newest save that holds all the paths, of those made in dir or the project around it.
func Latest(dir string, paths ...string) (Save, error) {
	saves, err := List()
	for _, s := range saves {
		if store.Within(dir, s.Project) || dir == s.Cwd {
			// A damaged one is returned too, to be reported rather than passed over.
			if entries, err := s.Entries(); err != nil || firstAbsent(entries, paths) == "" {
				return s, nil
			}
		}
	}
	return Save{}, cmp.Or(err, ErrUnknown)
}

// firstAbsent is the first path with no entry at or below it, or "".
func firstAbsent(entries []Entry, paths []string) string {
	for _, path := range paths {
		if !slices.ContainsFunc(entries, func(e Entry) bool { return store.Within(e.Path, path) }) {
			return path
		}
	}
	return ""
}

// Size writes a number of bytes for people.
func Size(bytes int64) string {
	if bytes < 1<<10 {
		return fmt.Sprintf("%d B", bytes)
	}
	n, units := float64(bytes)/(1<<10), "KMGT"
	for ; n >= 1<<10 && len(units) > 1; units = units[1:] {
		n /= 1 << 10
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0") + " " + units[:1] + "B"
}
