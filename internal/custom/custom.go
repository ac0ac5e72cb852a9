// Package custom finds users' policy files, and knows without an engine which events they match.
package custom

import (
	"failproofai/internal/config"
	"failproofai/internal/policy"
)

// Loader returns the custom policies in force, in order, and why any file could not be loaded.
type Loader func(*config.Config) ([]*policy.Policy, []error)

// Needed reports whether judging an event takes the Loader.
func Needed(*config.Config, *policy.Event) bool { return false }
