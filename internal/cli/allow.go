package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"failproofai/internal/activity"
	"failproofai/internal/config"
	"failproofai/internal/policy"
	"failproofai/internal/state"
	"failproofai/internal/text"
)

func allowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "allow [ID]",
		Short: "Let a denied call through once",
		Long: `Lets exactly the denied call through once, if the agent tries it again within 10 minutes.
ID is shown by ` + "`failproofai log`" + `; without one, the last denied call is meant.
Files that the call destroys are still saved for undo.`,
		Example: "  failproofai allow\n  failproofai allow 3fa9c2d1",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return allow(strings.Join(args, "")) },
	}
}

const recentStops = 20

func allow(id string) error {
	found, _, err := activity.Latest(recentStops, func(r activity.Record) bool {
		return policy.Decision(r.Decision).Stops() && slices.Contains(policy.BeforeTool, r.EventType) && r.Call != "" &&
			(strings.HasPrefix(r.ID, id) || r.ToolUseID == id)
	})
	switch {
	case err != nil:
		return err
	case len(found) == 0 && id == "":
		return errors.New("no call has been denied yet")
	case len(found) == 0:
		return fmt.Errorf("no denied call has the id %q; `failproofai log --decision deny` lists them", id)
	}
	// A question may have been put to the user and refused, so a recent denial is more likely what is meant.
	r := found[len(found)-1]
	for _, earlier := range found {
		if id == "" && earlier.Decision == string(policy.Deny) && time.Since(earlier.Time()) < state.ExcuseLifetime {
			r = earlier
		}
	}
	if config.Load("").EnabledBy(&policy.Policy{Name: r.PolicyName}) == config.Admin {
		return fmt.Errorf("your administrator enforces %s, so its decisions cannot be overruled", r.PolicyName)
	}
	if err := state.Excuse(r.Call); err != nil {
		return err
	}
	fmt.Printf("Allowed once, within %.0f minutes, in %s:\n  %s\nTell the agent to try the same call again.\n",
		state.ExcuseLifetime.Minutes(), text.Printable(r.Cwd), bold.paint(r.ToolName+": "+r.Subject))
	return nil
}
