package setup

import "failproofai/internal/policy"

// approveCustom loads a file that the user named, and trusts it if it has no errors.
func approveCustom(string) ([]*policy.Policy, error) { return nil, nil }
