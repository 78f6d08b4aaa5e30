package clientsetup

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Settings maps the names of the server's flags to their values.
type Settings map[string]string

// entry is our server's entry in a client's configuration.
type entry struct {
	pathTemplate string
	exists       bool
	isDisabled   bool
	command      []string // empty if the entry has a URL
	flags        Settings // nil if command does not start this server
	variables    Settings // the TODO_CONTEXT_* variables, by flag name
}

func (c Client) getEntryPointer() string { return "/" + c.serversKey + "/" + serverName }

func (c Client) listEntryPaths() []string { return append([]string{c.entryPath}, c.otherEntryPaths...) }

// readEntry returns the client's entry, or the location for a new one.
func (c Client) readEntry(files *fileSet) entry {
	pointer := c.getEntryPointer()
	result := entry{pathTemplate: c.entryPath, variables: Settings{}}
	file := files.openFile(c.entryPath)
	for _, template := range c.listEntryPaths() {
		candidate := files.openFile(template)
		switch {
		case !candidate.hasValue(pointer):
		case result.exists && candidate != file:
			candidate.setError(fmt.Errorf("%s also has a %s entry; delete one of the two", file.path, serverName))
		default:
			result.pathTemplate, result.exists, file = template, true, candidate
		}
	}

	var variables map[string]any // VS Code allows numbers and null
	if c.hasCommandArray {
		file.readValue(pointer+"/command", &result.command)
		file.readValue(pointer+"/environment", &variables)
	} else {
		var program string
		var args []string
		file.readValue(pointer+"/command", &program)
		file.readValue(pointer+"/args", &args)
		file.readValue(pointer+"/env", &variables)
		if program != "" {
			result.command = append([]string{program}, args...)
		}
	}
	for variable, value := range variables {
		name, isOurs := strings.CutPrefix(variable, "TODO_CONTEXT_")
		if isOurs && value != nil && value != "" {
			result.variables[strings.ReplaceAll(strings.ToLower(name), "_", "-")] = fmt.Sprint(value)
		}
	}
	isEnabled := true
	file.readValue(pointer+"/enabled", &isEnabled)
	file.readValue(pointer+"/disabled", &result.isDisabled)
	result.isDisabled = result.isDisabled || !isEnabled
	result.flags = parseFlags(result.command)
	return result
}

func isBooleanFlag(name string) bool { return name == "workflow" || name == "read-only" }

// parseFlags returns the flags in command, or nil if it does not start this server directly.
func parseFlags(command []string) Settings {
	if len(command) == 0 || !slices.Contains(command, "stdio") && !strings.HasPrefix(filepath.Base(command[0]), serverName) {
		return nil
	}
	flags := Settings{}
	for index := 1; index < len(command); index++ {
		word := command[index]
		attachedProject, isShorthand := strings.CutPrefix(word, "-p")
		switch {
		case word == "stdio" || word == "serve":
			continue
		case word == "-p":
			word = "--project"
		case isShorthand:
			word = "--project=" + strings.TrimPrefix(attachedProject, "=")
		case !strings.HasPrefix(word, "--"):
			return nil
		}
		name, value, hasValue := strings.Cut(word[2:], "=")
		switch {
		case hasValue:
		case isBooleanFlag(name):
			value = "true"
		case index+1 < len(command):
			index++
			value = command[index]
		default:
			return nil
		}
		flags[name] = value
	}
	return flags
}

// formatFlags returns settings as arguments, with --data first.
func formatFlags(settings Settings) []string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value := settings[name]
		switch {
		case name == "data":
			args = append([]string{"--data", value}, args...)
		case isBooleanFlag(name) && value == "true":
			args = append(args, "--"+name)
		case isBooleanFlag(name) || value == "":
			args = append(args, "--"+name+"="+value)
		default:
			args = append(args, "--"+name, value)
		}
	}
	return args
}

// getSetting applies the server's precedence: a flag, else its variable.
func (e entry) getSetting(name string) string {
	value, hasFlag := e.flags[name]
	if hasFlag {
		return value
	}
	return e.variables[name]
}

func (e entry) hasWorkflow() bool {
	isEnabled, _ := strconv.ParseBool(e.getSetting("workflow"))
	return isEnabled
}

// mergeOptions returns current with the executable and the settings of options.
func (c Client) mergeOptions(current entry, options Options) entry {
	merged := current
	merged.flags = Settings{}
	maps.Copy(merged.flags, current.flags)
	// An existing entry without --data may get it from an envFile, which a flag would override.
	if current.flags == nil && current.variables["data"] == "" {
		merged.flags["data"] = options.DefaultData
	}
	for name, value := range options.Settings {
		merged.flags[name] = value
		isCleared := value == "" || isBooleanFlag(name) && value == "false"
		if isCleared && current.variables[name] == "" {
			delete(merged.flags, name)
		}
	}
	if merged.getSetting("directory") == "" && c.defaultDirectory != "" {
		merged.flags["directory"] = c.defaultDirectory
	}
	merged.command = append([]string{options.Executable, "stdio"}, formatFlags(merged.flags)...)
	return merged
}

// writeEntry replaces the transport, and keeps other keys such as env and timeouts.
func (c Client) writeEntry(file *configFile, command []string) {
	pointer := c.getEntryPointer()
	// A client that finds one of these keys connects by URL, or rejects the entry.
	for _, key := range []string{
		"url", "httpUrl", "serverUrl", "tcp", "transport", "headers", "headersHelper", "auth", "authProviderType", "oauth",
		"http_headers", "env_http_headers", "http_headers_helper", "bearer_token", "bearer_token_env_var", "oauth_resource", "scopes",
	} {
		file.removeValue(pointer + "/" + key)
	}
	if c.entryType != "" || file.hasValue(pointer+"/type") {
		file.setValue(pointer+"/type", cmp.Or(c.entryType, "stdio"))
	}
	if c.hasCommandArray {
		file.setValue(pointer+"/command", command)
		return
	}
	file.setValue(pointer+"/command", command[0])
	file.setValue(pointer+"/args", command[1:])
}
