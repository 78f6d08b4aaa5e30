// Package server serves MCP over stdio and HTTP, with authorization, a health check and graceful shutdown.
package server

import (
	"context"
	"encoding/json/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Name identifies the server to clients.
const Name = "todo-context"

const (
	maxRequestBytes = 4 << 20 // on every transport

	// shutdownTimeout is how long running calls may take after SIGTERM. Open streams never end by themselves.
	shutdownTimeout = 1500 * time.Millisecond
	headerTimeout   = 5 * time.Second
	transferTimeout = 20 * time.Second // to send a request, or to accept one write
	idleTimeout     = time.Minute
)

// HTTPServer serves /mcp, /sse, /health and the web pages.
type HTTPServer struct {
	MCP         *mcp.Server
	Pages       http.Handler                             // every other path
	CheckHealth func(context.Context) (errorCode string) // "" is healthy
	Version     string
	Token       string // if "", only loopback clients are served
}

// Serve runs until ctx ends. It adds a middleware to s.MCP.
func (s HTTPServer) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s.newHandler(),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       transferTimeout,
		WriteTimeout:      transferTimeout,
		IdleTimeout:       idleTimeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	_ = server.Shutdown(shutdownCtx)
	return server.Close()
}

// GetLocalURL returns the URL at which this machine reaches a server that listens on host.
func GetLocalURL(host string, port int) string {
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(port))
}

func (s HTTPServer) newHandler() http.Handler {
	streamable, health := newStreamableHandler(s.MCP), &healthHandler{check: s.CheckHealth}
	protected := http.NewServeMux()
	protected.Handle("/mcp", streamable)
	protected.Handle("/mcp/{$}", streamable)
	protected.Handle("/sse", &sseHandler{server: s.MCP})
	protected.HandleFunc("GET /{$}", s.serveIndex)
	protected.Handle("/", s.Pages)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
		w = deadlineWriter{w, http.NewResponseController(w)}
		if r.URL.Path == "/health" {
			health.ServeHTTP(w, r)
		} else if authorizeRequest(w, r, s.Token) {
			protected.ServeHTTP(w, r)
		}
	})
}

func newStreamableHandler(server *mcp.Server) http.Handler {
	server.AddReceivingMiddleware(cancelOnDisconnect)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless:                    true,
		JSONResponse:                 true,
		PropagateRequestCancellation: true,
		MaxRequestBodyBytes:          maxRequestBytes,
		DisableLocalhostProtection:   true, // authorizeRequest checks Host, and with a token allows a proxy's
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Accept", "application/json, text/event-stream") // the SDK requires both; curl sends neither
		handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestContextKey{}, r.Context())))
	})
}

type requestContextKey struct{}

// cancelOnDisconnect extends PropagateRequestCancellation to protocols before
// 2026-07-28, for which the SDK passes on only the values of the request's context.
func cancelOnDisconnect(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		requestCtx, found := ctx.Value(requestContextKey{}).(context.Context)
		if !found {
			return next(ctx, method, request)
		}
		if requestCtx.Err() != nil {
			return nil, requestCtx.Err()
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stop := context.AfterFunc(requestCtx, cancel)
		defer stop()
		return next(ctx, method, request)
	}
}

// deadlineWriter restarts the write timeout at each write, and clears it at each
// flush. So a client that stops reading is disconnected, and an idle stream is not.
type deadlineWriter struct {
	http.ResponseWriter
	controller *http.ResponseController
}

func (w deadlineWriter) Write(data []byte) (int, error) {
	_ = w.controller.SetWriteDeadline(time.Now().Add(transferTimeout))
	return w.ResponseWriter.Write(data)
}

func (w deadlineWriter) FlushError() error {
	err := w.controller.Flush()
	if err == nil {
		_ = w.controller.SetWriteDeadline(time.Time{})
	}
	return err
}

func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (s HTTPServer) serveIndex(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, struct {
		Name      string            `json:"name"`
		Version   string            `json:"version"`
		Endpoints map[string]string `json:"endpoints"`
	}{Name, s.Version, map[string]string{"mcp": "/mcp", "sse": "/sse", "health": "/health", "docs": "/docs", "board": "/board"}})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoded, _ := json.Marshal(body, json.Deterministic(true)) // body holds only strings
	_, _ = w.Write(append(encoded, '\n'))
}
