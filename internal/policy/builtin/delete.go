package builtin

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"failproofai/internal/effect"
	"failproofai/internal/policy"
	"failproofai/internal/store"
)

var blockRmRf = &policy.Policy{
	Name: "block-rm-rf", Category: dangerous, Default: true,
	Description: "Stops recursive or bulk deletion of the whole project, its .git, or anything outside it but temp folders and ~/.cache.",
	Params:      []policy.Param{{Name: "allowPaths", Description: "Further folders in which deleting is fine.", Default: []string{}}},
	Guards:      []string{"rm", "find", "rsync", "rimraf"},
	Check:       checkDeletes,
	Stops:       []string{"rm -rf ~/Documents", `rm -rf "$UNSET_DIR"/*`, "rm -rf .git", "find ~ -delete"},
	Passes:      []string{"rm -rf node_modules", "find . -name '*.pyc' -delete", "rm -rf /tmp/build-123"},
}

func checkDeletes(e *policy.Event, p policy.Params) policy.Verdict {
	place, listed := e.Place, p.Strings("allowPaths")
	allowed := listed
	if p.Untrusted {
		allowed = slices.DeleteFunc(slices.Clone(listed), func(folder string) bool { return tooPrecious(place, place.Expand(folder)) })
	}
	topLevel := map[string]bool{} // the project's own entries that a pattern deletes
	for _, f := range e.Effects().Files {
		if f.Op == effect.Delete && f.Bulk && f.Recursive && f.Select == nil && filepath.Dir(f.Path) == place.Project {
			topLevel[filepath.Base(f.Path)] = true
		}
	}
	wipes := len(topLevel) > 0 && coversProject(place, func(entry fs.DirEntry) bool { return topLevel[entry.Name()] })
	for _, f := range e.Effects().Files {
		if f.Op != effect.Delete || !f.Recursive && !f.Bulk || f.Fresh {
			continue
		}
		if info, err := os.Lstat(f.Origin); !place.Past && err == nil && info.IsDir() { // moved away first, then deleted
			f.Path = f.Origin
		}
		problem := deleteProblem(place, f)
		if wipes && f.Bulk && filepath.Dir(f.Path) == place.Project {
			problem = wipesProject
		}
		if problem == "" || inAny(place, allowed, f.Path) && (!store.Within(f.Path, place.Project) || !inAny(place, allowed, filepath.Dir(place.Project))) {
			continue
		}
		if len(allowed) < len(listed) && inAny(place, listed, f.Path) {
			problem += ". " + strings.TrimSuffix(policy.UntrustedNote, ".")
		}
		instead := "Delete just the paths inside the project that you mean, as in `rm -rf ./dist`, or ask the user to run it."
		if f.Call.Unset != "" {
			problem += ", because $" + f.Call.Unset + " is not set"
		} else if f.Call.Name == "rsync" {
			instead = "Leave out --delete, or ask the user to run it."
		}
		return policy.Because(policy.Deny, f.Call, problem, instead)
	}
	return pass
}

const wipesProject = "would delete everything in the project"

func deleteProblem(place effect.Place, f effect.File) string {
	cache, gitDir := filepath.Join(place.Home, ".cache"), filepath.Join(place.Project, ".git")
	inside := f.Select != nil || f.Vague // it is something below f.Path that goes
	probe := f.Path
	if inside {
		probe = filepath.Join(f.Path, "x")
	}
	switch {
	case f.Vague && (f.Path == "" || store.Within(place.Project, f.Path) || store.Within(cache, f.Path)):
		return ""
	case place.Scratch(probe) && (f.Select == nil || f.Select.Narrow || !store.Within(place.Home, f.Path) && !store.Within(place.Project, f.Path)):
		return ""
	case f.Path == place.Project && !inside:
		return "would delete the whole project"
	case !store.Within(f.Path, place.Project):
		if probe != cache && store.Within(probe, place.Resolve(cache)) && !store.Within(place.Project, f.Path) {
			return ""
		}
		return "would delete " + describeOutside(place, f, inside)
	case f.Vague:
		return ""
	case f.Select == nil && slices.Contains([]string{"", "/objects", "/objects/pack", "/refs", "/refs/heads"}, filepath.ToSlash(strings.TrimPrefix(f.Path, gitDir))),
		f.Select != nil && (!f.Select.Narrow || slices.Contains(f.Select.Names, ".git")) && reaches(f, filepath.Join(gitDir, "HEAD")):
		return "would delete the project's .git, and its history with it"
	case f.Select != nil && f.Path == place.Project && !f.Select.Narrow && coversProject(place, func(entry fs.DirEntry) bool {
		path := filepath.Join(place.Project, entry.Name())
		return reaches(f, path) && !entry.IsDir() || entry.IsDir() && reaches(f, filepath.Join(path, "any.thing"))
	}):
		return wipesProject
	}
	return ""
}

func describeOutside(place effect.Place, f effect.File, inside bool) string {
	what := place.Show(f.Path)
	if inside {
		what = "files in " + what
	}
	switch {
	case f.Path == place.Home:
		return what + ", the home folder"
	case store.Within(place.Project, f.Path):
		return what + ", which holds the project"
	case place.Project == "":
		return what + ", and the agent was started outside any project"
	}
	return what + ", which is outside the project"
}

// coversProject reports whether all that `*` matches in the project is deleted. In a replay, a pattern is
// taken at its word.
func coversProject(place effect.Place, deleted func(fs.DirEntry) bool) bool {
	if place.Past {
		return true
	}
	dir, err := os.Open(place.Project)
	if err != nil {
		return false
	}
	defer dir.Close()
	visible := 0
	for {
		entries, err := dir.ReadDir(64)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			if visible++; !deleted(entry) {
				return false
			}
		}
		if err != nil {
			return visible > 0
		}
	}
}

// tooPrecious reports whether a folder is one that only the user may make deletable.
func tooPrecious(place effect.Place, folder string) bool {
	if store.Within(folder, place.Project) && folder != place.Project {
		return strings.HasPrefix(folder, filepath.Join(place.Project, ".git"))
	}
	rel, _ := filepath.Rel(place.Home, folder)
	personal := store.Within(folder, place.Home) && (strings.HasPrefix(rel, ".") ||
		slices.Contains([]string{"Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures", "Videos"}, rel))
	return personal || store.Within(place.Home, folder) || store.Within(place.Project, folder) || isTopLevel(folder) || effect.IsSystem(folder)
}
