package builtin

import (
	"strings"
	"time"

	"failproofai/internal/effect"
	"failproofai/internal/policy"
	"failproofai/internal/secret"
	"failproofai/internal/text"
	"failproofai/internal/undo"
)

var saveBeforeDelete = &policy.Policy{
	Name: "save-before-delete", Category: recovery, Default: true, Last: true,
	Description: "Saves the files that a command or patch would destroy and git could not bring back, for `failproofai undo`.",
	Events:      []string{policy.PreToolUse, policy.PreSkillShellCommand},
	Params: []policy.Param{
		{Name: "skip", Description: "Names of dependency folders and build output, which are not saved. Globs are allowed.", Default: effect.BuildOutput},
		{Name: "maxCopyMb", Description: "How much one call may copy. For more, the user is asked.", Default: 256.0},
		{Name: "maxStoreMb", Description: "The size of all saves together, beyond which the oldest are removed.", Default: 2048.0},
		{Name: "keepDays", Description: "How long a save is kept.", Default: 7.0},
	},
	Check: saveAtRisk,
}

// The hook gives all built-in checks 5 s, of which earlier ones may have spent some waiting for git.
// What is left over is for writing the list of a very large save.
const (
	saveWithin  = 3500 * time.Millisecond
	minSaveTime = time.Second
)

var processStart = time.Now()

func saveAtRisk(e *policy.Event, params policy.Params) policy.Verdict {
	// Agents' own checkpoints cover their Write and Edit tools.
	if e.Place.Past || !effect.IsShell(e.Tool) && e.Tool != "Delete" && e.Input["patch"] == nil {
		return policy.Verdict{}
	}
	if params.Untrusted { // a cloned repository must neither stop the saving nor empty the store
		params.Set = nil
	}
	deadline := time.Now().Add(max(saveWithin-time.Since(processStart), minSaveTime))
	risk := undo.Assess(e.Effects(), params.Strings("skip"), deadline)
	limits := undo.Limits{
		Copy:  int64(min(params.Number("maxCopyMb"), 1<<40) * (1 << 20)),
		Store: int64(min(params.Number("maxStoreMb"), 1<<40) * (1 << 20)),
		Age:   time.Duration(min(params.Number("keepDays"), 36500) * float64(24*time.Hour)),
	}
	if e.Dry {
		risk.Rehearse(limits)
	} else if !risk.Empty() {
		if _, err := risk.Keep(describeCall(e), e.Key(), limits); err != nil {
			risk.Abandon(err)
		}
		undo.Prune(limits)
	}
	if risk.Gaps() == "" {
		return policy.Verdict{}
	}
	return policy.Verdict{
		Decision: policy.Ask,
		Reason:   "This would destroy for good what cannot be saved for undo: " + text.Printable(risk.Gaps()) + ".",
		Instead:  "To keep it, first move it aside with `mv`.",
	}
}

func describeCall(e *policy.Event) undo.Save {
	subject := e.Subject()
	if !effect.IsShell(e.Tool) {
		subject = strings.TrimSpace(e.Tool + " " + subject)
	}
	return undo.Save{
		Agent: e.Agent, SessionID: e.SessionID, ToolUseID: e.ToolUseID, Cwd: e.Place.Dir, Project: e.Place.Project,
		Command: text.Shorten(secret.MaskStart(subject), 1000),
	}
}
