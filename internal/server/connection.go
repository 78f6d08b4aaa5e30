package server

import (
	"context"
	"encoding/json/v2"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// At either queue limit the sender blocks, so that a long piped script loses no call.
	maxQueuedMessages = 1024
	maxQueuedBytes    = 16 << 20
	// maxRunningCalls bounds the pings of a client that reads no responses.
	maxRunningCalls = 16

	batchProtocolVersion = "2025-03-26" // the only version that specifies batches
	methodCancelled      = "notifications/cancelled"
)

// connection is the transport for stdio and SSE. It passes calls to the SDK one at a
// time, in order. The SDK's own transports run any number of calls concurrently, and
// its stdio closes at an invalid line and drops pending responses at the end of input.
type connection struct {
	writer messageWriter

	mutex           sync.Mutex
	changed         *sync.Cond
	queue           []*queueEntry
	queuedBytes     int
	running         map[jsonrpc.ID]*queueEntry
	protocolVersion string // from the response to initialize
	shuttingDown    bool
	inputErr        error // Read returns it once every call is answered
	closeErr        error // Read returns it immediately, and the SDK cancels the running calls
}

func newConnection(output io.Writer) *connection {
	conn := &connection{writer: messageWriter{output: output}, running: map[jsonrpc.ID]*queueEntry{}}
	conn.changed = sync.NewCond(&conn.mutex)
	return conn
}

func (c *connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *connection) SessionID() string { return "" }

func (c *connection) Close() error {
	c.closeWithError(io.EOF)
	return nil
}

func (c *connection) updateState(update func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	update()
	c.changed.Broadcast()
}

func (c *connection) closeWithError(err error) {
	c.updateState(func() {
		if c.closeErr == nil {
			c.closeErr = err
		}
	})
}

func (c *connection) endInput(err error) {
	c.updateState(func() { c.inputErr = err })
}

func (c *connection) beginShutdown() {
	c.updateState(func() { c.shuttingDown, c.inputErr = true, io.EOF })
}

// acceptsBatches first waits for a pipelined initialize, which decides the answer.
func (c *connection) acceptsBatches() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.protocolVersion == "" && !c.isIdle() && c.closeErr == nil {
		c.changed.Wait()
	}
	return c.protocolVersion == batchProtocolVersion
}

func (c *connection) isIdle() bool {
	return len(c.queue) == 0 && len(c.running) == 0
}

// enqueueEntries blocks while the queue is full. It reports whether the connection accepts more.
func (c *connection) enqueueEntries(entries ...*queueEntry) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, entry := range entries {
		if entry.method == methodCancelled && !entry.id.IsValid() {
			c.cancelCall(readID(entry.message.(*jsonrpc.Request).Params, "requestId"))
		}
		c.queue = append(c.queue, entry)
		c.queuedBytes += entry.byteCount
	}
	c.changed.Broadcast()
	for (len(c.queue) >= maxQueuedMessages || c.queuedBytes >= maxQueuedBytes) && c.closeErr == nil {
		c.changed.Wait()
	}
	return c.closeErr == nil && !c.shuttingDown
}

// cancelCall suppresses the response to id. The SDK cancels a running call's context when the notification reaches it.
func (c *connection) cancelCall(id jsonrpc.ID) {
	if c.running[id] != nil {
		c.running[id].cancelled = true
	}
	for _, entry := range c.queue {
		if id.IsValid() && entry.id == id {
			entry.cancelled = true
		}
	}
}

// findReadyIndex returns the index of the first entry that need not wait, or -1.
// Every call ends: with no notifications declared, the SDK answers even subscriptions/listen immediately.
func (c *connection) findReadyIndex() int {
	for index, entry := range c.queue {
		var ready bool
		switch {
		case entry.rejection != nil || entry.cancelled || c.shuttingDown:
			ready = true
		case !entry.id.IsValid(): // a notification keeps its order, but a running call may need the other two
			ready = index == 0 || entry.method == methodCancelled || entry.method == ""
		case entry.method == "ping":
			ready = c.running[entry.id] == nil && len(c.running) < maxRunningCalls
		default:
			ready = len(c.running) == 0
		}
		if ready {
			return index
		}
	}
	return -1
}

// dequeueEntry waits for a ready entry, and reports whether the SDK is to handle it.
func (c *connection) dequeueEntry() (entry *queueEntry, dispatch bool, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	index := c.findReadyIndex()
	for index < 0 && c.closeErr == nil {
		if c.inputErr != nil && c.isIdle() {
			return nil, false, c.inputErr
		}
		c.changed.Wait()
		index = c.findReadyIndex()
	}
	if c.closeErr != nil {
		return nil, false, c.closeErr
	}
	entry = c.queue[index]
	c.queue = slices.Delete(c.queue, index, index+1)
	c.queuedBytes -= entry.byteCount
	c.changed.Broadcast()
	if entry.id.IsValid() && !entry.cancelled {
		if c.shuttingDown {
			entry.rejection = newErrorResponse(entry.id, jsonrpc.CodeInternalError, "the server is stopping, and did not run this call")
		} else {
			c.running[entry.id] = entry
		}
	}
	return entry, entry.rejection == nil && !entry.cancelled, nil
}

// Read returns the next message for the SDK to handle.
func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	for {
		entry, dispatch, err := c.dequeueEntry()
		if err != nil {
			return nil, err
		}
		if dispatch {
			return entry.message, nil
		}
		err = c.writer.writeResponse(entry.rejection, entry.batch)
		if err != nil {
			return nil, err
		}
	}
}

// Write sends a message from the SDK. A call counts as running until its response is
// written, so a client that does not read stops further calls.
func (c *connection) Write(_ context.Context, message jsonrpc.Message) (err error) {
	response, isResponse := message.(*jsonrpc.Response)
	if isResponse {
		err = c.writer.writeResponse(c.prepareResponse(response))
	} else {
		err = c.writer.writeMessage(message)
	}
	if err != nil {
		c.closeWithError(err)
	} else if isResponse {
		c.updateState(func() { c.finishCall(response) })
	}
	return err
}

// finishCall records the negotiated version only once its response is written, so that a batch's rejection cannot precede it.
func (c *connection) finishCall(response *jsonrpc.Response) {
	entry := c.running[response.ID]
	var result struct {
		ProtocolVersion string `json:"protocolVersion"`
	}
	if entry != nil && entry.method == "initialize" && json.Unmarshal(response.Result, &result) == nil {
		c.protocolVersion = result.ProtocolVersion
	}
	delete(c.running, response.ID)
}

// prepareResponse returns a nil response for a cancelled call.
func (c *connection) prepareResponse(response *jsonrpc.Response) (*jsonrpc.Response, *responseBatch) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := c.running[response.ID]
	if entry == nil {
		return response, nil
	}
	if entry.cancelled {
		return nil, entry.batch
	}
	return response, entry.batch
}
