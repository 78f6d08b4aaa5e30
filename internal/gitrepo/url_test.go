package gitrepo

import "testing"

func TestNormalizeURL(t *testing.T) {
	for expected, urls := range map[string][]string{
		"example.com/acme/api": {
			"https://example.com/acme/api", "https://EXAMPLE.com:443/acme/api.git/", "http://example.com:80/acme//api/",
			"https://user:p@ss@example.com/acme/api?token=secret#x", "https://user:pa/ss@example.com/acme/api",
			"ssh://git@example.com:22/acme/api.git", "git://example.com:9418/acme/api",
			"git@example.com:acme/api.git", "example.com:/acme/api",
		},
		"example.com:2222/Acme/api": {"ssh://git@example.com:2222/Acme/api"},
		"example.com/@acme/my api":  {"https://example.com/@acme/my%20api", "example.com:@acme/my api"},
		"[::1]/api":                 {"ssh://git@[::1]:22/api", "git@[::1]:api"},
		"/srv/my api":               {"/srv/my api.git/", "/srv/x/../my api/.git", "file:///srv/my%20api.git", "file://localhost/srv/my api"},
		"":                          {"", " "},
	} {
		for _, url := range urls {
			assertEqual(t, url, NormalizeURL(url), expected)
		}
	}
}

func TestRedactURL(t *testing.T) {
	for url, expected := range map[string]string{
		"https://secret@example.com/api.git":           "https://example.com/api.git",
		"https://secret:x-oauth-basic@example.com/api": "https://example.com/api",
		"https://user:se/cr#et@example.com:8443/api":   "https://example.com:8443/api",
		"https://example.com/api?token=secret":         "https://example.com/api",
		"helper::https://user:secret@example.com/api":  "helper::https://example.com/api",
		"ssh://git:secret@example.com:2222/api":        "ssh://git@example.com:2222/api",
		"git@example.com:acme/api.git":                 "git@example.com:acme/api.git",
		"/srv/a@b:c":                                   "/srv/a@b:c",
	} {
		assertEqual(t, url, RedactURL(url), expected)
	}
	assertEqual(t, "message", redactMessage("unable to access 'https://secret@example.com/api/': 403"), "unable to access 'https://example.com/api/': 403")
}
