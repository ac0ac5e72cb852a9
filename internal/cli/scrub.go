package cli

import (
	"github.com/spf13/cobra"

	"failproofai/internal/agent/all"
	"failproofai/internal/hook"
)

func scrubCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "scrub AGENT SESSION FOLDER",
		Short:  "Mask the output of a failed command; the agent's shell runs this",
		Hidden: true,
		Args:   cobra.ExactArgs(3),
		RunE: func(_ *cobra.Command, args []string) error {
			a, err := all.Named(args[0])
			if err == nil {
				hook.Scrub(a, args[1], args[2])
			}
			return err
		},
	}
}
