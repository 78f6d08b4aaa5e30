// Package cli is the command line: cobra commands that call the service, and their terminal output.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"todo-context/internal/config"
	"todo-context/internal/project"
	"todo-context/internal/service"
)

// Program is what the commands need from the rest of the program.
type Program struct {
	Version     string
	NewService  func(*config.Config) *service.Service
	ServeStdio  func(*config.Config) error
	ServeHTTP   func(*config.Config) error
	CheckHealth func(*config.Config) error
}

// invocation is one run of the program.
type invocation struct {
	Program
	ctx          context.Context
	stdout       *terminal
	settings     config.Settings
	settingFlags *pflag.FlagSet
	isJSON       bool
	// flagErr is a flag's value that the service would reject, which is not a usage error.
	flagErr error

	// These are set before a command on the store runs.
	config  *config.Config
	service *service.Service
	actor   project.Actor
}

// usageError exits with 2, as cobra's own errors do.
type usageError struct{ error }

func newUsageError(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// commandError exits with 1.
type commandError struct{ error }

func (e commandError) Unwrap() error { return e.error }

// Run runs the command that args name, and returns the exit code.
func (p Program) Run(args []string) int {
	cobra.EnableCommandSorting, cobra.MousetrapHelpText = false, "" // a double click on Windows starts the server
	in := &invocation{Program: p, ctx: context.Background(), stdout: newTerminal(os.Stdout)}
	root := in.newRootCommand()
	root.SetArgs(args)
	command, _, _ := root.Find(args) // ExecuteC reports an unknown command
	err := checkSingleDashFlags(command, args)
	if err == nil {
		command, err = root.ExecuteC()
	}
	flushErr := in.stdout.Flush()
	if err == nil && flushErr != nil {
		err = commandError{flushErr}
	}
	if err == nil {
		return 0
	}
	return in.reportError(command, err)
}

func (in *invocation) newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "todo-context",
		Long: "todo-context keeps each project's todos and context notes, for AI assistants and for you.\n\n" +
			"With no command it runs serve. Without -p, a command uses the project of this repository or directory.\n" +
			"Each setting is also a variable: --read-only is TODO_CONTEXT_READ_ONLY. TODO_CONTEXT_TOKEN, the token for HTTP, has no flag.",
		Example:       formatExamples("setup claude-desktop --write", `add "Add password reset" --priority high`, "search why postgres"),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	in.settingFlags = in.settings.NewFlagSet()
	root.PersistentFlags().AddFlagSet(in.settingFlags)
	root.PersistentFlags().BoolP("help", "h", false, "Show this help")
	root.SetFlagErrorFunc(explainFlagError)
	root.SetHelpFunc(in.printHelp)
	_ = root.RegisterFlagCompletionFunc("project", in.completeProjectName) // the flag exists

	serverCommands := in.newServerCommands()
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Servers", append(serverCommands, in.newSetupCommand())},
		{"Todos", in.newTodoCommands()},
		{"Notes and search", in.newNoteCommands()},
		{"Workflow", in.newWorkflowCommands()},
		{"Projects and data", slices.Concat(in.newProjectCommands(), in.newHistoryCommands(), in.newTransferCommands())},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	showsVersion := root.Flags().Bool("version", false, "Print the version")
	acceptLeadingFlags(root)
	root.RunE = func(command *cobra.Command, args []string) (err error) {
		command.Flags().Visit(func(flag *pflag.Flag) {
			if flag.Hidden {
				err = newUsageError("unknown flag: --%s", flag.Name)
			}
		})
		switch {
		case err != nil:
			return err
		case *showsVersion:
			return in.printVersion(args)
		}
		return serverCommands[0].RunE(command, args)
	}
	return root
}

// printHelp omits the optional value that pflag shows after each boolean flag.
func (in *invocation) printHelp(command *cobra.Command, _ []string) {
	const optionalValue = "[=true|false]"
	usage := strings.ReplaceAll(command.UsageString(), optionalValue, strings.Repeat(" ", len(optionalValue)))
	in.stdout.printFormat("%s\n\n%s", strings.TrimSpace(cmp.Or(command.Long, command.Short)), usage)
}

// commandSpec declares a command.
type commandSpec struct {
	// use is the name and the positional arguments. A label in brackets is optional, and one with "..." repeats.
	use      string
	short    string
	examples []string
	// arguments name the request's argument for each positional one, for error messages.
	arguments []string
	complete  cobra.CompletionFunc
}

// newCommand returns a command whose errors exit with 1, unless they are usage errors.
func newCommand(spec commandSpec, run func(args []string) error) *cobra.Command {
	command := &cobra.Command{
		Use: spec.use, Short: spec.short, Example: formatExamples(spec.examples...), Args: checkPositionalArguments,
		Annotations: map[string]string{}, ValidArgsFunction: spec.complete,
		RunE: func(_ *cobra.Command, args []string) error {
			err := run(args)
			_, isUsageError := errors.AsType[usageError](err)
			if err == nil || isUsageError {
				return err
			}
			return commandError{err}
		},
	}
	if spec.complete == nil {
		command.ValidArgsFunction = cobra.NoFileCompletions
	}
	for i, argument := range spec.arguments {
		command.Annotations[argument] = strings.Trim(strings.Fields(spec.use)[i+1], "[.]")
	}
	command.Flags().SortFlags = false
	command.Flags().SetNormalizeFunc(normalizeFlagName)
	return command
}

// newStoreCommand returns a command that needs the service, and has --json.
func (in *invocation) newStoreCommand(spec commandSpec, run func(args []string) error) *cobra.Command {
	command := newCommand(spec, func(args []string) error {
		err := in.openService()
		if err != nil {
			return err
		}
		return run(args)
	})
	in.addJSONFlag(command)
	return command
}

func (in *invocation) addJSONFlag(command *cobra.Command) {
	command.Flags().BoolVar(&in.isJSON, "json", false, "Print JSON, for a program")
}

// loadConfig validates the settings. Its error is a usage error.
func (in *invocation) loadConfig(role config.Role) (*config.Config, error) {
	err := config.ApplyVariables(in.settingFlags)
	if err != nil {
		return nil, usageError{err}
	}
	loaded, err := config.Load(in.settings, role)
	if err != nil {
		return nil, usageError{err}
	}
	return loaded, nil
}

func (in *invocation) openService() error {
	var err error
	in.config, err = in.loadConfig(config.RoleCommand)
	if err == nil {
		in.service, in.actor = in.NewService(in.config), project.Actor{Name: in.config.Agent, IsPerson: true}
	}
	return cmp.Or(err, in.flagErr)
}

func formatExamples(examples ...string) string {
	return "  todo-context " + strings.Join(examples, "\n  todo-context ")
}

func checkPositionalArguments(command *cobra.Command, args []string) error {
	for _, label := range strings.Fields(command.Use)[1:] {
		switch {
		case len(args) == 0 && strings.HasPrefix(label, "["):
		case len(args) == 0 || strings.TrimSpace(args[0]) == "": // an unset shell variable must not select a default
			return fmt.Errorf("%s needs %s", command.Name(), strings.Trim(label, "[.]"))
		case strings.Contains(label, "..."):
			args = nil
		default:
			args = args[1:]
		}
	}
	if len(args) > 0 {
		return fmt.Errorf("%s has no use for %q", command.Name(), args[0])
	}
	return nil
}
