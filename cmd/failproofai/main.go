// Command failproofai guards a machine against the mistakes of coding agents.
package main

import (
	"os"

	"failproofai/internal/cli"
	"failproofai/internal/hook/early"
	"failproofai/internal/script"
)

func main() {
	if early.Pending != nil {
		early.Pending.Finish(script.Load)
	}
	os.Exit(cli.Run(os.Args[1:]))
}
