package effect

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"failproofai/internal/repo"
	"failproofai/internal/store"
)

// Place is where a call runs. Its paths are resolved.
type Place struct {
	Home    string
	Project string // "" if the agent was started in the home folder or above
	Dir     string
	// Past marks a replay. The files, branch and environment of that time are gone, so neither the disk
	// nor git is asked.
	Past bool
}

// Locate finds the project of an agent that was started in launchDir and now works in cwd.
func Locate(launchDir, cwd string) Place {
	home := store.Home()
	if home == "" { // the shell still finds "~"
		if account, err := user.Current(); err == nil {
			home = account.HomeDir
		}
	}
	p := Place{Home: store.Resolve(home), Dir: store.Resolve(cwd)}
	launch := p.Dir
	if launchDir != cwd {
		launch = store.Resolve(launchDir)
	}
	for _, project := range []string{repo.Root(launch), launch} {
		if project != "" && !store.Within(p.Home, project) {
			p.Project = project
			break
		}
	}
	return p
}

// Scratch reports whether a path lies below a temp folder, and neither holds nor lies in the home folder
// or the project.
func (p Place) Scratch(path string) bool {
	for _, own := range []string{p.Home, p.Project} {
		if store.Within(path, own) || store.Within(own, path) {
			return false
		}
	}
	for _, temp := range []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"} {
		if below(path, temp) {
			return true
		}
	}
	if strings.Contains(path, "/var/folders/") {
		parts := strings.Split(strings.TrimPrefix(path, "/private"), "/")
		if len(parts) > 6 && parts[1] == "var" && parts[2] == "folders" && parts[5] == "T" {
			return true
		}
	}
	temp := os.TempDir()
	if temp != "/tmp" {
		temp = p.Resolve(temp)
	}
	return temp != filepath.Dir(temp) && below(path, temp)
}

// Resolve follows a path's symlinks as the analysis does, which in a replay is not at all.
func (p Place) Resolve(path string) string {
	if p.Past {
		return path
	}
	return store.Resolve(path)
}

// Exists reports whether something is at a path. In a replay, nothing is known to be.
func (p Place) Exists(path string) bool {
	if p.Past {
		return false
	}
	_, err := os.Lstat(path)
	return err == nil
}

// IsSystem reports whether a path belongs to the operating system.
func IsSystem(path string) bool {
	path = strings.TrimPrefix(filepath.ToSlash(path), "/private")
	for dir := range strings.FieldsSeq("/bin /boot /etc /lib /lib32 /lib64 /sbin /sys /usr /var/lib /var/db /System /Library") {
		if path == dir || strings.HasPrefix(path, dir+"/") {
			return true
		}
	}
	return strings.Contains(strings.ToLower(path), ":/windows")
}

func below(path, dir string) bool { return path != dir && store.Within(path, dir) }

// Expand resolves a path from a config file, which may start with "~" or be relative to the project.
func (p Place) Expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = p.Home + path[1:]
	} else if !isRooted(path) {
		path = filepath.Join(p.Project, path)
	}
	return store.Resolve(path)
}

func isRooted(path string) bool { return filepath.IsAbs(path) || strings.HasPrefix(path, "/") }

// Show writes a path for a message: relative in the project, with "~" in the home folder.
func (p Place) Show(path string) string {
	switch {
	case below(path, p.Project):
		path = path[len(p.Project)+1:]
	case store.Within(path, p.Home) && len(p.Home) > 1:
		path = "~" + path[len(p.Home):]
	}
	return Readable(path)
}
