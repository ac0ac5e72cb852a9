package builtin

import "failproofai/internal/policy"

var savers []*policy.Policy
