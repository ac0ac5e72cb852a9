package builtin

import "failproofai/internal/policy"

var sanitizers []*policy.Policy
