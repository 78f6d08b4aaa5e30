package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// testHandle is the part of testing.TB that rapid.T also implements.
type testHandle interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	Context() context.Context
}

func requireNoError(t testHandle, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// assertEqual compares structurally. Nil and empty slices or maps are equal.
func assertEqual[T any](t testHandle, label string, actual, expected T) {
	t.Helper()
	if !cmp.Equal(expected, actual, cmpopts.EquateEmpty()) {
		t.Fatalf("%s (-expected +actual):\n%.4000s", label, cmp.Diff(expected, actual, cmpopts.EquateEmpty()))
	}
}

func assertContains(t testHandle, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			t.Fatalf("expected substring %.2000q in:\n%.2000s", substring, text)
		}
	}
}

func assertNotContains(t testHandle, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if strings.Contains(text, substring) {
			t.Fatalf("unexpected substring %.2000q in:\n%.2000s", substring, text)
		}
	}
}

// requireProgram returns the path of the first of names that is installed. If
// none is, it skips the test, or fails it when CI is set.
func requireProgram(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", names[0])
	}
	t.Skipf("%s is not installed", names[0])
	return ""
}

// runWorkers runs workerCount concurrent subtests, and stops the test if one
// fails. Fatalf is valid only on a test's own goroutine, so work must use the t
// that it receives, and bind shared clients to it with withTest.
func runWorkers(t *testing.T, workerCount int, work func(t *testing.T, index int)) {
	t.Helper()
	var workers sync.WaitGroup
	for index := range workerCount {
		workers.Go(func() {
			t.Run(fmt.Sprint("worker", index), func(t *testing.T) { work(t, index) })
		})
	}
	workers.Wait()
	if t.Failed() {
		t.FailNow()
	}
}
