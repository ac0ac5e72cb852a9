// Package script runs users' JavaScript and TypeScript policies.
package script

import (
	"failproofai/internal/config"
	"failproofai/internal/policy"
)

// Load implements custom.Loader.
func Load(*config.Config) ([]*policy.Policy, []error) { return nil, nil }
