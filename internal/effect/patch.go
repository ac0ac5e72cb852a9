package effect

import (
	"strings"
)

// patch follows the patch format that OpenAI's models write.
func (r *run) patch(patch string) {
	var file File
	var path string
	var before, after strings.Builder
	endHunk := func() {
		if before.Len()+after.Len() > 0 {
			file.Edits = append(file.Edits, Replacement{Old: before.String(), New: after.String()})
		}
		before.Reset()
		after.Reset()
	}
	endFile := func(movedTo string) {
		if file.Op == Write {
			r.write(Write, path, after.String())
		} else if endHunk(); file.Op != "" {
			r.touch(path, file)
		}
		if movedTo != "" {
			r.moveTo(path, movedTo, Write)
			r.touch(movedTo, File{Op: Edit, Edits: file.Edits})
		}
		before.Reset()
		after.Reset()
	}
	movedTo := ""
	for line := range strings.Lines(patch) {
		header, name, _ := strings.Cut(strings.TrimSpace(line), ": ")
		op := map[string]Op{"*** Add File": Write, "*** Update File": Edit, "*** Delete File": Delete}[header]
		switch {
		case op != "":
			endFile(movedTo)
			file, path, movedTo = File{Op: op}, strings.TrimSpace(name), ""
		case header == "*** Move to":
			movedTo = strings.TrimSpace(name)
		case strings.HasPrefix(line, "@@"):
			endHunk()
		case line[0] == '+':
			after.WriteString(line[1:])
		case line[0] == '-':
			before.WriteString(line[1:])
		case line[0] == ' ' || line == "\n":
			before.WriteString(strings.TrimPrefix(line, " "))
			after.WriteString(strings.TrimPrefix(line, " "))
		}
	}
	endFile(movedTo)
}

// applyDiff follows `patch` and `git apply`, which edit the files that a unified diff names.
func (r *run) applyDiff(diff string) {
	for line := range strings.Lines(r.reveal(diff, anyFile)) {
		if name, ok := strings.CutPrefix(line, "--- "); ok {
			name, _, _ = strings.Cut(strings.TrimSpace(name), "\t")
			if name != "/dev/null" {
				r.touch(strings.TrimPrefix(name, "a/"), File{Op: Edit})
			}
		}
	}
}
