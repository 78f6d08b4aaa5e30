package cli

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"todo-context/internal/config"
	"todo-context/internal/project"
	"todo-context/internal/reply"
	"todo-context/internal/toolargs"
)

// commandHints word each action for a person at a terminal. An action that only an agent can take has none.
var commandHints = [project.ActionCount]string{
	project.ActionCorrect:           "Give {argument} as {values}.",
	project.ActionShorten:           "Give less in {argument}.",
	project.ActionChooseField:       "Give {argument} as any of {values}.",
	project.ActionChooseID:          "Give a whole id: {values}.",
	project.ActionFindProject:       "`projects` shows the names. If it is new, `add` or `note` starts it.",
	project.ActionUseSimilarProject: "Did you mean {values}? `projects` shows the names.",
	project.ActionCreateProject:     "There are no projects yet: `add` or `note` starts one.",
	project.ActionNameOneProject:    "Name one project with -p; `projects` shows them.",
	project.ActionUseProject:        "That id belongs to the project {values}. Repeat the command with -p and that name.",
	project.ActionFindTodo:          "Run `list` for the ids, or `search` to find one by its words.",
	project.ActionFindNote:          "Run `search` to find the note and its id.",
	project.ActionSupersede:         "Run `note` with --supersedes={values} to replace the current one.",
	project.ActionCompleteTodo:      "To finish the todo run `done`, which takes a note too. Otherwise leave out --status or --todo.",
	project.ActionChooseOperation:   "Run `done`, `cancel` or `start`, or `edit` with --reopen.",
	project.ActionRemoveCycle:       "Repeat the command without the --blocked-by or --parent that closes the loop. A parent already waits for its subtasks, and they for its blockers.",
	project.ActionUseAgentName:      "If you are {values}, repeat the command with that name as --agent. Otherwise run `claim` without ID.",
	project.ActionClaimFirst:        "Run `claim` first.",
	project.ActionClaimOther:        "Run `claim` without ID for the first ready todo.",
	project.ActionReopen:            "Run `edit` with --reopen to open it again.",
	project.ActionWaitForPerson:     "`move` moves it on.",
	project.ActionWaitForAnswer:     "`answer` returns it to its assignee.",
	project.ActionMoveTodo:          "`move` puts it in another stage.",
	project.ActionConfirm:           "Run it again with --yes to go ahead.",
	project.ActionDisableReadOnly:   "Repeat the command without --read-only and TODO_CONTEXT_READ_ONLY.",
	project.ActionListChanges:       "`history` lists the changes.",
	project.ActionUndoChange:        "To go ahead, run: todo-context undo {values}",
	project.ActionRetry:             "Nothing was changed. Repeat the command in a moment.",
	project.ActionRepairStore:       "The file is untouched. Correct it, then repeat the command.",
	project.ActionRestoreBackup:     "The file is untouched. Correct it, then repeat the command. The state before the last write is in {values}.",
	project.ActionRestoreStore:      "`history` shows the change to undo, and {values} has the state before the last write.",
	project.ActionMergeStore:        "The file is untouched. Run `todo-context merge`, which keeps both sides.",
	project.ActionCheckStore:        "Nothing was changed. Check the path, its permissions and the free space, then repeat the command.",
	project.ActionCheckResult:       "See whether the change is there before you repeat the command.",
	project.ActionRepairCopy:        "Correct or delete that file, then repeat the command.",
}

// reportError prints err, and returns the exit code.
func (in *invocation) reportError(command *cobra.Command, err error) int {
	stderr := newTerminal(os.Stderr)
	defer stderr.Flush()
	_, isCommandError := errors.AsType[commandError](err)
	known, isKnown := errors.AsType[*project.Error](err)
	switch {
	case !isCommandError:
		stderr.printFormat("todo-context: %s\nSee: %s --help\n", strings.TrimSpace(err.Error()), command.CommandPath())
		return 2
	case !isKnown:
		stderr.printFormat("todo-context: %s\n", err)
	case in.isJSON:
		stderr.printJSON(reply.EncodeError(known, cmp.Or(in.config, &config.Config{}).MaxReplyBytes))
	default:
		name := getArgumentName(command, known.Argument)
		for i := 0; known.Action == project.ActionChooseField && i < len(known.Values); i++ {
			known.Values[i] = getFlagName(known.Values[i])
		}
		stderr.printFormat("%s\n", strings.TrimSpace("todo-context: "+known.FormatMessage(name)+" ("+string(known.Code)+")\n"+known.FormatHint(commandHints[known.Action], name)))
	}
	return 1
}

// getArgumentName returns the positional argument or the flag that supplies a request's argument.
func getArgumentName(command *cobra.Command, argument string) string {
	argument = argument[:strings.IndexAny(argument+".", ".[")]
	switch {
	case command.Annotations[argument] != "":
		return command.Annotations[argument]
	case argument == toolargs.ProjectArgument:
		return "-p NAME"
	case command.Flags().Lookup(getFlagName(argument)) != nil:
		return "--" + getFlagName(argument)
	}
	return argument
}
