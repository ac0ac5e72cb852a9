// Package script runs users' JavaScript and TypeScript policies.
package script

import (
	"failproofai/internal/config"
	"failproofai/internal/policy"
)

// Load implements custom.Loader.
func Load(*config.Config) ([]*policy.Policy, []error) { return nil, nil }

// LoadPure is Load with no host access for any file, whoever wrote it, so that replaying past events
// has no side effects. Its policies may be called from several goroutines, but those of one file then
// take turns: to run them in parallel, load once per goroutine.
func LoadPure(cfg *config.Config) ([]*policy.Policy, []error) { return Load(cfg) }
