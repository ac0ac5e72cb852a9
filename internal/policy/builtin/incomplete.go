package builtin

import "failproofai/internal/policy"

// Unanalysable is no choice: it runs whenever any built-in policy looks at tool calls.
var Unanalysable = &policy.Policy{Name: "analysis", Check: func(*policy.Event, policy.Params) policy.Verdict { return policy.Verdict{} }}
