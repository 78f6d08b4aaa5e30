package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"todo-context/internal/clientsetup"
	"todo-context/internal/config"
)

func (in *invocation) newSetupCommand() *cobra.Command {
	var shouldWrite, shouldRemove bool
	clientNames := clientsetup.ListClientNames()
	spec := commandSpec{
		use: "setup [CLIENT]", short: "Connect a client, or show which are connected",
		examples: []string{"setup", "setup claude-desktop --write", "setup claude-code --write --workflow", "setup cursor --remove"},
		complete: completeByPosition(completeChoices(clientNames...)),
	}
	command := newCommand(spec, func(args []string) error {
		switch {
		case shouldWrite && shouldRemove:
			return newUsageError("--write and --remove cannot be combined")
		case len(args) == 0 && (shouldWrite || shouldRemove):
			return newUsageError("setup needs CLIENT, one of: %s", strings.Join(clientNames, ", "))
		case len(args) == 0:
			return in.printAllClients()
		}
		client, err := clientsetup.GetClient(args[0])
		if err != nil {
			return usageError{err}
		}
		if shouldRemove {
			return in.removeClient(client)
		}
		options, err := in.getSetupOptions()
		if err != nil {
			return err
		}
		if shouldWrite {
			return in.installClient(client, options)
		}
		err = in.printSnippets(client, options)
		if err == nil {
			in.stdout.printFormat("Nothing was changed. Add --write to make these edits.\n")
		}
		return err
	})
	command.Long = spec.short + ".\n\nCLIENT is one of: " + strings.Join(clientNames, ", ") + ".\n" +
		"Settings are passed on to the server. An existing entry keeps those that you omit; --workflow=false or --project= clears one."
	command.Flags().BoolVar(&shouldWrite, "write", false, "Write the server entry, the start-up hook and, with --workflow, the skill")
	command.Flags().BoolVar(&shouldRemove, "remove", false, "Remove what --write added")
	return command
}

// getSetupOptions returns the settings that were given, with absolute paths.
func (in *invocation) getSetupOptions() (options clientsetup.Options, err error) {
	loaded, err := in.loadConfig(config.RoleUtility)
	if err != nil {
		return options, err
	}
	directory := loaded.Directory
	if loaded.Project != "" || directory != "" { // only a server's role validates these two
		server, err := in.loadConfig(config.RoleStdio)
		if err != nil {
			return options, err
		}
		directory = cmp.Or(server.Workspace.Directory, directory) // a client's ${variable} stays unexpanded
	}
	executable, err := os.Executable()
	if config.IsTemporaryExecutable(executable) {
		return options, errors.New("`go run` leaves no permanent binary; install first with `go install .`, then run `todo-context setup`")
	}
	settings := clientsetup.Settings{}
	in.settingFlags.VisitAll(func(flag *pflag.Flag) {
		name, value := flag.Name, flag.Value.String()
		switch {
		case !flag.Changed || name == "host" || name == "port":
			return
		case name == "data":
			value = loaded.DataPath
		case name == "directory" && value != "":
			value = directory
		case name == "instructions" && value != "":
			value, _ = filepath.Abs(value) // it has just been read
		}
		settings[name] = value
	})
	return clientsetup.Options{Executable: executable, DefaultData: loaded.DataPath, Settings: settings}, err
}

func (in *invocation) installClient(client clientsetup.Client, options clientsetup.Options) error {
	result, err := client.Install(options)
	in.printFileChanges(result.Changes)
	if err != nil {
		_ = in.printSnippets(client, options) // for a manual edit; err is the more useful error
		return err
	}
	if len(result.Changes) == 0 {
		in.stdout.printFormat("The files of %s are up to date.\n", client.Name)
	}
	in.stdout.printFormat("\nServer: %s\n", clientsetup.FormatCommandLine(result.Command))
	if result.Data != "" {
		in.stdout.printFormat("Store:  %s\n", result.Data)
	}
	in.stdout.printStyled(bold, "\n"+client.NextSteps+"\n")
	in.printWarnings(result.Warnings...)
	return nil
}

func (in *invocation) removeClient(client clientsetup.Client) error {
	executable, _ := os.Executable() // needed only to recognize the hook of a renamed binary
	changes, err := client.Remove(executable)
	in.printFileChanges(changes)
	switch {
	case err != nil:
	case len(changes) == 0:
		in.stdout.printFormat("Nothing to remove from %s.\n", client.Name)
	default:
		in.stdout.printFormat("\nRestart %s. The store is unchanged.\n", client.Name)
	}
	return err
}

func (in *invocation) printFileChanges(changes []clientsetup.Change) {
	for _, change := range changes {
		in.stdout.printFormat("%s %s\n", change.Action, change.Path)
		if change.BackupPath != "" {
			in.stdout.printStyled(faint, "  Backup: "+change.BackupPath+"\n")
		}
	}
}

func (in *invocation) printSnippets(client clientsetup.Client, options clientsetup.Options) error {
	snippets, err := client.Preview(options)
	for _, snippet := range snippets {
		in.stdout.printFormat("Add this to %s:\n\n%s\n", snippet.Path, snippet.Text)
	}
	return err
}

// printAllClients prints the status table last, where it stays on the screen.
func (in *invocation) printAllClients() error {
	options, err := in.getSetupOptions()
	if err != nil {
		return err
	}
	var rows [][]cell
	var warnings []string
	for _, client := range clientsetup.ListClients() {
		in.stdout.printStyled(bold, "== "+client.Name+"\n\n")
		err = in.printSnippets(client, options)
		if err != nil {
			return err
		}
		status, err := client.GetStatus(options.Executable)
		if err != nil {
			status.Problem = err.Error()
		}
		if status.Problem != "" {
			warnings = append(warnings, client.Name+": "+status.Problem)
		}
		rows = append(rows, []cell{{text: client.Name}, formatClientStatus(status), {status.Path, faint}})
	}
	in.stdout.printStyled(bold, "== Status\n\n")
	in.stdout.printTable(rows...)
	in.stdout.printFormat("\nTo connect a client, run: todo-context setup CLIENT --write\n")
	in.printWarnings(warnings...)
	return nil
}

func formatClientStatus(status clientsetup.Status) cell {
	result := cell{text: "connected"}
	switch {
	case status.Problem != "":
		return cell{"error", yellow}
	case status.Path == "":
		result = cell{"not connected", faint}
	}
	if status.HasHook {
		result.text += ", hook"
	}
	if status.HasSkill {
		result.text += ", skill"
	}
	return result
}
