// Package repo answers questions about git repositories and their pull requests.
package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"failproofai/internal/store"
)

// gitTimeout leaves room for an answer within the hook's own deadline.
const gitTimeout = 3 * time.Second

// ErrTimeout means that git or gh did not answer in time.
var ErrTimeout = errors.New("timed out")

// Root is the top of the work tree around dir, or "". It starts no process.
func Root(dir string) string {
	for ; dir != ""; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// Branch is the branch checked out around dir, or "" if there is none. Where it can, it reads HEAD
// instead of starting git.
func Branch(dir string) string {
	root := Root(dir)
	if root == "" {
		return ""
	}
	head, err := store.ReadFile(filepath.Join(root, ".git", "HEAD"), 4096)
	if err != nil || bytes.Contains(head, []byte("/.invalid")) { // a linked work tree, or reftable
		name, _ := Git(dir, "branch", "--show-current")
		return name
	}
	if name, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); ok {
		return name
	}
	return ""
}

// Git runs a git command that only reads, and returns its output without the final line break.
func Git(dir string, args ...string) (string, error) {
	// A repository's own config must not make our question run a program, nor we change its index.
	args = append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)
	return Run(dir, gitTimeout, "git", args...)
}

// GitPaths runs a git command that prints paths with -z.
func GitPaths(dir string, args ...string) ([]string, error) {
	out, err := Git(dir, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Run puts a question to a program. After a timeout, it gives what was printed so far.
func Run(dir string, timeout time.Duration, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = dir, 100*time.Millisecond
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "LC_ALL=C")
	out, err := cmd.Output()
	var failed *exec.ExitError
	if ctx.Err() != nil {
		err = fmt.Errorf("%s %w", program, ErrTimeout)
	} else if errors.As(err, &failed) {
		err = fmt.Errorf("%s: %s (%w)", program, bytes.TrimSpace(failed.Stderr), err)
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
