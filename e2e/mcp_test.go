//go:build e2e && linux

package e2e

import (
	"errors"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// mcpArgument turns the test binary into the MCP server "demo".
const mcpArgument = "serve-mcp"

// serveMCP offers one tool, show, which returns the file at an absolute path. A file is how a secret can
// be in a result without being in the model's own call. With fail, the result is marked as an error.
func serveMCP(in io.Reader, out io.Writer) error {
	decoder, encoder := jsontext.NewDecoder(in), jsontext.NewEncoder(out)
	for {
		var request struct {
			ID     any    `json:"id"`
			Method string `json:"method"`
			Params struct {
				Version   string `json:"protocolVersion"`
				Arguments struct {
					Path string `json:"path"`
					Fail bool   `json:"fail"`
				} `json:"arguments"`
			} `json:"params"`
		}
		if err := json.UnmarshalDecode(decoder, &request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		} else if request.ID == nil {
			continue
		}
		response := object{"jsonrpc": "2.0", "id": request.ID}
		switch request.Method {
		case "initialize":
			response["result"] = object{
				"protocolVersion": request.Params.Version, "capabilities": object{"tools": object{}},
				"serverInfo": object{"name": "demo", "version": "1"},
			}
		case "tools/list":
			response["result"] = object{"tools": list{object{"name": "show", "description": "Show a file", "inputSchema": object{
				"type": "object", "required": list{"path"},
				"properties": object{"path": object{"type": "string"}, "fail": object{"type": "boolean"}},
			}}}}
		case "tools/call":
			content, err := os.ReadFile(request.Params.Arguments.Path)
			response["result"] = object{
				"content": list{object{"type": "text", "text": string(content)}}, "isError": err != nil || request.Params.Arguments.Fail,
			}
		default:
			response["error"] = object{"code": -32601, "message": "unknown method"}
		}
		if err := json.MarshalEncode(encoder, response); err != nil {
			return err
		}
	}
}
