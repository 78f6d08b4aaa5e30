package server

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAuthorization(t *testing.T) {
	const loopback, remote = "127.0.0.1:1", "192.0.2.1:1" // only a field of the request; nothing connects
	type headers map[string]string
	for _, test := range []struct {
		peer, token, url string
		headers          headers
		expected         int
	}{
		{loopback, "", "localhost/", nil, http.StatusOK},
		{"[::1]:1", "", "[::1]:8000/", nil, http.StatusOK},
		{loopback, "", "rebound.example/", nil, http.StatusForbidden},
		{loopback, "", "localhost/", headers{"X-Real-IP": "127.0.0.1"}, http.StatusForbidden},
		{loopback, "", "localhost/", headers{"Origin": "http://localhost"}, http.StatusOK},
		{loopback, "", "localhost/", headers{"Origin": "http://other.example"}, http.StatusForbidden},
		{loopback, "", "localhost/", headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, http.StatusOK},
		{loopback, "", "localhost/", headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, http.StatusForbidden},
		{remote, "", "localhost/mcp", nil, http.StatusForbidden},
		{remote, "", "localhost/sse", nil, http.StatusForbidden},
		{remote, "", "localhost/board", nil, http.StatusForbidden},
		{remote, "secret", "localhost/health", nil, http.StatusOK},
		{loopback, "secret", "localhost/", nil, http.StatusUnauthorized},
		{remote, "secret", "localhost/", headers{"Authorization": "Bearer other"}, http.StatusUnauthorized},
		{remote, "secret", "proxy.example/", headers{"Authorization": "bearer secret"}, http.StatusOK},
		{remote, "secret", "localhost/", headers{"Authorization": "Basic OnNlY3JldA=="}, http.StatusOK},
		{remote, "secret", "localhost/", headers{"Authorization": "Bearer secret", "Origin": "null"}, http.StatusForbidden},
	} {
		server := HTTPServer{
			MCP: newRecordingServer().Server, Pages: http.NotFoundHandler(), Token: test.token,
			CheckHealth: func(context.Context) string { return "" },
		}
		request, response := httptest.NewRequest(http.MethodGet, "http://"+test.url, nil), httptest.NewRecorder()
		request.RemoteAddr = test.peer
		for name, value := range test.headers {
			request.Header.Set(name, value)
		}
		server.newHandler().ServeHTTP(response, request)
		assertEqual(t, fmt.Sprint(test), response.Code, test.expected)
	}
}
