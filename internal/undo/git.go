package undo

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"failproofai/internal/repo"
)

// gitView is what git has been asked during one call. Whatever git cannot say counts as at risk.
type gitView struct {
	patience time.Duration // left for all further questions
	roots    map[string]string
	sources  map[[2]string]map[string]bool // by work tree and folder name; nil if git could not say
}

func (g *gitView) root(dir string) string {
	if _, known := g.roots[dir]; !known {
		if g.roots == nil {
			g.roots = map[string]string{}
		}
		g.roots[dir] = repo.Root(dir)
	}
	return g.roots[dir]
}

func (g *gitView) spend(since time.Time) { g.patience -= time.Since(since) }

// isSource tells work from output in a folder that is named like output: if the repository tracks files
// in folders of that name, all that it does not ignore there is work.
func (g *gitView) isSource(path, folder string) bool {
	root, name := g.root(filepath.Dir(folder)), filepath.Base(folder)
	if root == "" {
		return false
	}
	sources, known := g.sources[[2]string{root, name}]
	if !known {
		defer g.spend(time.Now())
		files, err := repo.SourcesIn(root, name, g.patience)
		if err == nil {
			sources = map[string]bool{}
		}
		for _, file := range files {
			for ; len(file) > len(root) && !sources[file]; file = filepath.Dir(file) {
				sources[file] = true
			}
		}
		if g.sources == nil {
			g.sources = map[[2]string]map[string]bool{}
		}
		g.sources[[2]string{root, name}] = sources
	}
	return sources == nil || sources[path]
}

// unignored reports whether a file in a folder with a plain name, such as "build", may be someone's work
// because its repository does not ignore it.
func (g *gitView) unignored(path, folder string) bool {
	root := g.root(filepath.Dir(folder))
	if root == "" || g.patience <= 0 || strings.ContainsAny(filepath.Base(folder), "._") {
		return false
	}
	defer g.spend(time.Now())
	_, err := repo.Git(root, "check-ignore", "--quiet", "--", path)
	return err != nil
}

// dropCommitted leaves out the files that HEAD holds byte for byte. It compares content, since `git status`
// calls a file unchanged that a filter strips or that is marked assume-unchanged.
func (r *Risk) dropCommitted() {
	byRoot := map[string][]string{}
	for _, e := range r.files {
		if inHistory(e.Path) { // the history goes too, perhaps that of a linked work tree elsewhere
			return
		}
		if root := r.git.root(filepath.Dir(e.Path)); root != "" {
			byRoot[root] = append(byRoot[root], e.Path)
		}
	}
	blobs := map[string]repo.Blob{}
	for root, paths := range byRoot {
		start := time.Now()
		for _, blob := range repo.Committed(root, paths, r.git.patience) {
			blobs[blob.Path] = blob
		}
		r.git.spend(start)
	}
	if len(blobs) == 0 {
		return
	}
	buffer, before := make([]byte, minShared), len(r.files)
	r.files = slices.DeleteFunc(r.files, func(e Entry) bool {
		blob, ok := blobs[e.Path]
		return ok && r.equals(e, blob, buffer)
	})
	r.inGit = before - len(r.files)
}

func (r *Risk) equals(e Entry, blob repo.Blob, buffer []byte) bool {
	size := e.Size + int64(len(e.Link))
	if size != blob.Size || e.IsLink() != blob.Link || !blob.Link && e.Mode&0o100 != 0 && !blob.Executable {
		return false
	}
	hash := sha1.New()
	if len(blob.ID) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", size)
	if e.IsLink() {
		_, _ = io.WriteString(hash, e.Link)
	} else if _, err := readFile(hash, e, buffer, r.deadline); err != nil {
		return false
	}
	return hex.EncodeToString(hash.Sum(nil)) == blob.ID
}
