package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestHTTPAuthorization(t *testing.T) {
	t.Parallel()
	const allowed, unauthorized, forbidden = 0, http.StatusUnauthorized, http.StatusForbidden
	encodeBasicAuth := func(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }
	for _, token := range []string{"", "s3cret:x"} {
		env := newTestEnv(t)
		env.variables = []string{"TODO_CONTEXT_TOKEN=" + token}
		s := env.startHTTP()
		type caller struct {
			headers                 []string
			withoutToken, withToken int // the expected status without and with a configured token
		}
		// Each caller sends the valid token, unless its headers override Authorization.
		callers := []caller{
			{nil, allowed, allowed},
			{[]string{"Origin", s.url, "Sec-Fetch-Site", "same-origin"}, allowed, allowed},
			{[]string{"Sec-Fetch-Site", "none"}, allowed, allowed},
			{[]string{"Host", "LocalHost:1", "Origin", "http://localhost:1"}, allowed, allowed},
			{[]string{"Host", "[::1]:1"}, allowed, allowed},
			{[]string{"Host", "rebound.example", "Origin", "http://rebound.example"}, forbidden, allowed},
			{[]string{"Host", "localhost.example"}, forbidden, allowed},
			{[]string{"Host", "127.0.0.1.example"}, forbidden, allowed},
			{[]string{"Origin", "https://proxy.example", "Sec-Fetch-Site", "same-origin", "X-Forwarded-For", "192.0.2.1"}, forbidden, allowed},
			{[]string{"Origin", "https://other.example", "X-Forwarded-For", "192.0.2.1"}, forbidden, forbidden},
			{[]string{"Origin", "https://other.example"}, forbidden, forbidden},
			{[]string{"Origin", "http://127.0.0.1:1"}, forbidden, forbidden},
			{[]string{"Origin", "null"}, forbidden, forbidden},
			{[]string{"Origin", "%"}, forbidden, forbidden},
			{[]string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "script"}, forbidden, forbidden},
			{[]string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "iframe"}, forbidden, forbidden},
			{[]string{"Authorization", "bearer " + token}, allowed, allowed},
			{[]string{"Authorization", encodeBasicAuth("anyone:" + token)}, allowed, allowed},
		}
		for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "CF-Connecting-IP", "Via"} {
			callers = append(callers, caller{[]string{name, "127.0.0.1"}, forbidden, allowed})
		}
		for _, invalid := range []string{"", "Bearer", "Bearer s3cret", "Bearer " + token + "x", token, encodeBasicAuth(token + ":"), encodeBasicAuth(":")} {
			callers = append(callers, caller{[]string{"Authorization", invalid}, allowed, unauthorized})
		}

		writeCount := 0
		for _, c := range callers {
			expected := c.withToken
			if token == "" {
				expected = c.withoutToken
			}
			headers := slices.Concat([]string{"Content-Type", "application/json", "Authorization", "Bearer " + token}, c.headers)
			for _, route := range []string{
				"GET /", "POST /mcp", "POST /mcp/", "OPTIONS /mcp", "POST /sse", "HEAD /sse", "GET /docs", "GET /board", "POST /board",
				"GET /nothing", "GET /health/../board", "GET /health/",
			} {
				method, path, _ := strings.Cut(route, " ")
				status, header, body := s.sendRequest(method, path, encodeLegacyRequest(1, "tools/call", newCreateParams("Authorized")), headers...)
				label := fmt.Sprintf("%s with %q and token %q: %s", route, c.headers, token, body)
				assertEqual(t, label, header.Get("Access-Control-Allow-Origin"), "")
				if status != unauthorized && status != forbidden {
					status = allowed
				}
				assertEqual(t, label, status, expected)
				if expected == unauthorized {
					assertContains(t, strings.Join(header.Values("WWW-Authenticate"), ","), "Bearer", "Basic")
				}
				if expected != allowed && expected != c.withToken || expected == unauthorized {
					assertEqual(t, label, strings.Contains(body, "TODO_CONTEXT_TOKEN"), method != http.MethodHead)
				}
			}
			if expected == allowed {
				writeCount += 2
			}
			status, _, _ := s.sendRequest(http.MethodGet, "/health", "", headers...)
			assertEqual(t, fmt.Sprint("/health with ", c.headers), status, http.StatusOK)
		}
		assertEqual(t, "todos written", strings.Count(env.readStore(), "Authorized"), writeCount)
	}
}

func TestCrossSiteNavigationAllowsGETButNotPOST(t *testing.T) {
	t.Parallel()
	s, navigation := newTestEnv(t).startHTTP(), []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}
	status, _, _ := s.sendRequest(http.MethodGet, "/", "", navigation...)
	assertEqual(t, "a link", status, http.StatusOK)
	status, _, _ = s.postJSON("/mcp", encodeLegacyRequest(1, "tools/list", nil), navigation...)
	assertEqual(t, "a form", status, http.StatusForbidden)
}
