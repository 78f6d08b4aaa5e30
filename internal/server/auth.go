package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// authorizeRequest reports whether r may proceed, and otherwise writes the error response.
func authorizeRequest(w http.ResponseWriter, r *http.Request, token string) bool {
	switch {
	case isCrossSiteRequest(r):
		writeForbidden(w, http.StatusForbidden, "requests from another site are not allowed",
			"Open this server's own address, or call it without an Origin header.")
	case token == "" && !isLoopbackRequest(r):
		writeForbidden(w, http.StatusForbidden, "without a token, the client address and the Host header must be loopback, with no proxy",
			"Set TODO_CONTEXT_TOKEN on the server, and send it as a Bearer token.")
	case token != "" && !hasToken(r, token):
		w.Header().Add("WWW-Authenticate", `Bearer realm="`+Name+`"`)
		w.Header().Add("WWW-Authenticate", `Basic realm="`+Name+`", charset="UTF-8"`)
		writeForbidden(w, http.StatusUnauthorized, "the token is missing or invalid",
			"Send the server's TODO_CONTEXT_TOKEN as a Bearer token, or in a browser as the password, with any user name.")
	default:
		return true
	}
	return false
}

// writeForbidden uses the shape of a tool's error.
func writeForbidden(w http.ResponseWriter, status int, message, hint string) {
	writeJSON(w, status, map[string]any{"error": struct {
		Code    string `json:"code"`
		Message string `json:"message"`
		Hint    string `json:"hint"`
	}{"forbidden", message, hint}})
}

// isCrossSiteRequest applies with a token too, since a browser sends a saved password
// with any site's request. Navigation is allowed: the linking page cannot read the response.
func isCrossSiteRequest(r *http.Request) bool {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	if site == "cross-site" || site == "same-site" {
		return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document" || origin != ""
	}
	if origin == "" {
		return false
	}
	originURL, err := url.Parse(origin)
	if err != nil {
		return true
	}
	// A proxy may rewrite Host; then only the browser can confirm the origin.
	isProxiedSameOrigin := site == "same-origin" && hasProxyHeader(r)
	return !strings.EqualFold(originURL.Host, r.Host) && !isProxiedSameOrigin
}

// isLoopbackRequest checks Host as well as the peer: after DNS rebinding, a
// hostile page is a loopback peer that still sends its own host name.
func isLoopbackRequest(r *http.Request) bool {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && peer.Addr().IsLoopback() && IsLoopbackHost((&url.URL{Host: r.Host}).Hostname()) && !hasProxyHeader(r)
}

// IsLoopbackHost reports whether host is "localhost" or a loopback address.
func IsLoopbackHost(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// hasProxyHeader detects a proxy or tunnel, which makes any client a loopback peer.
func hasProxyHeader(r *http.Request) bool {
	for name := range r.Header {
		if strings.Contains(name, "Forwarded") || name == "Via" || strings.HasSuffix(name, "-Ip") {
			return true
		}
	}
	return false
}

func hasToken(r *http.Request, token string) bool {
	_, credential, _ := r.BasicAuth()
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		credential = strings.TrimSpace(bearer)
	}
	// Hashing keeps the token's length out of the timing.
	actual, expected := sha256.Sum256([]byte(credential)), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(actual[:], expected[:]) == 1
}
