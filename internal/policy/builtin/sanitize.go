package builtin

import (
	"failproofai/internal/policy"
	"failproofai/internal/secret"
)

// The sanitizers mask output together, in one pass that package guard makes. Each one's own check keeps
// its masks from being written over the real values.
var sanitizers = []*policy.Policy{
	sanitizer("sanitize-jwt", "Masks JSON Web Tokens in tool output."),
	sanitizer("sanitize-api-keys", "Masks providers' keys and the values of secret variables in tool output.", policy.Param{
		Name: extraPatterns, Description: "More secrets to mask, each a regular expression with a label", Default: []policy.Pattern(nil),
	}),
	sanitizer("sanitize-connection-strings", "Masks the password of a connection string in tool output."),
	sanitizer("sanitize-private-key-content", "Masks private keys in tool output."),
	sanitizer("sanitize-bearer-tokens", "Masks the tokens of Authorization headers in tool output."),
}

const extraPatterns = "additionalPatterns"

var sanitizerEvents = []string{policy.PreToolUse, policy.PreSkillShellCommand, policy.PermissionRequest, policy.PostToolUse}

func sanitizer(name, description string, params ...policy.Param) *policy.Policy {
	return &policy.Policy{
		Name: name, Description: description, Category: sanitize, Default: true, Events: sanitizerEvents, Params: params,
		Check: func(e *policy.Event, params policy.Params) policy.Verdict {
			if !e.BeforeTool() {
				return policy.Verdict{}
			}
			return keepRealValues(e, kindNamed(name), params)
		},
	}
}

// Sanitizes is the kind of secret that a policy masks, or 0.
func Sanitizes(p *policy.Policy) secret.Kind {
	if p.Custom {
		return 0
	}
	return kindNamed(p.Name)
}

func kindNamed(name string) secret.Kind {
	switch name {
	case "sanitize-jwt":
		return secret.JWT
	case "sanitize-api-keys":
		return secret.APIKey
	case "sanitize-connection-strings":
		return secret.ConnectionString
	case "sanitize-private-key-content":
		return secret.PrivateKey
	case "sanitize-bearer-tokens":
		return secret.BearerToken
	}
	return 0
}

// Equip has a scanner look for one sanitizer's secrets as well.
func Equip(s *secret.Scanner, kind secret.Kind, e *policy.Event, params policy.Params) {
	if s.Kinds |= kind; kind != secret.APIKey {
		return
	}
	for _, pattern := range params.Patterns(extraPatterns) {
		s.AddPattern(pattern.Regex, pattern.Label)
	}
	if !e.Place.Past {
		s.AddProject(e.Place.Project, e.Place.Dir)
	}
}
