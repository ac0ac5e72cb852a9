package session

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Part is one piece of a message's content, with the fields that Anthropic's format and its kin have.
type Part struct {
	Type      string `json:"type"`
	Text      Text   `json:"text"`
	Thinking  Text   `json:"thinking"`
	ID        string `json:"id"`
	Name      string `json:"name"`
	Input     any    `json:"input"`
	Arguments any    `json:"arguments"`
}

// Parts decodes content where a plain string stands for one part of text.
type Parts []Part

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (p *Parts) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '"' {
		return json.UnmarshalDecode(in, (*[]Part)(p))
	}
	*p = Parts{{Type: "text"}}
	return json.UnmarshalDecode(in, &(*p)[0].Text)
}

// Text joins the parts as Text would decode them.
func (p Parts) Text() (text Text) {
	for _, part := range p {
		if part.Type == "image" {
			part.Text = "[image]"
		}
		if text != "" && part.Text != "" {
			text += "\n"
		}
		text += part.Text
	}
	return text
}
