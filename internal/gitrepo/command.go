package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// repositoryVariables select a repository or a part of one. Git sets them for hooks and aliases.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_REPLACE_REF_BASE", "GIT_CONFIG",
}

// gitRunner runs the user's git in a working directory, with additional environment variables.
type gitRunner struct {
	directory   string
	environment []string
}

// gitError is a nonzero exit status, with git's redacted stderr.
type gitError struct {
	exitCode int
	message  string
}

func (e *gitError) Error() string {
	if e.message == "" {
		return fmt.Sprintf("git exited with status %d", e.exitCode)
	}
	return e.message
}

// runCommand returns git's stdout, also if git fails.
func (g gitRunner) runCommand(ctx context.Context, input io.Reader, arguments ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", arguments...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = g.directory, input, &stdout, &stderr
	inherited := slices.DeleteFunc(command.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		// A trace would put credentials into error messages.
		return slices.Contains(repositoryVariables, name) || strings.HasPrefix(name, "GIT_TRACE") || name == "GIT_CURL_VERBOSE"
	})
	// Failures are classified by their English messages.
	command.Env = slices.Concat(inherited, g.environment, []string{"LC_ALL=C"})
	command.WaitDelay = 500 * time.Millisecond // an ssh master process may keep stderr open

	err := command.Run()
	var exitErr *exec.ExitError
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("git is not installed: %w", err)
	case errors.As(err, &exitErr):
		return stdout.Bytes(), &gitError{exitErr.ExitCode(), redactMessage(strings.TrimSpace(stderr.String()))}
	}
	return nil, fmt.Errorf("run git: %w", err)
}

type configEntry struct{ key, value string }

// readConfig returns the entries whose keys match pattern, from every scope, in git's order.
func readConfig(ctx context.Context, directory, pattern string) ([]configEntry, error) {
	output, err := gitRunner{directory: directory}.runCommand(ctx, nil, "config", "--null", "--get-regexp", pattern)
	var gitErr *gitError
	if errors.As(err, &gitErr) && gitErr.exitCode == 1 { // no key matches
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read git configuration: %w", err)
	}
	var entries []configEntry
	for record := range strings.SplitSeq(strings.TrimSuffix(string(output), "\x00"), "\x00") {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		entries = append(entries, configEntry{key, value})
	}
	return entries, nil
}

// encodeConfig returns environment variables that add entries to git's
// configuration. Unlike arguments, they are hidden from other users.
func encodeConfig(entries []configEntry) []string {
	var count int
	_, _ = fmt.Sscan(os.Getenv("GIT_CONFIG_COUNT"), &count) // keep the inherited entries
	var variables []string
	for _, entry := range entries {
		variables = append(variables,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, entry.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, entry.value))
		count++
	}
	return append(variables, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}

// getCommandDirectory returns the directory that git resolves relative paths in its configuration against.
func getCommandDirectory(directory string) string {
	directory = resolvePath(directory)
	root := findRoot(directory)
	if root == "" {
		return directory
	}
	return root
}
