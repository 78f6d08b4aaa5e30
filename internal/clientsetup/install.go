package clientsetup

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed SKILL.md
var skillText string

const pluginManifest = `{
  "name": "todo-context",
  "description": "Keeps each project's todos and notes between conversations"
}
`

// Options are the inputs of an installation. Paths are absolute, because
// clients start servers in any directory and with few variables.
type Options struct {
	Executable  string
	DefaultData string   // the store of a new entry, if Settings has none
	Settings    Settings // only those that the user gave; "" or "false" clears one
}

// Result describes an installation. After an error, Changes has the files already written.
type Result struct {
	Command  []string // how the client starts the server
	Data     string   // the store; "" for the server's default
	Changes  []Change
	Warnings []string
}

// Snippet is what an installation adds to one file.
type Snippet struct{ Path, Text string }

// Status describes a client's current configuration.
type Status struct {
	Path     string // the file with the entry; "" if there is none
	Problem  string // why the client will not start the entry
	HasHook  bool
	HasSkill bool
}

// Install writes the entry, the hook and, with the workflow setting, the skill.
// It writes nothing unless it can edit every file.
func (c Client) Install(options Options) (Result, error) {
	files := &fileSet{}
	current := c.readEntry(files)
	if current.flags == nil && slices.Contains(current.command, "stdio") {
		files.openFile(current.pathTemplate).setError(fmt.Errorf(
			"the entry runs `%s`, whose settings cannot be carried over; run `todo-context setup %s --remove` first to replace it",
			FormatCommandLine(current.command), c.Name))
	}
	merged := c.mergeOptions(current, options)
	result := Result{Command: merged.command, Data: merged.getSetting("data"), Warnings: c.writeFiles(files, merged)}
	if current.exists && current.flags == nil {
		result.Warnings = append(result.Warnings, "the old entry used a URL or another program; pass --data if that server had another store")
	}
	if !merged.hasWorkflow() {
		c.removeSkill(files)
	}
	var err error
	result.Changes, err = files.commitChanges()
	return result, err
}

// Preview returns what [Client.Install] would add, without the skill's text.
// It ignores unreadable files, so that the user can edit those manually.
func (c Client) Preview(options Options) ([]Snippet, error) {
	merged := c.mergeOptions(c.readEntry(&fileSet{}), options)
	files := &fileSet{startsEmpty: true}
	c.writeFiles(files, merged)
	var snippets []Snippet
	for _, file := range files.files {
		if file.text != "" && file.text != skillText {
			snippets = append(snippets, Snippet{file.path, file.text})
		}
	}
	return snippets, files.getError()
}

func (c Client) writeFiles(files *fileSet, merged entry) (warnings []string) {
	c.writeEntry(files.openFile(merged.pathTemplate), merged.command)
	if merged.isDisabled {
		warnings = append(warnings, "the entry is disabled; enable it in the client")
	}
	if c.manifestPath != "" && files.openFile(c.manifestPath).text == "" {
		files.openFile(c.manifestPath).text = pluginManifest
	}
	if c.skillPath != "" && merged.hasWorkflow() {
		files.openFile(c.skillPath).text = skillText
	}
	if c.hook.path == "" {
		return warnings
	}
	command, err := c.buildHookCommand(merged)
	if err != nil {
		return append(warnings, err.Error())
	}
	c.hook.writeHandler(files.openFile(c.hook.path), command)
	if c.hook.legacyPath != "" {
		legacyFile := files.openFile(c.hook.legacyPath)
		removeHandlers(legacyFile, c.hook.findHandlers(legacyFile, command[0]))
	}
	return warnings
}

// buildHookCommand passes on the settings that select the store and the project,
// because a hook does not receive the entry's variables.
func (c Client) buildHookCommand(merged entry) ([]string, error) {
	settings := Settings{}
	for _, name := range []string{"data", "directory", "project"} {
		value := merged.getSetting(name)
		isRelativePath := name != "project" && !filepath.IsAbs(value) && !strings.HasPrefix(value, "~")
		isClientDependent := isRelativePath || strings.Contains(value, "${") || strings.Contains(value, "{env:")
		switch {
		case value == "" || isClientDependent && name == "directory": // the hook's input names the directory
		case isClientDependent:
			return nil, fmt.Errorf("the start-up hook was not written: only the client can resolve --%s %q; pass --%[1]s to replace it", name, value)
		default:
			settings[name] = value
		}
	}
	return append([]string{merged.command[0], "summary", "--hook", c.Name}, formatFlags(settings)...), nil
}

// Remove deletes the entry, the hook and the skill, and leaves the store.
func (c Client) Remove(executable string) ([]Change, error) {
	files := &fileSet{}
	for _, template := range c.listEntryPaths() {
		files.openFile(template).removeValue(c.getEntryPointer())
	}
	for _, file := range files.openFiles(c.hook.path, c.hook.legacyPath) {
		removeHandlers(file, c.hook.findHandlers(file, executable))
	}
	for _, file := range files.openFiles(c.manifestPath) {
		file.text = ""
	}
	c.removeSkill(files)
	return files.commitChanges()
}

// removeSkill keeps the skill if another client with the workflow setting reads the same file.
func (c Client) removeSkill(files *fileSet) {
	if c.skillPath == "" || files.openFile(c.skillPath).text == "" {
		return
	}
	skill := files.openFile(c.skillPath)
	for _, other := range ListClients() {
		path, _ := expandPath(other.skillPath)
		if other.Name != c.Name && path == skill.path && other.readEntry(&fileSet{}).hasWorkflow() {
			return
		}
	}
	skill.text = ""
}

// GetStatus reads the client's files. It does not run the client.
func (c Client) GetStatus(executable string) (Status, error) {
	files := &fileSet{}
	current := c.readEntry(files)
	var status Status
	if current.exists {
		status.Path = files.openFile(current.pathTemplate).path
	}
	if len(current.command) > 0 && filepath.IsAbs(current.command[0]) {
		_, err := exec.LookPath(current.command[0])
		if err != nil {
			status.Problem = current.command[0] + " is not an executable file"
		}
	}
	if current.isDisabled {
		status.Problem = "the entry is disabled"
	}
	for _, file := range files.openFiles(c.hook.path, c.hook.legacyPath) {
		status.HasHook = status.HasHook || len(c.hook.findHandlers(file, executable)) > 0
	}
	status.HasSkill = c.skillPath != "" && current.hasWorkflow() && files.openFile(c.skillPath).text != ""
	return status, files.getError()
}
