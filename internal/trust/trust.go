// Package trust remembers which project files the user has approved, by their content.
package trust

import (
	"maps"
	"slices"

	"failproofai/internal/jsonfile"
	"failproofai/internal/store"
	"failproofai/internal/text"
)

const fileName = "trusted.json"

// Files maps the path of each approved file to its Digest, which for a policy file covers its imports too.
type Files map[string]string

// Load reads what is approved. Nothing is, if the record cannot be read.
func Load() Files {
	files := Files{}
	doc, err := jsonfile.Read(store.Path(fileName))
	if err != nil || doc.Decode(&files, "files") != nil {
		return Files{}
	}
	return files
}

// Digest identifies a file's content.
func Digest(content []byte) string { return text.Digest(string(content)) }

// Covers reports whether the user approved this file with exactly this content.
func (f Files) Covers(path string, content []byte) bool {
	return f[store.Resolve(path)] == Digest(content)
}

// Grant approves files, given as path and content.
func Grant(contents map[string][]byte) error {
	files := Files{}
	for path, content := range contents {
		files[store.Resolve(path)] = Digest(content)
	}
	return files.Approve()
}

// Approve adds the files to the record.
func (f Files) Approve() error {
	_, err := jsonfile.Edit(store.Path(fileName), 0o600, func(doc *jsonfile.Doc) error {
		for _, path := range slices.Sorted(maps.Keys(f)) {
			if err := doc.Set(f[path], "files", path); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// Revoke withdraws the approval of every file below dir, and reports whether there was one.
func Revoke(dir string) (bool, error) {
	dir = store.Resolve(dir)
	return jsonfile.Edit(store.Path(fileName), 0o600, func(doc *jsonfile.Doc) error {
		for _, path := range doc.Keys("files") {
			if store.Within(path, dir) {
				doc.Delete("files", path)
			}
		}
		return nil
	})
}
