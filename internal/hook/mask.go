package hook

import (
	"failproofai/internal/guard"
	"failproofai/internal/policy"
)

// maskElsewhere covers output that reaches the model by another route than the hook's answer.
func (c *Call) maskElsewhere(*guard.Guard, *policy.Outcome) {}
