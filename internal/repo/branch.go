package repo

import (
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// Uncommitted lists what `git status` shows around dir, as paths from the top of the work tree.
func Uncommitted(dir string) ([]string, error) {
	paths, err := GitPaths(dir, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
	for i, line := range paths {
		paths[i] = line[min(len("XY "), len(line)):]
	}
	return paths, err
}

// Remotes lists the names of the repository's remotes.
func Remotes(dir string) ([]string, error) {
	out, err := Git(dir, "remote")
	return strings.Fields(out), err
}

// Tracking is the ref that holds a remote's branch as it was last fetched or pushed.
func Tracking(remote, branch string) string { return "refs/remotes/" + remote + "/" + branch }

// HasCommit reports whether a name stands for a commit that the repository has.
func HasCommit(dir, name string) bool {
	_, err := Git(dir, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return err == nil
}

// BaseBranch is wanted if the remote has that branch, and otherwise the remote's own default, if known.
func BaseBranch(dir, remote, wanted string) string {
	if HasCommit(dir, Tracking(remote, wanted)) {
		return wanted
	}
	if head, err := Git(dir, "symbolic-ref", "--quiet", Tracking(remote, "HEAD")); err == nil {
		return strings.TrimPrefix(head, Tracking(remote, ""))
	}
	if HasCommit(dir, Tracking(remote, "master")) {
		return "master"
	}
	return wanted
}

// Unpushed counts the commits of HEAD that no branch of the remote has. "*" stands for any remote.
func Unpushed(dir, remote string) (int, error) {
	return countCommits(dir, "HEAD", "--not", "--remotes="+remote+"/*")
}

// AddsTo reports whether merging HEAD into base would change anything. A branch that was squashed or
// rebased into base has commits of its own, yet adds nothing.
func AddsTo(dir, base string) bool {
	if n, err := countCommits(dir, base+"..HEAD"); err != nil || n == 0 {
		return err != nil
	}
	merged, _ := trialMerge(dir, base)
	tree, err := Git(dir, "rev-parse", base+"^{tree}")
	if merged == nil { // git before 2.38
		head, _ := Git(dir, "rev-parse", "HEAD^{tree}")
		merged = []string{head}
	}
	return err != nil || !slices.Equal(merged, []string{tree})
}

// Conflicts lists the files that a merge of HEAD and base would leave in conflict, as far as git can say.
func Conflicts(dir, base string) []string {
	if merged, conflicting := trialMerge(dir, base); conflicting {
		return merged[1:]
	}
	return nil
}

// trialMerge gives the merged tree, then the files in conflict. It leaves the index and the work tree alone.
func trialMerge(dir, base string) (merged []string, conflicting bool) {
	merged, err := GitPaths(Root(dir), "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, "HEAD")
	if len(merged) == 0 {
		return nil, false
	}
	return merged, exitStatus(err) == 1
}

func countCommits(dir string, revisions ...string) (int, error) {
	out, err := Git(dir, slices.Concat([]string{"rev-list", "--count"}, revisions, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// exitStatus is that of the program behind an error, or 0.
func exitStatus(err error) int {
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return failed.ExitCode()
	}
	return 0
}
