package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	healthTimeout  = 2 * time.Second // to acquire the store's lock
	healthCacheTTL = time.Second
)

// healthHandler needs no token. So it shows only an error code, and caches the
// result of check, which takes the write lock and calls fsync.
type healthHandler struct {
	check func(context.Context) (errorCode string)

	mutex     sync.Mutex
	errorCode string
	expiresAt time.Time
}

func (h *healthHandler) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	errorCode := h.getErrorCode()
	if errorCode != "" {
		writeJSON(w, http.StatusServiceUnavailable, map[string]string{"status": "error", "code": errorCode})
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

func (h *healthHandler) getErrorCode() string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if time.Now().Before(h.expiresAt) {
		return h.errorCode
	}
	// The result is shared, so one client's disconnect must not cancel the check.
	ctx, cancel := context.WithTimeout(context.Background(), healthTimeout)
	defer cancel()
	h.errorCode = h.check(ctx)
	h.expiresAt = time.Now().Add(healthCacheTTL)
	return h.errorCode
}

// RequestHealth returns an error unless the server at baseURL reports that it is healthy.
func RequestHealth(baseURL string) error {
	// This transport uses no proxy.
	client := http.Client{Timeout: 2 * healthTimeout, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(baseURL + "/health")
	if err != nil {
		return fmt.Errorf("health check failed: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return fmt.Errorf("health check failed: GET /health: status %d: %s", response.StatusCode, bytes.TrimSpace(body))
	}
	return nil
}
