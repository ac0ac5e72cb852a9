// Package engine makes QuickJS engines. It imports nothing else, so it is initialised ahead of the bundler
// and the HTTP client, and a hook's first engine can start up while they do.
package engine

import (
	"os"
	"slices"

	"modernc.org/quickjs"
)

var first = make(chan *quickjs.VM, 1)

func init() {
	// A hook that needs no engine has ended before this runs.
	if !slices.Contains(os.Args, "--hook") {
		close(first)
		return
	}
	go func() {
		vm, _ := quickjs.NewVM() // New tries again, and reports why not
		first <- vm
		close(first)
	}()
}

// New returns an engine that has run nothing.
func New() (*quickjs.VM, error) {
	if vm := <-first; vm != nil {
		return vm, nil
	}
	return quickjs.NewVM()
}
