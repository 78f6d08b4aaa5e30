package server

import (
	"context"
	"fmt"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestHealthResultIsSharedForOneSecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var checkCount atomic.Int64
		handler := &healthHandler{check: func(context.Context) string {
			runtime.Gosched() // lets the other requests arrive during the check
			return fmt.Sprint("check ", checkCount.Add(1))
		}}
		var group sync.WaitGroup
		for range 20 {
			group.Go(func() { assertEqual(t, "concurrent request", handler.getErrorCode(), "check 1") })
		}
		group.Wait()
		time.Sleep(time.Second - time.Millisecond)
		assertEqual(t, "before expiry", handler.getErrorCode(), "check 1")
		time.Sleep(time.Millisecond)
		assertEqual(t, "after expiry", handler.getErrorCode(), "check 2")
	})
}

func TestRequestHealth(t *testing.T) {
	for errorCode, expected := range map[string]string{
		"":              "<nil>",
		"store_damaged": `health check failed: GET /health: status 503: {"code":"store_damaged","status":"error"}`,
	} {
		server := httptest.NewServer(&healthHandler{check: func(context.Context) string { return errorCode }})
		assertEqual(t, "error", fmt.Sprint(RequestHealth(server.URL)), expected)
		server.Close()
	}
}
