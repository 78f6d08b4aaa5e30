package e2e

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const firefoxTimeout = 45 * time.Second

// Port 0 makes Firefox choose a free one, and write it to the profile. Without DNS it reaches no other host.
const firefoxPreferences = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("browser.newtab.preload", false);`

// firefox is a client of Marionette, Firefox's own remote protocol, which unlike WebDriver can type in the browser's dialogs.
type firefox struct {
	t          *testing.T
	connection net.Conn
	reader     *bufio.Reader
}

func startFirefox(t *testing.T, env *testEnv) *firefox {
	profile := filepath.Dir(env.writeFile("profile/user.js", firefoxPreferences))
	cmd := exec.Command(requireProgram(t, "firefox-esr", "firefox"), "--headless", "--marionette", "--remote-allow-system-access", "--no-remote", "--profile", profile)
	cmd.Env = append(os.Environ(), "HOME="+env.directory)
	cmd.Stdout = io.Discard // a pipe, so that Wait also waits for the child processes, which write to the profile
	startProcess(t, cmd)
	f := &firefox{t: t}
	f.retryUntilSuccess(func() error {
		port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if err == nil {
			f.connection, err = net.Dial("tcp", "127.0.0.1:"+string(port))
		}
		return err
	})
	t.Cleanup(func() { _ = f.connection.Close() })
	f.reader = bufio.NewReader(f.connection)
	f.readMessage() // the greeting
	_, err := f.sendCommand("WebDriver:NewSession", args{"pageLoadStrategy": "none", "unhandledPromptBehavior": "ignore"})
	requireNoError(t, err)
	return f
}

func (f *firefox) retryUntilSuccess(attempt func() error) {
	f.t.Helper()
	deadline := time.Now().Add(firefoxTimeout)
	for err := attempt(); err != nil; err = attempt() {
		if time.Now().After(deadline) {
			f.t.Fatalf("timeout: %v", err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// readMessage reads LENGTH:JSON.
func (f *firefox) readMessage() []byte {
	requireNoError(f.t, f.connection.SetDeadline(time.Now().Add(firefoxTimeout)))
	var length int
	_, err := fmt.Fscanf(f.reader, "%d:", &length)
	requireNoError(f.t, err)
	message := make([]byte, length)
	_, err = io.ReadFull(f.reader, message)
	requireNoError(f.t, err)
	return message
}

func (f *firefox) sendCommand(name string, parameters args) (result string, err error) {
	request, err := json.Marshal([]any{0, 1, name, parameters})
	requireNoError(f.t, err)
	_, err = fmt.Fprintf(f.connection, "%d:%s", len(request), request)
	requireNoError(f.t, err)
	var response [4]jsontext.Value // type, id, error, result
	requireNoError(f.t, json.Unmarshal(f.readMessage(), &response))
	if response[2].Kind() != 'n' {
		return "", fmt.Errorf("%s: %.500s", name, response[2])
	}
	return string(response[3]), nil
}

// waitUntil runs a script in the page ("content") or in the browser's window ("chrome") until it returns true.
func (f *firefox) waitUntil(context, script string) {
	f.t.Helper()
	_, err := f.sendCommand("Marionette:SetContext", args{"value": context})
	requireNoError(f.t, err)
	f.retryUntilSuccess(func() error {
		result, err := f.sendCommand("WebDriver:ExecuteScript", args{"script": script, "args": []any{}})
		if err == nil && result != `{"value":true}` {
			err = fmt.Errorf("%s returned %s", script, result)
		}
		return err
	})
}

func TestFirefoxPromptsForTokenAndUpdatesBoard(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.variables = []string{"TODO_CONTEXT_TOKEN=open-sesame"}
	s, agent := env.startHTTP(), env.startAgent("ada")
	id := agent.createTodo("Pick a colour")
	f := startFirefox(t, env)
	// No script runs while a prompt is open, so an observer fills it in.
	f.waitUntil("chrome", `Services.obs.addObserver((prompt) => prompt.setTimeout(() => {
			prompt.document.getElementById("loginTextbox").value = "anyone";
			prompt.document.getElementById("password1Textbox").value = "open-sesame";
			prompt.document.querySelector("dialog").acceptDialog();
		}), "common-dialog-loaded");
		return true`)
	f.waitUntil("content", fmt.Sprintf(`location.assign(%q); return true`, s.url+"/board"))
	f.waitUntil("content", `return document.readyState == "complete" && document.querySelector("#list-open").textContent.includes("Pick a colour")`)

	agent.callTool("claim_todo", nil)
	agent.advanceTodo(id, "human", "Red or blue?")
	f.waitUntil("content", `const field = document.querySelector("[name=answer]"); field.value = "Blue"; field.form.querySelector("button").click(); return true`)
	f.waitUntil("content", `return document.querySelector("#list-design .title") != null && document.querySelector("#toasts").textContent.includes("Undo")`)
	assertEqual(t, "the thread", agent.callTool("claim_todo", nil).Notes.getTexts(), []string{"Claimed.", "Red or blue?", "Blue"})
}
