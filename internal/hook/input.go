package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"failproofai/internal/agent"
	"failproofai/internal/agent/all"
	"failproofai/internal/policy"
)

const maxPayload = 64 << 20

// Args is the hook's command line.
type Args struct {
	Event string
	Agent agent.Agent
}

// ParseArgs reads `--hook EVENT [--cli AGENT]`, in either order. ok is false for any other command.
func ParseArgs(argv []string) (args Args, ok bool, err error) {
	name := ""
	for len(argv) > 0 {
		flag, value, joined := strings.Cut(argv[0], "=")
		if argv = argv[1:]; !joined && len(argv) > 0 {
			value, argv = argv[0], argv[1:]
		}
		switch flag {
		case "--hook":
			args.Event, ok = value, true
		case "--cli":
			name = value
		default:
			return args, ok, fmt.Errorf("--hook does not take %q", flag)
		}
	}
	if args.Event == "" {
		return args, ok, errors.New("--hook needs an event name, such as PreToolUse")
	}
	args.Agent, err = all.Named(cmp.Or(name, agent.DefaultName))
	return args, ok, err
}

// read decodes standard input. Whatever could be read becomes the event, so that a failure can be
// answered in the right shape.
func (c *Call) read(name string) error {
	payload, readErr := io.ReadAll(io.LimitReader(os.Stdin, maxPayload+1))
	if len(payload) > maxPayload {
		_, _ = io.Copy(io.Discard, os.Stdin) // the agent may take a closed pipe for a crash
		payload, readErr = payload[:1<<20], fmt.Errorf("the payload is larger than %d MiB", maxPayload>>20)
	}
	sender := all.Sender(c.agent, payload)
	e, err := sender.Decode(name, payload)
	e.Agent, e.RawName, e.Payload = sender.Name(), cmp.Or(e.RawName, name), payload
	e.Deadline = c.start.Add(agent.Timeout(e.Name) - customMargin)
	c.fields.Lock()
	c.agent, c.event = sender, e
	c.fields.Unlock()
	return cmp.Or(readErr, err, checkInput(e))
}

func checkInput(e *policy.Event) error {
	if _, ok := e.Input["command"].(string); !ok && e.BeforeTool() && e.Tool == "Bash" {
		return errors.New("the payload's command is not text")
	}
	return nil
}
