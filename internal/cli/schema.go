package cli

import (
	"github.com/spf13/cobra"

	"failproofai/internal/config"
	"failproofai/internal/policy/builtin"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of the config files, for editors",
		Example: "  failproofai schema > ~/.failproofai/schema.json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return printJSON(config.Schema(builtin.Catalogue)) },
	}
}
