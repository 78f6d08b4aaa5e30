package server

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// messageWriter sends each message or completed batch as one line, in one Write.
type messageWriter struct {
	mutex  sync.Mutex
	output io.Writer
	frame  []byte
}

// responseBatch collects the encoded responses to one batch. The messageWriter's mutex guards it.
type responseBatch struct {
	pendingCount int
	frame        []byte
}

func (w *messageWriter) writeMessage(message jsonrpc.Message) (err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.frame, err = appendMessage(w.frame[:0], message)
	if err != nil {
		return err
	}
	w.frame = append(w.frame, '\n')
	_, err = w.output.Write(w.frame)
	return err
}

// writeResponse completes one call. response is nil for a cancelled call, and batch is nil outside a batch.
func (w *messageWriter) writeResponse(response *jsonrpc.Response, batch *responseBatch) (err error) {
	if batch == nil {
		if response == nil {
			return nil
		}
		return w.writeMessage(response)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if response != nil {
		batch.frame, err = appendMessage(append(batch.frame, ','), response)
	}
	batch.pendingCount--
	if err != nil || batch.pendingCount > 0 || len(batch.frame) == 0 {
		return err
	}
	batch.frame[0] = '[' // replaces the first separator
	_, err = w.output.Write(append(batch.frame, "]\n"...))
	return err
}

// appendMessage builds a successful response itself: the result is already
// compact JSON, which jsonrpc.EncodeMessage would scan again.
func appendMessage(frame []byte, message jsonrpc.Message) ([]byte, error) {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse || response.Error != nil {
		encoded, err := jsonrpc.EncodeMessage(message)
		return append(frame, encoded...), err
	}
	id, err := json.Marshal(response.ID.Raw(), jsontext.AllowInvalidUTF8(true))
	return fmt.Appendf(frame, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, []byte(response.Result)), err
}
