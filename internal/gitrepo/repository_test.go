package gitrepo

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestFindRepositoryLayouts(t *testing.T) {
	root := initRepository(t, "api")
	parent := filepath.Dir(root)
	commitFile(t, root, "src/file", "text")
	runGit(t, root, "remote", "add", "upstream", "https://example.com/other/api")
	runGit(t, root, "remote", "add", "origin", "https://user:secret@Example.com/acme/api.git")
	runGit(t, root, "worktree", "add", "-b", "fix/login", "../linked")
	runGit(t, root, "worktree", "add", "--detach", "../detached")
	runGit(t, parent, "clone", "--bare", "api", "mirror.git")
	runGit(t, parent, "-C", "mirror.git", "worktree", "add", "../checkout", "main")
	runGit(t, root, "-c", "protocol.file.allow=always", "submodule", "add", filepath.Join(parent, "mirror.git"), "library")

	const origin = "example.com/acme/api"
	for directory, expected := range map[string][]string{ // root, name, origin, branch
		"api/src":     {"api", "api", origin, "main"},
		"linked/src":  {"linked", "api", origin, "fix/login"},
		"detached":    {"detached", "api", origin, ""},
		"checkout":    {"checkout", "mirror", filepath.ToSlash(root), "main"},
		"api/library": {"api/library", "library", filepath.ToSlash(parent) + "/mirror", "main"},
	} {
		expected[0] = filepath.Join(parent, expected[0])
		found := FindRepository(filepath.Join(parent, directory))
		assertEqual(t, directory, []string{found.Root, found.Name, found.Origin, found.ReadBranch()}, expected)
		assertEqual(t, directory+" unresolved", GetUnresolvedName(filepath.Join(parent, directory)), expected[1])
	}
	id := FindRepository(filepath.Join(parent, "linked")).EnsureCloneID()
	assertEqual(t, "main worktree's id", FindRepository(root).ReadCloneID(), id)
	assertEqual(t, "submodule's id", FindRepository(filepath.Join(root, "library")).ReadCloneID(), "")
}

func TestSymbolicLinkIsResolved(t *testing.T) {
	link := filepath.Join(t.TempDir(), "alias")
	createSymlink(t, initRepository(t, "api"), link)
	assertEqual(t, "name", FindRepository(link).Name, "api")
	assertEqual(t, "unresolved name", GetUnresolvedName(link), "alias")
}

func TestHomeDirectoryIsNotARepository(t *testing.T) {
	home := initRepository(t, "home")
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, directory := range []string{filepath.Join(home, "taxes"), filepath.Join(t.TempDir(), "taxes")} {
		requireNoError(t, os.Mkdir(directory, 0o755))
		assertEqual(t, "found", FindRepository(directory) != nil, false)
		assertEqual(t, "unresolved name", GetUnresolvedName(directory), "taxes")
	}
}

func TestInvalidMetadataIsIgnored(t *testing.T) {
	root, target := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(root, ".git"), "gitdir: "+target)
	assertEqual(t, "id outside a git directory", FindRepository(root).EnsureCloneID(), "")

	root = t.TempDir()
	writeFile(t, filepath.Join(root, ".git", "config"), "[remote \"origin\"]\nurl = host:name\n"+strings.Repeat("\n", maxMetadataBytes))
	createSymlink(t, "/dev/zero", filepath.Join(root, ".git", "HEAD"))
	assertEqual(t, "origin in an oversized file", FindRepository(root).Origin, "")
	assertEqual(t, "branch in a device", FindRepository(root).ReadBranch(), "")
}

func TestParseOriginURL(t *testing.T) {
	for config, expected := range map[string]string{
		"[Remote \"origin\"]\r\n\tURL=first # comment\r\n\turl = second": "first",
		`[remote "origin"] url = "C:\\a #b" ; comment`:                   `C:\a #b`,
		"[remote \"origin\"]\n# url = a\npushurl = b\n[other]\nurl = c":  "",
		"[remote \"Origin\"]\nurl = a":                                   "",
	} {
		assertEqual(t, config, parseOriginURL(config), expected)
	}
}

func TestEnsureCloneIDConcurrently(t *testing.T) {
	root := initRepository(t, "api")
	before := readTree(t, root)
	assertEqual(t, "initial id", FindRepository(root).ReadCloneID(), "")
	assertEqual(t, "files after a read", readTree(t, root), before)
	ids := make([]string, 8)
	var group sync.WaitGroup
	for i := range ids {
		group.Go(func() { ids[i] = FindRepository(root).EnsureCloneID() })
	}
	group.Wait()
	for _, id := range ids {
		assertEqual(t, "id", id, FindRepository(root).ReadCloneID())
		assertEqual(t, "id length", len(id), 36)
	}
	assertEqual(t, "file count", len(readTree(t, root)), len(before)+1)
}
