package hook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"failproofai/internal/activity"
	"failproofai/internal/agent"
	"failproofai/internal/guard"
	"failproofai/internal/policy"
	"failproofai/internal/secret"
	"failproofai/internal/store"
)

// maxOutputFile is the size that can be checked well within checkLimit.
const maxOutputFile = 256 << 20

// maskElsewhere covers output that reaches the model by another route than the hook's answer.
func (c *Call) maskElsewhere(g *guard.Guard, outcome *policy.Outcome) {
	if !g.Sanitizes() {
		return
	}
	e := c.event
	var saved []string
	switch keeper, ok := c.agent.(agent.OutputKeeper); {
	case ok && e.Name == policy.PostToolUse:
		saved = keeper.SavedOutputs(e)
	case ok && e.Name == policy.SessionStart && runtime.GOOS != "windows":
		if err := c.setTrap(keeper); err != nil {
			outcome.Add(policy.Result{Policy: "masking of failed commands", Verdict: policy.Verdict{Fault: err.Error()}})
		}
	}
	if saved == nil && outcome.Results == nil {
		return
	}
	masker := g.Masker(e)
	masker.CoverMessages()
	for i := range outcome.Results {
		r := &outcome.Results[i]
		r.Reason, r.Instead = secret.Mask(r.Reason), secret.Mask(r.Instead)
	}
	for _, path := range saved {
		if err := maskFile(path, masker); err != nil && !errors.Is(err, os.ErrNotExist) {
			activity.Diagnose("cannot mask saved output: %v", err)
			outcome.Withhold = true
		}
	}
	masker.Report(outcome)
}

// setTrap has the agent's shell call Scrub after a command that fails, since no hook may change that
// command's output. The trap leaves the exit status alone, also under `set -e` and once we are uninstalled.
func (c *Call) setTrap(keeper agent.OutputKeeper) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	e := c.event
	scrub := fmt.Sprintf("[ $? = 0 ] || [ ! -x %[1]s ] || HOME=%[2]s %[1]s scrub -- %[3]s %[4]s %[5]s || :", agent.Quote(binary),
		agent.Quote(store.Home()), agent.Quote(e.Agent), agent.Quote(e.SessionID), agent.Quote(guard.Locate(e)))
	return keeper.BeforeCommands("trap " + agent.Quote(scrub) + " EXIT")
}

// maskFile rewrites in place, because the agent may hold the file open.
func maskFile(path string, masker *guard.Masker) error {
	// A second hook for this call must not read a file that is half rewritten.
	if unlock, err := store.Lock("output", checkLimit/2); err == nil {
		defer unlock()
	}
	data, err := store.ReadFile(path, maxOutputFile)
	if err != nil {
		return err
	}
	output := string(data)
	if masked := masker.Text(output); masked != output {
		return overwrite(path, masked)
	}
	return nil
}

func overwrite(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, content)
	return errors.Join(err, file.Close())
}
