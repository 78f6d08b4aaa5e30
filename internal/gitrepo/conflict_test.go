package gitrepo

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestReadConflictVersions(t *testing.T) {
	root := initRepository(t, "api")
	commitFile(t, root, "data/data.json", "base")
	runGit(t, root, "branch", "other")
	for branch, content := range map[string]string{"main": "ours", "other": "theirs"} {
		runGit(t, root, "checkout", branch)
		writeFile(t, filepath.Join(root, "[added].json"), content)
		commitFile(t, root, "data/data.json", content)
	}
	runGit(t, root, "checkout", "main")
	_, _, _, err := ReadConflictVersions(t.Context(), filepath.Join(root, "data/data.json"))
	assertErrorContains(t, err, "no merge conflict")
	err = exec.Command("git", "-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.com", "merge", "other").Run()
	assertErrorContains(t, err, "exit status 1")

	for name, expectedBase := range map[string][]byte{"data/data.json": []byte("base"), "[added].json": nil} {
		base, ours, theirs, err := ReadConflictVersions(t.Context(), filepath.Join(root, name))
		requireNoError(t, err)
		assertEqual(t, name, [][]byte{base, ours, theirs}, [][]byte{expectedBase, []byte("ours"), []byte("theirs")})
	}
	_, _, _, err = ReadConflictVersions(t.Context(), filepath.Join(t.TempDir(), "data.json"))
	assertErrorContains(t, err, "not a git repository")
}
