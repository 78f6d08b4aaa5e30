package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sseHandler serves the HTTP+SSE transport of protocol 2024-11-05. The SDK's handler
// buffers without limit for a client that does not read, and a closed stream cancels nothing.
type sseHandler struct {
	server   *mcp.Server
	sessions sync.Map // session id to *sseSession
}

type sseSession struct {
	*connection
	// postSemaphore keeps requests that wait for a full queue from holding their bodies in memory.
	postSemaphore chan struct{}
}

// SupportsProtocolVersion tells the SDK that 2026-07-28 removed this transport.
func (*sseSession) SupportsProtocolVersion(version string) bool {
	return version < "2026-07-28"
}

func (h *sseHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodGet:
		h.serveStream(w, r)
	case http.MethodPost:
		h.serveMessage(w, r)
	default:
		w.Header().Set("Allow", "GET, POST")
		http.Error(w, "the method must be GET or POST", http.StatusMethodNotAllowed)
	}
}

func (h *sseHandler) serveStream(w http.ResponseWriter, r *http.Request) {
	id, session := rand.Text(), &sseSession{newConnection(eventWriter{w, "message"}), make(chan struct{}, 1)}
	defer session.Close()
	h.sessions.Store(id, session)
	defer h.sessions.Delete(id)

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	_, err := fmt.Fprintf(eventWriter{w, "endpoint"}, "%s?sessionid=%s\n", r.URL.Path, id)
	if err != nil {
		return
	}
	serverSession, err := h.server.Connect(r.Context(), session, nil)
	if err != nil {
		return
	}
	context.AfterFunc(r.Context(), func() { _ = session.Close() })
	_ = serverSession.Wait() // nothing writes to w afterwards
}

func (h *sseHandler) serveMessage(w http.ResponseWriter, r *http.Request) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/json" {
		http.Error(w, "Content-Type must be application/json", http.StatusUnsupportedMediaType)
		return
	}
	value, found := h.sessions.Load(r.URL.Query().Get("sessionid"))
	if !found {
		http.Error(w, "sessionid does not name an open stream", http.StatusNotFound)
		return
	}
	session := value.(*sseSession)
	session.postSemaphore <- struct{}{}
	defer func() { <-session.postSemaphore }()

	body, err := io.ReadAll(r.Body)
	if err != nil {
		status := http.StatusBadRequest
		_, isOversized := errors.AsType[*http.MaxBytesError](err)
		if isOversized {
			status = http.StatusRequestEntityTooLarge
		}
		http.Error(w, "read request body: "+err.Error(), status)
		return
	}
	entry := parseMessage(body)
	switch {
	case entry.rejection != nil:
		http.Error(w, entry.rejection.Error.Error(), http.StatusBadRequest)
	case !session.enqueueEntries(entry):
		http.Error(w, "the stream is closed", http.StatusNotFound)
	default:
		w.WriteHeader(http.StatusAccepted)
	}
}

// eventWriter sends each Write, which must be one terminated line, as a server-sent event.
type eventWriter struct {
	response  http.ResponseWriter
	eventName string
}

func (w eventWriter) Write(line []byte) (int, error) {
	_, err := fmt.Fprintf(w.response, "event: %s\ndata: %s\n", w.eventName, line)
	if err != nil {
		return 0, err
	}
	return len(line), http.NewResponseController(w.response).Flush()
}
