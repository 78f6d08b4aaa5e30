package server

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxBatchMessages bounds the responses that are held until their batch completes.
const maxBatchMessages = 256

// queueEntry is one incoming message. The SDK never sees one that is rejected or cancelled while queued.
type queueEntry struct {
	message   jsonrpc.Message
	id        jsonrpc.ID // valid for a call
	method    string
	byteCount int
	rejection *jsonrpc.Response
	cancelled bool
	batch     *responseBatch // nil outside a batch
}

// parseLine returns an entry for each message in line.
func parseLine(line []byte, acceptsBatches func() bool) []*queueEntry {
	switch {
	case len(line) > maxRequestBytes:
		return []*queueEntry{rejectMessage(readOversizedID(line), jsonrpc.CodeParseError, "the request exceeds the limit of 4 MiB")}
	case line[0] != '[' || !isValidJSON(line):
		return []*queueEntry{parseMessage(line)}
	case !acceptsBatches():
		return []*queueEntry{rejectMessage(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest,
			"JSON-RPC batches require protocol version "+batchProtocolVersion+"; send each message on its own line")}
	}
	return parseBatch(line)
}

func parseBatch(array []byte) []*queueEntry {
	decoder := newLenientDecoder(array)
	_, _ = decoder.ReadToken() // the array is valid JSON
	var entries []*queueEntry
	batch := &responseBatch{}
	for decoder.PeekKind() != ']' && len(entries) <= maxBatchMessages {
		element, _ := decoder.ReadValue()
		entry := parseMessage(bytes.Clone(element))
		if entry.id.IsValid() || entry.rejection != nil {
			entry.batch = batch
			batch.pendingCount++
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 || len(entries) > maxBatchMessages {
		message := fmt.Sprintf("a batch must contain 1 to %d messages", maxBatchMessages)
		return []*queueEntry{rejectMessage(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, message)}
	}
	return entries
}

func parseMessage(data []byte) *queueEntry {
	// The SDK would decode the first value and ignore the rest.
	if !isValidJSON(data) {
		return rejectMessage(readID(data, "id"), jsonrpc.CodeParseError, "the message is not one JSON value")
	}
	message, err := jsonrpc.DecodeMessage(data)
	if err != nil {
		return rejectMessage(readID(data, "id"), jsonrpc.CodeInvalidRequest, "the message is not a valid JSON-RPC 2.0 message")
	}
	entry := &queueEntry{message: message, byteCount: len(data)}
	request, isRequest := message.(*jsonrpc.Request)
	if isRequest {
		entry.id, entry.method = request.ID, request.Method
	}
	return entry
}

func rejectMessage(id jsonrpc.ID, code int64, message string) *queueEntry {
	return &queueEntry{rejection: newErrorResponse(id, code, message), byteCount: len(fmt.Sprint(id.Raw()))}
}

func newErrorResponse(id jsonrpc.ID, code int64, message string) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: message}}
}

func isValidJSON(data []byte) bool {
	return jsontext.Value(data).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func newLenientDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// readID returns the id in the member name of object, which may be truncated
// after that member. It returns the zero ID if there is none.
func readID(object []byte, name string) jsonrpc.ID {
	decoder := newLenientDecoder(object)
	token, err := decoder.ReadToken()
	if err != nil || token.Kind() != '{' {
		return jsonrpc.ID{}
	}
	for decoder.PeekKind() == '"' {
		token, err = decoder.ReadToken()
		if err == nil && token.String() == name {
			return decodeID(decoder)
		}
		if err != nil || decoder.SkipValue() != nil {
			break
		}
	}
	return jsonrpc.ID{}
}

func decodeID(decoder *jsontext.Decoder) (id jsonrpc.ID) {
	token, _ := decoder.ReadToken() // an error leaves an invalid kind
	switch token.Kind() {
	case '"':
		id, _ = jsonrpc.MakeID(token.String())
	case '0':
		number := json.Number(token.String())           // the only exact integer type that MakeID accepts
		if decoder.PeekKind() != jsontext.KindInvalid { // otherwise the number may be truncated
			id, _ = jsonrpc.MakeID(number)
		}
	}
	return id
}

// readOversizedID also searches the end of line, since the TypeScript SDK sends the id last.
func readOversizedID(line []byte) jsonrpc.ID {
	id := readID(line[:maxRequestBytes], "id")
	start := bytes.LastIndex(line[maxRequestBytes:], []byte(`"id"`))
	if id.IsValid() || start < 0 {
		return id
	}
	lastMembers := append([]byte("{"), line[maxRequestBytes+start:]...)
	if !isValidJSON(lastMembers) { // the id of a nested object
		return jsonrpc.ID{}
	}
	return readID(lastMembers, "id")
}
