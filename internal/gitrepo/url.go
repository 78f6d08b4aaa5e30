package gitrepo

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// remoteURL is a URL in scheme or scp form, without its query and fragment.
// net/url rejects the scp form, and many passwords that git accepts.
type remoteURL struct {
	scheme   string // "" in scp form; includes a remote helper's "NAME::" prefix
	userInfo string
	host     string // includes the port
	path     string
}

// isLocalPath applies git's rule: a URL has a colon before its first slash.
func isLocalPath(text string) bool {
	prefix, _, found := strings.Cut(text, ":")
	return !found || strings.Contains(prefix, "/") || filepath.VolumeName(text) != ""
}

func parseURL(text string) (parsed remoteURL) {
	scheme, rest, hasScheme := strings.Cut(text, "://")
	if !hasScheme {
		rest = text
	}
	parsed.userInfo, rest = cutUserInfo(rest, hasScheme)
	if !hasScheme {
		hostEnd := 0
		if strings.HasPrefix(rest, "[") { // an IPv6 address has colons
			hostEnd = strings.Index(rest, "]") + 1
		}
		parsed.host, parsed.path, _ = strings.Cut(rest[hostEnd:], ":")
		parsed.host = rest[:hostEnd] + parsed.host
		return parsed
	}
	rest, _, _ = strings.Cut(rest, "?")
	rest, _, _ = strings.Cut(rest, "#")
	parsed.scheme = scheme
	parsed.host, _, _ = strings.Cut(rest, "/")
	parsed.path = rest[len(parsed.host):]
	return parsed
}

func cutUserInfo(text string, hasScheme bool) (userInfo, rest string) {
	authority, _, _ := strings.Cut(text, "/")
	_, port, _ := strings.Cut(authority[strings.LastIndexAny(authority, "@]")+1:], ":")
	if hasScheme && strings.Trim(port, "0123456789") != "" {
		authority = text // not a port, but a password with an unescaped slash
	}
	end := strings.LastIndex(authority, "@")
	if end < 0 || !hasScheme && !strings.Contains(text[end:], ":") {
		return "", text
	}
	return text[:end], text[end+1:]
}

func hasFileScheme(text string) bool {
	return strings.HasPrefix(text, "file://")
}

// NormalizeURL returns "host/owner/name", which is equal for every URL form of
// one repository and holds no credentials. A local repository gives its path.
func NormalizeURL(rawURL string) string {
	rawURL = strings.TrimSpace(rawURL)
	switch {
	case rawURL == "":
		return ""
	case hasFileScheme(rawURL):
		localPath := strings.TrimPrefix(strings.TrimPrefix(rawURL, "file://"), "localhost")
		if filepath.VolumeName(strings.TrimPrefix(localPath, "/")) != "" {
			localPath = strings.TrimPrefix(localPath, "/") // file:///C:/repository
		}
		return normalizePath(unescapePath(localPath))
	case isLocalPath(rawURL):
		return normalizePath(filepath.ToSlash(rawURL))
	}
	parsed := parseURL(rawURL)
	host := strings.TrimSuffix(strings.ToLower(parsed.host), ":"+getDefaultPort(parsed.scheme))
	return normalizePath(host + "/" + unescapePath(parsed.path))
}

func normalizePath(text string) string {
	return path.Clean(strings.TrimSuffix(path.Clean(text), ".git"))
}

func unescapePath(text string) string {
	unescaped, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return unescaped
}

func getDefaultPort(scheme string) string {
	switch strings.ToLower(scheme) {
	case "http":
		return "80"
	case "https":
		return "443"
	case "git":
		return "9418"
	}
	return "22"
}

// RedactURL removes the password and the query from rawURL. It keeps a user
// name only for SSH, since over HTTP the user name may be a token.
func RedactURL(rawURL string) string {
	if isLocalPath(rawURL) || hasFileScheme(rawURL) {
		return rawURL
	}
	parsed := parseURL(rawURL)
	user, _, _ := strings.Cut(parsed.userInfo, ":")
	if user != "" && (parsed.scheme == "" || strings.Contains(parsed.scheme, "ssh")) {
		parsed.host = user + "@" + parsed.host
	}
	if parsed.scheme == "" {
		return parsed.host + ":" + parsed.path
	}
	return parsed.scheme + "://" + parsed.host + parsed.path
}

// redactMessage redacts every URL in git's output, including those that insteadOf produced.
func redactMessage(message string) string {
	for word := range strings.FieldsSeq(message) {
		if strings.Contains(word, "://") {
			word = strings.Trim(word, `'":`)
			message = strings.ReplaceAll(message, word, RedactURL(word))
		}
	}
	return message
}
