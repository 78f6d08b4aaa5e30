package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	dataFileName         = "data.json"
	defaultDirectoryName = ".todo-context"
)

// resolveDataPath returns the store's absolute path, and whether it is the user's default store.
func resolveDataPath(path string, mayUseCheckout bool) (resolved string, isDefault bool, err error) {
	home, homeErr := os.UserHomeDir()
	defaultDirectory := filepath.Join(home, defaultDirectoryName)
	switch {
	case path == "" && mayUseCheckout && isRunFromCheckout():
		path = filepath.Join("data", dataFileName)
	case path == "":
		path = "~/" + defaultDirectoryName + "/"
	case findVariable(path) != "": // a store in a directory of that name would look like data loss
		return "", false, fmt.Errorf("--data still holds %s; write the path out in full", findVariable(path))
	}
	hasSeparator := os.IsPathSeparator(path[len(path)-1])
	if isHomeRelative(path) && homeErr != nil {
		return "", false, fmt.Errorf("%w; name the store with --data", homeErr)
	}
	path, err = filepath.Abs(expandHome(path))
	info, statErr := os.Stat(path)
	if hasSeparator || statErr == nil && info.IsDir() || statErr != nil && path == defaultDirectory {
		path = filepath.Join(path, dataFileName)
	}
	return path, path == filepath.Join(defaultDirectory, dataFileName), err
}

// findVariable returns a variable that a client has passed on unexpanded, or "".
func findVariable(path string) string {
	if !strings.ContainsAny(path, "$%") {
		return ""
	}
	return regexp.MustCompile(`\$\{.*\}|^\$\w+|%[^%/\\]+%`).FindString(path)
}

func isHomeRelative(path string) bool {
	return path == "~" || len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1])
}

func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || !isHomeRelative(path) {
		return path
	}
	return home + path[1:]
}

// isRunFromCheckout reports whether the working directory is this program's source, and the
// binary is from `go run` or lies in it. Any repository can have such a go.mod, so that alone is not enough.
func isRunFromCheckout() bool {
	goMod, _ := readUntrustedFile("go.mod")
	words := strings.Fields(goMod)
	if len(words) < 2 || words[0] != "module" || words[1] != "todo-context" {
		return false
	}
	executable, executableErr := os.Executable()
	directory, directoryErr := os.Getwd()
	relativePath, relativeErr := filepath.Rel(resolveLinks(directory), resolveLinks(executable))
	return executableErr == nil && IsTemporaryExecutable(executable) || directoryErr == nil && relativeErr == nil && filepath.IsLocal(relativePath)
}

// IsTemporaryExecutable reports whether path is a binary that `go run` built, in its work directory or its cache.
func IsTemporaryExecutable(path string) bool {
	return regexp.MustCompile(`[/\\](go-build\d*[/\\]b\d+[/\\]exe|[0-9a-f]{64}-d)[/\\]`).MatchString(path)
}

func resolveLinks(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return resolved
}
