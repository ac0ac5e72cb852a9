package hook

import (
	"errors"
	"fmt"
	"os"
	"time"

	"failproofai/internal/activity"
	"failproofai/internal/agent"
	"failproofai/internal/config"
	"failproofai/internal/guard"
	"failproofai/internal/policy"
)

// Scrub masks the output of a shell command that has just failed. It runs in that shell's EXIT trap, so it
// shares the file into which the agent collects the output. It prints nothing, and returns in bounded time.
func Scrub(a agent.Agent, sessionID, launchDir string) {
	path := collectedOutput(a)
	if path == "" {
		return
	}
	c := &Call{start: time.Now(), agent: a, event: &policy.Event{
		Name: "PostToolUseFailure", Agent: a.Name(), SessionID: sessionID, Tool: "Bash", LaunchDir: launchDir,
	}}
	var outcome policy.Outcome
	done := make(chan error, 1)
	go func() { done <- c.scrub(path, &outcome) }()
	var err error
	select {
	case err = <-done:
	case <-time.After(checkLimit):
		err = errors.New("it ran out of time")
	}
	if err != nil {
		activity.Diagnose("cannot mask a failed command's output: %v", errors.Join(err, overwrite(path, agent.Withheld+"\n")))
		return
	}
	c.log(a, c.event, outcome)
}

func (c *Call) scrub(path string, outcome *policy.Outcome) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	c.event.Cwd, _ = os.Getwd()
	g := guard.New(config.Load(guard.Locate(c.event)), nil)
	if !g.Sanitizes() {
		return nil
	}
	masker := g.Masker(c.event)
	defer masker.Report(outcome)
	return maskFile(path, masker)
}

// collectedOutput finds the agent's file behind our standard output or error. The command may have pointed
// either at a file of the user's, which must stay as it is.
func collectedOutput(a agent.Agent) string {
	keeper, ok := a.(agent.OutputKeeper)
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		path := pathOf(stream)
		open, _ := stream.Stat()
		named, err := os.Lstat(path)
		if ok && err == nil && named.Mode().IsRegular() && os.SameFile(open, named) && keeper.CollectsOutput(path) {
			return path
		}
	}
	return ""
}
