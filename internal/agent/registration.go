package agent

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"failproofai/internal/config"
	"failproofai/internal/policy"
)

// DefaultName is the agent that a hook serves without --cli.
const DefaultName = "claude"

// Target is a place to register hooks.
type Target struct {
	Scope   config.Scope // User, Project or Local
	Project string
}

// Registration is a request to have the agent call the guard.
type Registration struct {
	Target
	Binary string   // absolute; unused in project scope, which is shared with other machines
	Events []string // that custom policies match, beyond those the guard always needs; "*" means all
}

// Hook is one registered command.
type Hook struct {
	Event   string // by Claude Code's name
	Native  string // by the agent's
	Command string // for sh
}

// Command is the shell command that calls the guard for one of an agent's own events.
func (r Registration) Command(agent, event string) string {
	args := " --hook " + event
	if agent != DefaultName {
		args += " --cli " + agent
	}
	if r.Scope == config.Project {
		// Some agents block every call when a hook is missing, and a teammate may lack ours.
		return "if command -v failproofai >/dev/null; then failproofai" + args + "; fi"
	}
	return Quote(filepath.ToSlash(r.Binary)) + args
}

// OrExit gives a command this exit status whenever it fails, as it does once the binary is gone. Windows
// PowerShell has no "||", so there the command stays as it is.
func OrExit(command string, status int) string {
	if runtime.GOOS == "windows" {
		return command
	}
	return command + " || exit " + strconv.Itoa(status)
}

// Quote makes a word safe for sh.
func Quote(word string) string {
	if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/:._-") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Timeout is how long an agent should wait for the hook on an event. The hook answers well within it.
func Timeout(event string) time.Duration {
	if event == policy.Stop || event == policy.SubagentStop {
		return 5 * time.Minute // a gate may run the tests
	}
	return time.Minute
}

// OnPath reports whether a program can be found.
func OnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Version is a client's release number. The nil one is unknown, and taken as current.
type Version []int

// ClientVersion asks a program on PATH for its version.
func ClientVersion(program string) Version {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output()
	var version Version
	for part := range strings.FieldsFuncSeq(regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(out)), func(r rune) bool { return r == '.' }) {
		n, _ := strconv.Atoi(part)
		version = append(version, n)
	}
	return version
}

// Before reports whether v is known, and older than other.
func (v Version) Before(other Version) bool { return v != nil && slices.Compare(v, other) < 0 }

func (v Version) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(v)), "[]"), " ", ".")
}
