package testkit

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Tree describes all that is below a folder, by path from it: the mode, and a file's time and content or a
// link's target.
func (s *Sandbox) Tree(dir string) map[string]string {
	s.Helper()
	root, tree := s.Path(dir), map[string]string{}
	err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == root {
			return err
		}
		about := info.Mode().String()
		if info.Mode().IsRegular() {
			about += fmt.Sprintf(" %d %s", info.ModTime().UnixNano(), s.Read(path))
		} else if target, err := os.Readlink(path); err == nil {
			about += " " + target
		}
		tree[path[len(root)+1:]] = about
		return nil
	})
	if err != nil {
		s.Fatal(err)
	}
	return tree
}

// WantTree fails the test for each entry of an earlier Tree that is no longer as it was.
func (s *Sandbox) WantTree(dir string, want map[string]string) {
	s.Helper()
	got := s.Tree(dir)
	for name, about := range want {
		if got[name] != about {
			s.Errorf("%q is %.80q, want %.80q", name, got[name], about)
		}
	}
}
