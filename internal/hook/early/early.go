// Package early answers a hook call while the program is still starting.
//
// Go initialises packages in the order of their import paths, each as soon as its imports are done. This
// one needs little and sorts early, so it runs before the HTTP, JavaScript and command-line libraries,
// whose start-up would cost more than the call itself.
package early

import (
	"fmt"
	"os"

	"failproofai/internal/hook"
)

// Pending is a hook call that custom policies match. It waits for main, since they need the engine.
var Pending *hook.Call

func init() {
	args, isHook, err := hook.ParseArgs(os.Args[1:])
	if !isHook {
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "failproofai:", err)
		os.Exit(2)
	}
	if Pending = hook.Begin(args); !Pending.NeedsEngine() {
		Pending.Finish(nil)
	}
}
