package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"failproofai/internal/script"
)

func typesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "types",
		Short:   "Print the TypeScript declarations for custom policies",
		Example: "  failproofai types > .failproofai/policies/failproofai.d.ts",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { fmt.Print(script.Types) },
	}
}
