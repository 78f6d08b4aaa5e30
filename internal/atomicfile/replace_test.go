package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func readDirectory(t *testing.T, directory string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(directory)
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{}
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(directory, entry.Name()))
		contents[entry.Name()] = string(content)
	}
	return contents
}

func TestReplaceFile(t *testing.T) {
	errInjected := errors.New("injected failure")
	for name, test := range map[string]struct {
		duringWrite   func(path string) error
		beforeRename  func() error
		expectedError error
		expectedFiles map[string]string
	}{
		"success":         {expectedFiles: map[string]string{"file": "new", "file.bak": "old"}},
		"write failure":   {duringWrite: func(string) error { return errInjected }, expectedError: errInjected, expectedFiles: map[string]string{"file": "old"}},
		"aborted rename":  {beforeRename: func() error { return errInjected }, expectedError: errInjected, expectedFiles: map[string]string{"file": "old"}},
		"concurrent edit": {duringWrite: func(path string) error { return os.WriteFile(path, []byte("edited"), 0o600) }, expectedError: ErrModified, expectedFiles: map[string]string{"file": "edited"}},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "file")
			state, err := ReplaceFile(path, FromBytes([]byte("old")), Options{})
			if err != nil {
				t.Fatal(err)
			}
			content := func(writer io.Writer) error {
				_, err := io.WriteString(writer, "new")
				if test.duringWrite != nil {
					return test.duringWrite(path)
				}
				return err
			}
			_, err = ReplaceFile(path, content, Options{Expected: state, BackupPath: GetBackupPath(path), BeforeRename: test.beforeRename})
			if !errors.Is(err, test.expectedError) {
				t.Errorf("error = %v, expected %v", err, test.expectedError)
			}
			if diff := cmp.Diff(test.expectedFiles, readDirectory(t, filepath.Dir(path))); diff != "" {
				t.Errorf("files (-expected +actual):\n%s", diff)
			}
		})
	}
}
