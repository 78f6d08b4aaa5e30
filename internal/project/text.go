package project

import (
	"bytes"
	"encoding/base64"
	"encoding/json/jsontext"
	"strings"
)

// ErasedText replaces text that was erased.
const ErasedText = "[erased]"

// mapText passes every free text of a mutable todo through replace.
func (t *Todo) mapText(replace func(string) string) {
	t.Title, t.Description, t.Branch, t.Assignee = replace(t.Title), replace(t.Description), replace(t.Branch), replace(t.Assignee)
	t.Tags, t.Extra = mapTags(t.Tags, replace), mapExtra(t.Extra, replace)
	if t.Priority.GetRank() == Medium.GetRank() && t.Priority != Medium {
		t.Priority = Priority(replace(string(t.Priority)))
	}
	if t.Verdict != verdictFail && t.Verdict != "pass" {
		t.Verdict = replace(t.Verdict)
	}
	attachments := t.Attachments
	t.Attachments = nil
	for _, attachment := range attachments {
		t.Attachments = append(t.Attachments, attachment.mapText(replace))
	}
}

func (n *Note) mapText(replace func(string) string) {
	n.Text, n.Author, n.Status = replace(n.Text), replace(n.Author), replace(n.Status)
	n.Tags, n.Extra = mapTags(n.Tags, replace), mapExtra(n.Extra, replace)
}

func (a Attachment) mapText(replace func(string) string) Attachment {
	a.Name, a.Text, a.Base64, a.Extra = replace(a.Name), replace(a.Text), mapBase64(a, replace), mapExtra(a.Extra, replace)
	return a
}

func mapBase64(attachment Attachment, replace func(string) string) string {
	content, err := attachment.DecodeContent()
	if err != nil || attachment.Base64 == "" {
		return attachment.Base64
	}
	replaced := replace(string(content))
	if replaced == string(content) {
		return attachment.Base64
	}
	return base64.StdEncoding.EncodeToString([]byte(replaced))
}

// tagMarker prefixes a tag on its way through replace, because tags are stored in lower case.
const tagMarker = "\xff"

func mapTags(tags []string, replace func(string) string) []string {
	var mapped []string
	for _, tag := range tags {
		mapped = append(mapped, strings.TrimPrefix(replace(tagMarker+tag), tagMarker))
	}
	return NormalizeTags(mapped)
}

func mapExtra(extra Extra, replace func(string) string) Extra {
	if len(extra) == 0 {
		return nil
	}
	mapped := Extra{}
	for key, value := range extra {
		mapped[replace(key)] = mapJSONText(value, replace)
	}
	return mapped
}

// mapJSONText replaces text in the keys, strings and numbers of a valid JSON value.
func mapJSONText(value jsontext.Value, replace func(string) string) jsontext.Value {
	var output bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewReader(value), jsontext.AllowDuplicateNames(true))
	encoder := jsontext.NewEncoder(&output, jsontext.AllowDuplicateNames(true))
	isChanged := false
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		if token.Kind() == '"' || token.Kind() == '0' {
			replaced := replace(token.String())
			if replaced != token.String() {
				token, isChanged = jsontext.String(replaced), true
			}
		}
		_ = encoder.WriteToken(token) // the tokens of valid JSON, in order
	}
	if !isChanged {
		return value
	}
	return bytes.TrimSpace(output.Bytes())
}

// copyText gives a mutable todo the text of an erased version of itself.
func (t *Todo) copyText(source *Todo) {
	t.Title, t.Description, t.Tags, t.Attachments, t.Extra = source.Title, source.Description, source.Tags, source.Attachments, source.Extra
	// These belong to the todo's state, so they are copied only if they were erased.
	for target, text := range map[*string]string{
		&t.Branch: source.Branch, &t.Assignee: source.Assignee, &t.Verdict: source.Verdict, (*string)(&t.Priority): string(source.Priority),
	} {
		if *target != "" && strings.Contains(text, ErasedText) {
			*target = text
		}
	}
}

func (n *Note) copyText(source *Note) {
	n.Text, n.Author, n.Status, n.Tags, n.Extra = source.Text, source.Author, source.Status, source.Tags, source.Extra
}

// blankText erases all of a mutable todo's own text.
func (t *Todo) blankText() {
	t.Title, t.Description, t.Branch = ErasedText, eraseIfSet(t.Description), eraseIfSet(t.Branch)
	t.Tags, t.Attachments, t.Extra = nil, nil, nil
}

func (n *Note) blankText() {
	n.Text, n.Status, n.Tags, n.Extra = ErasedText, eraseIfSet(n.Status), nil, nil
}

func eraseIfSet(text string) string {
	if text == "" {
		return ""
	}
	return ErasedText
}
