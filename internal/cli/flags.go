package cli

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"todo-context/internal/project"
	"todo-context/internal/toolargs"
)

// flagNames has the arguments whose flags have a shorter name. The argument's own name works as a flag too.
var flagNames = map[string]string{
	"attachments": "attach", "attachment": "attach", "before_id": "before", "filter_status": "status", "parent_id": "parent",
	"recent_notes_count": "count", "subtasks": "subtask", "tags": "tag", "todo_id": "todo",
}

func getFlagName(argument string) string {
	return cmp.Or(flagNames[argument], strings.ReplaceAll(argument, "_", "-"))
}

func normalizeFlagName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	return pflag.NormalizedName(cmp.Or(flagNames[strings.ReplaceAll(name, "-", "_")], name))
}

// acceptLeadingFlags lets a subcommand's boolean flag precede the subcommand. cobra
// would take the subcommand's name for that flag's value, unless the parent knows the flag.
func acceptLeadingFlags(parent *cobra.Command) {
	for _, child := range parent.Commands() {
		acceptLeadingFlags(child)
		child.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.NoOptDefVal != "" && parent.Flags().Lookup(flag.Name) == nil {
				parent.Flags().Bool(flag.Name, false, "")
				parent.Flags().Lookup(flag.Name).Hidden = true
			}
		})
	}
}

// checkSingleDashFlags rejects -priority, which pflag would read as "-p riority". A flag's value may look like that.
func checkSingleDashFlags(command *cobra.Command, args []string) error {
	lookUpFlag := func(name string) *pflag.Flag {
		return cmp.Or(command.Flags().Lookup(name), command.Root().PersistentFlags().Lookup(name))
	}
	for i := 0; i < len(args) && args[i] != "--" && !strings.HasPrefix(args[0], cobra.ShellCompRequestCmd); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		flag := lookUpFlag(strings.TrimLeft(name, "-"))
		switch {
		case name == "-p" && !hasValue:
			i++
		case flag == nil || !strings.HasPrefix(name, "-"):
		case !strings.HasPrefix(name, "--"):
			return fmt.Errorf("%s needs two dashes: -%[1]s", name)
		case flag.NoOptDefVal == "" && !hasValue:
			i++
		}
	}
	return nil
}

func explainFlagError(_ *cobra.Command, err error) error {
	if strings.HasPrefix(err.Error(), "unknown shorthand") {
		return fmt.Errorf("%w; put -- before text that starts with a dash", err)
	}
	return err
}

// addFlag adds a flag that passes each of its values to set.
func addFlag(command *cobra.Command, name, usage string, set func(value string)) {
	command.Flags().Var(&functionValue{set: set}, name, usage)
}

type functionValue struct {
	set   func(string)
	value string
}

func (v *functionValue) Set(value string) error {
	v.value = value
	v.set(value)
	return nil
}

func (v *functionValue) String() string { return v.value }
func (v *functionValue) Type() string   { return "string" }

func addStringFlag[S ~string](command *cobra.Command, target *S, name, usage string) {
	addFlag(command, name, usage, func(value string) { *target = S(value) })
}

// addChoiceFlag lists and completes the choices. The service validates the value.
func addChoiceFlag[S ~string](command *cobra.Command, target *S, name string, choices ...string) {
	addStringFlag(command, target, name, "The `"+strings.ToUpper(name)+"`: "+strings.Join(choices, ", "))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// addListFlag adds a flag that may be repeated, and takes commas or a JSON array.
func addListFlag[S ~string](command *cobra.Command, target *[]S, name, usage string) {
	addFlag(command, name, usage, func(value string) {
		var items []string
		if json.Unmarshal([]byte(value), &items) != nil || items == nil {
			items = strings.Split(value, ",")
		}
		for _, item := range items {
			if strings.TrimSpace(item) != "" {
				*target = append(*target, S(strings.TrimSpace(item)))
			}
		}
	})
}

func (in *invocation) addIntegerFlag(command *cobra.Command, name, usage string, set func(int)) {
	addFlag(command, name, usage, func(value string) {
		number, err := toolargs.ParseInteger(name, cmp.Or(value, "0"))
		in.flagErr = cmp.Or(in.flagErr, err)
		set(number)
	})
}

func addDryRunFlag(command *cobra.Command, target *bool) {
	command.Flags().BoolVar(target, "dry-run", false, "Show what would happen, and write nothing")
}

func toIDs(args []string) []project.ID {
	ids := make([]project.ID, len(args))
	for i, arg := range args {
		ids[i] = project.ID(arg)
	}
	return ids
}
