// Package e2e holds the black-box tests. They run the built binary and share no
// code with it. Set E2E_BINARY to test that binary instead of a new build.
package e2e

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
)

var (
	longRun         = flag.Bool("long", false, "kill writers 1,000 times, and soak for ten minutes")
	updateSnapshots = flag.Bool("update", false, "rewrite the snapshots in testdata/schemas")
)

// binaryPath is the absolute path of the binary under test. Its directory is first in PATH.
var binaryPath string

func TestMain(m *testing.M) {
	err := runTests(m)
	if err != nil {
		log.Fatal(err)
	}
}

func runTests(m *testing.M) error {
	// The command line overrides these defaults. Most tests wait on a child
	// process, so more of them than there are CPUs can run at once.
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": 30, "test.parallel": 2 * runtime.GOMAXPROCS(0)} {
		err := flag.Set(name, strconv.Itoa(value))
		if err != nil {
			return err
		}
	}
	flag.Parse()
	debug.SetGCPercent(800) // the SDK's client allocates heavily; this process has a small live heap

	directory, err := os.MkdirTemp("", "todo-context-e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	binaryPath = filepath.Join(directory, "todo-context")
	if runtime.GOOS == "windows" {
		binaryPath += ".exe"
	}
	err = installBinary(binaryPath)
	if err != nil {
		return err
	}
	for name, value := range map[string]string{
		"PATH":       directory + string(os.PathListSeparator) + os.Getenv("PATH"),
		"GORACE":     "atexit_sleep_ms=0 halt_on_error=1",
		"E2E_BINARY": binaryPath, // fuzz workers inherit it, and skip the build
	} {
		err = os.Setenv(name, value)
		if err != nil {
			return err
		}
	}
	defer stopBrowser()
	m.Run() // its result becomes the exit code when TestMain returns
	return disableResultCache()
}

// installBinary copies $E2E_BINARY to path, or builds the module's main package there.
func installBinary(path string) error {
	source := os.Getenv("E2E_BINARY")
	if source != "" {
		content, err := os.ReadFile(source)
		if err != nil {
			return fmt.Errorf("read E2E_BINARY: %w", err)
		}
		return os.WriteFile(path, content, 0o700)
	}
	cmd := exec.Command("go", "build", "-race="+strconv.FormatBool(isRaceEnabled()), "-ldflags=-w", "-o", path, ".")
	cmd.Dir = ".."
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

func isRaceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// disableResultCache deletes the log of accessed files, without which go test
// caches no result. That log cannot describe this package's inputs: it omits
// files read by child processes such as go build, and files outside the module.
func disableResultCache() error {
	path := flag.Lookup("test.testlogfile").Value.String()
	if path == "" {
		return nil
	}
	return os.Remove(path)
}
