package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// runOnTerminal runs a command on a pseudo-terminal, writes input to it, and returns its output.
func runOnTerminal(env *testEnv, input string, arguments ...string) (exitCode int, output string) {
	env.t.Helper()
	controller, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	requireNoError(env.t, err)
	defer controller.Close()
	requireNoError(env.t, unix.IoctlSetPointerInt(int(controller.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(controller.Fd()), unix.TIOCGPTN)
	requireNoError(env.t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	requireNoError(env.t, err)
	cmd := env.newCommand(arguments...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	requireNoError(env.t, cmd.Start())
	requireNoError(env.t, terminal.Close())
	_, err = controller.WriteString(input)
	requireNoError(env.t, err)
	content, _ := io.ReadAll(controller) // returns EIO when the command exits
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode(), string(content)
}

func TestColorRequiresCapableTerminal(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).writeStore(commandsStore)
	piped := env.runCommand("list", "-p", "app")
	assertNotContains(t, piped, "\x1b")
	_, output := runOnTerminal(env, "", "list", "-p", "app")
	assertContains(t, output, "\x1b[2ma3f09c1e\x1b[0m")
	for _, variable := range []string{"NO_COLOR=1", "TERM=dumb"} {
		env.variables = []string{variable}
		_, output = runOnTerminal(env, "", "list", "-p", "app")
		assertEqual(t, variable, strings.ReplaceAll(output, "\r", ""), piped)
	}
}

func TestJSONIsSanitizedOnTerminal(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	assertContains(t, env.runCommand("add", "a\u009b2J", "--json"), "a\u009b2J")
	_, output := runOnTerminal(env, "", "list", "--json")
	assertContains(t, output, `"title":"a`+"\ufffd2J")
}

func TestProjectMergeAndRemovePromptOnTerminal(t *testing.T) {
	t.Parallel()
	for command, prompt := range map[string]string{
		"project rm app":           "this removes app, with its 1 todo and 1 note. Go ahead? [y/N]",
		"project rename app other": "this merges app, with its 1 todo and 1 note, into the project other. Go ahead? [y/N]",
	} {
		env := newTestEnv(t).writeStore(commandsStore)
		env.runCommand("add", "Stays", "-p", "other")
		before := env.readStore()
		for _, answer := range []string{"n\n", "\n", "\x04"} {
			exitCode, output := runOnTerminal(env, answer, strings.Fields(command)...)
			assertContains(t, output, prompt, "nothing was changed")
			assertEqual(t, "exit code", exitCode, 1)
			assertEqual(t, "the store", env.readStore(), before)
		}
		exitCode, output := runOnTerminal(env, "Y\n", strings.Fields(command)...)
		assertContains(t, output, prompt, "is kept as")
		assertEqual(t, "exit code", exitCode, 0)
		assertNotContains(t, env.readStore(), `"app"`)
	}
}
