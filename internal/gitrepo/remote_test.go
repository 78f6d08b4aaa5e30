package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
)

const testRef = "refs/todo-context/default"

func openTestRemote(t testing.TB, directory, url string) *Remote {
	t.Helper()
	remote, err := OpenRemote(t.Context(), directory, url)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, remote.Close()) })
	return remote
}

func fetchText(t testing.TB, remote *Remote) (content, commitID string) {
	t.Helper()
	data, commitID, err := remote.FetchFile(t.Context(), testRef, 8<<20)
	requireNoError(t, err)
	return string(data), commitID
}

// readTree returns the content of every file under root, by path.
func readTree(t testing.TB, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	requireNoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}

func setGlobalConfig(t *testing.T, content string) {
	path := filepath.Join(t.TempDir(), "config")
	writeFile(t, path, content)
	t.Setenv("GIT_CONFIG_GLOBAL", path)
}

func TestResolveRemote(t *testing.T) {
	root := initRepository(t, "api")
	directory := filepath.Join(root, "src")
	runGit(t, root, "init", "--bare", "--template=", "src/local.git")
	requireNoError(t, os.Mkdir(filepath.Join(directory, "docs"), 0o755))
	runGit(t, root, "remote", "add", "origin", "git@example.com:acme/api.git")
	runGit(t, root, "remote", "add", "team/backup", "../backup.git")
	for value, expected := range map[string]string{
		"origin":                  "git@example.com:acme/api.git",
		"team/backup":             filepath.Join(root, "../backup.git"),
		"https://example.com/api": "https://example.com/api",
		"../other.git":            filepath.Join(root, "other.git"),
		"local.git":               filepath.Join(directory, "local.git"),
	} {
		url, err := ResolveRemote(t.Context(), directory, value)
		requireNoError(t, err)
		assertEqual(t, value, url, expected)
	}
	for value, expected := range map[string]string{"upstream": `no git remote named "upstream"`, "docs": "no git remote", "--all": "dash", "": "empty"} {
		_, err := ResolveRemote(t.Context(), directory, value)
		assertErrorContains(t, err, expected)
	}
}

func TestPushAndFetchWithLease(t *testing.T) {
	bare := initRepository(t, "remote.git", "--bare")
	first, second := openTestRemote(t, t.TempDir(), bare), openTestRemote(t, t.TempDir(), bare)
	assertLeaseLost := func(expectedCommitID string) {
		t.Helper()
		err := second.PushFile(t.Context(), testRef, []byte("lost"), expectedCommitID)
		if !errors.Is(err, ErrLeaseLost) {
			t.Fatalf("error = %v, expected ErrLeaseLost", err)
		}
	}
	content, commitID := fetchText(t, first)
	assertEqual(t, "missing ref", content+commitID, "")
	requireNoError(t, first.PushFile(t.Context(), testRef, []byte("one\r\n"), ""))
	assertLeaseLost("")
	content, commitID = fetchText(t, second)
	assertEqual(t, "content", content, "one\r\n")
	requireNoError(t, first.PushFile(t.Context(), testRef, []byte("two"), commitID))
	assertLeaseLost(commitID)
	content, commitID = fetchText(t, second)
	assertEqual(t, "content", content, "two")
	assertEqual(t, "history", runGit(t, bare, "rev-list", "--all"), commitID)
	assertEqual(t, "files", runGit(t, bare, "ls-tree", "--name-only", testRef), "data.json")
	writeFile(t, filepath.Join(bare, testRef+".lock"), "")
	assertLeaseLost(commitID)
}

func TestRejectionIsNotALostLease(t *testing.T) {
	bare := initRepository(t, "remote.git", "--bare")
	writeFile(t, filepath.Join(bare, "hooks", "pre-receive"), "#!/bin/sh\necho custom refs are forbidden\nexit 1\n")
	err := openTestRemote(t, t.TempDir(), bare).PushFile(t.Context(), testRef, []byte("{}"), "")
	assertErrorContains(t, err, "custom refs are forbidden")
	assertEqual(t, "lease lost", errors.Is(err, ErrLeaseLost), false)
}

func TestFetchErrors(t *testing.T) {
	root := initRepository(t, "api")
	commitFile(t, root, "README", "text")
	remote := openTestRemote(t, root, root)
	_, _, err := remote.FetchFile(t.Context(), "refs/heads/main", 3)
	assertErrorContains(t, err, "contains data.json")
	commitFile(t, root, "data.json", "1234")
	_, _, err = remote.FetchFile(t.Context(), "refs/heads/main", 3)
	assertErrorContains(t, err, "4 bytes, over the limit of 3")
	_, _, err = openTestRemote(t, root, filepath.Join(root, "missing")).FetchFile(t.Context(), testRef, 3)
	assertErrorContains(t, err, "does not appear to be a git repository")
	t.Setenv("PATH", t.TempDir())
	_, err = OpenRemote(t.Context(), root, root)
	assertErrorContains(t, err, "git is not installed")
}

func TestUserRepositoryAndHooksAreUntouched(t *testing.T) {
	root, bare, hooks := initRepository(t, "api"), initRepository(t, "remote.git", "--bare"), t.TempDir()
	commitFile(t, root, "README", "text")
	runGit(t, root, "config", "url."+bare+".insteadOf", "alias:api")
	runGit(t, bare, "config", "core.hooksPath", "hooks")
	for _, name := range []string{"pre-push", "reference-transaction"} {
		writeFile(t, filepath.Join(hooks, name), "#!/bin/sh\nexit 1\n")
	}
	setGlobalConfig(t, fmt.Sprintf("[core]\nhooksPath = %q\n[commit]\ngpgSign\n[push]\ngpgSign\npushOption = x\n[user]\nuseConfigOnly\n", hooks))
	for name, path := range map[string]string{"GIT_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index", "GIT_OBJECT_DIRECTORY": ".git/objects"} {
		t.Setenv(name, filepath.Join(root, path))
	}
	before, remote := readTree(t, root), openTestRemote(t, root, "alias:api")
	requireNoError(t, remote.PushFile(t.Context(), testRef, []byte("{}"), ""))
	content, _ := fetchText(t, remote)
	assertEqual(t, "content", content, "{}")
	assertEqual(t, "files", readTree(t, root), before)
}

func TestHTTPCredentialsAreUsedAndNeverShown(t *testing.T) {
	credentials := make(chan string, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, found := r.BasicAuth()
		if !found {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		credentials <- fmt.Sprint(password, r.Header.Values("X-Scope"))
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()
	root, included := initRepository(t, "api"), filepath.Join(t.TempDir(), "included")
	writeFile(t, included, "[http]\nextraHeader = X-Scope: included\n")
	setGlobalConfig(t, fmt.Sprintf("[http]\nextraHeader = X-Scope: global\n[includeIf \"gitdir:api/\"]\npath = %q\n", included))
	runGit(t, root, "config", "http.extraHeader", "X-Scope: local")
	runGit(t, root, "config", "credential.helper", "!echo username=user; echo password=stored; :")
	_, _, err := openTestRemote(t, root, server.URL).FetchFile(t.Context(), testRef, 1)
	assertErrorContains(t, err, "403")
	assertEqual(t, "credentials", <-credentials, "stored[global included local]")

	err = openTestRemote(t, root, strings.Replace(server.URL, "//", "//secret:secret@", 1)+"/api?token=secret").PushFile(t.Context(), testRef, nil, "")
	assertErrorContains(t, err, "403")
	assertEqual(t, "secret in "+err.Error(), strings.Contains(err.Error(), "secret"), false)
}

func TestLocalSSHCommandIsUsed(t *testing.T) {
	root, bare := initRepository(t, "api"), initRepository(t, "remote.git", "--bare")
	writeFile(t, filepath.Join(root, "fake-ssh"), "#!/bin/sh\nexec sh -c \"$2\"\n")
	runGit(t, root, "config", "core.sshCommand", "./fake-ssh")
	runGit(t, root, "config", "ssh.variant", "simple")
	requireNoError(t, openTestRemote(t, root, "git@example.invalid:"+bare).PushFile(t.Context(), testRef, []byte("{}"), ""))
	assertEqual(t, "content", runGit(t, bare, "show", testRef+":data.json"), "{}")
}

func TestOnlyStaleTemporaryRepositoriesAreRemoved(t *testing.T) {
	directory := t.TempDir()
	active, abandoned := openTestRemote(t, directory, "url").repository, openTestRemote(t, directory, "url").repository
	requireNoError(t, abandoned.lock.Unlock())
	for _, repository := range []*temporaryRepository{active, abandoned} {
		requireNoError(t, os.Chtimes(repository.lock.Path(), time.Time{}, time.Now().Add(-time.Hour)))
	}
	openTestRemote(t, directory, "url")
	_, err := os.Stat(abandoned.path)
	assertEqual(t, "abandoned repository is removed", errors.Is(err, fs.ErrNotExist), true)
	info, err := os.Stat(active.path)
	requireNoError(t, err)
	if runtime.GOOS != "windows" {
		assertEqual(t, "mode", info.Mode().Perm(), 0o700)
	}
}

func BenchmarkFetchAndPush3MB(b *testing.B) {
	bare := initRepository(b, "remote.git", "--bare")
	var content []byte
	for len(content) < 3<<20 {
		content = fmt.Appendf(content, `{"id":%q,"title":"Rotate the signing keys, step %d","priority":"high","done":false},`+"\n", uuid.NewString(), len(content))
	}
	for b.Loop() {
		remote := openTestRemote(b, bare, bare)
		_, commitID := fetchText(b, remote)
		content = append(content, '\n')
		requireNoError(b, remote.PushFile(b.Context(), testRef, content, commitID))
	}
}
