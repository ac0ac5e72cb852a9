package codex

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"failproofai/internal/agent"
	"failproofai/internal/store"
)

// literalValue matches the rest of a JavaScript property whose value is a plain string.
const literalValue = `("(?:[^"\\]|\\.)*"|'[^'\\]*'|` + "`[^`\\\\$]*`" + `)\s*[,}]`

// workdirWindow is how much of the transcript's end is searched for a call that has only just been made.
const workdirWindow = 512 << 10

// workdir finds the folder that the model named for a command, or gives "". Codex keeps that from hooks,
// but has by then written the model's call to the transcript. callID is "" on a PermissionRequest.
func workdir(transcript, callID, command string) string {
	if info, err := os.Stat(transcript); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	tail, _, _ := store.Tail(file, workdirWindow)
	for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		var record struct {
			Payload struct {
				Name      string `json:"name"`
				CallID    string `json:"call_id"`
				Arguments string `json:"arguments"`
				Script    string `json:"input"`
			} `json:"payload"`
		}
		if !bytes.Contains(line, []byte(`_call"`)) || agent.Unmarshal(line, &record) != nil {
			continue
		}
		switch p := record.Payload; {
		case p.Name == "exec" && (callID == "" || strings.HasPrefix(callID, "exec-")):
			return scriptWorkdir(p.Script, command)
		case p.Name == "exec_command" && (callID == "" || callID == p.CallID):
			if call := Translate(p.Name, p.Arguments, ""); call.Input["command"] == command {
				return call.Cwd
			}
		}
	}
	return ""
}

// scriptWorkdir reads the folder from the JavaScript that a model sends in code mode. That works where the
// folder is a literal, and the command is one too or is the script's only one.
func scriptWorkdir(script, command string) string {
	if !strings.Contains(script, "workdir") {
		return ""
	}
	property := regexp.MustCompile(`\b(cmd|workdir)["']?\s*:\s*` + literalValue)
	calls := strings.Split(script, "exec_command(")[1:]
	for _, call := range calls {
		literals := map[string]string{}
		for _, match := range slices.Backward(property.FindAllStringSubmatch(call, -1)) {
			text, err := strconv.Unquote(match[2])
			if err != nil {
				text = match[2][1 : len(match[2])-1]
			}
			literals[match[1]] = text
		}
		if literals["cmd"] == command || len(calls) == 1 {
			return literals["workdir"]
		}
	}
	return ""
}
