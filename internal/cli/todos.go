package cli

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"todo-context/internal/atomicfile"
	"todo-context/internal/project"
	"todo-context/internal/reply"
	"todo-context/internal/service"
)

func (in *invocation) newTodoCommands() []*cobra.Command {
	return []*cobra.Command{
		in.newAddCommand(), in.newListCommand(), in.newShowCommand(), in.newEditCommand(), in.newStartCommand(),
		in.newCompleteCommand(project.StatusDone, "Done in", commandSpec{
			use: "done ID...", short: "Complete todos, or sign them off", examples: []string{`done a3f09c1e --note "Shipped in 1.2"`}}),
		in.newCompleteCommand(project.StatusCancelled, "Cancelled in", commandSpec{
			use: "cancel ID...", short: "Close todos that will not be done", examples: []string{`cancel a3f09c1e --note "No longer needed"`}}),
		in.newRemoveCommand(),
	}
}

// newTodoSpec declares a command whose first argument is a todo's id.
func (in *invocation) newTodoSpec(use, short string, examples ...string) commandSpec {
	return commandSpec{use: use, short: short, examples: examples, arguments: []string{"todo_id"}, complete: completeByPosition(in.completeTodoID)}
}

// addTodoFlags adds the flags that add and edit share.
func (in *invocation) addTodoFlags(command *cobra.Command, fields *project.TodoFields) {
	addStringFlag(command, &fields.Description, "description", "The details, as Markdown `TEXT`")
	addChoiceFlag(command, &fields.Priority, "priority", project.Medium.ListChoices()...)
	addChoiceFlag(command, &fields.Status, "status", string(project.StatusOpen), string(project.StatusInProgress))
	addListFlag(command, &fields.Tags, "tag", "`TAGS` such as topic:auth; repeat it, or use commas")
	addStringFlag(command, &fields.Due, "due", "A `DATE` such as 2027-03-01, tomorrow or 7d")
	addStringFlag(command, &fields.ParentID, "parent", "The `ID` of the todo that it is part of")
	addListFlag(command, &fields.BlockedBy, "blocked-by", "The `IDS` of todos to finish first")
	addListFlag(command, &fields.Related, "related", "The `IDS` of related todos")
	addFlag(command, "subtask", "Add a subtask with this `TITLE`; repeat it for more", func(title string) {
		fields.Subtasks = append(fields.Subtasks, project.Subtask{Title: title})
	})
	in.completeTodoFlags(command, "parent", "blocked-by", "related")
}

func (in *invocation) newAddCommand() *cobra.Command {
	var request service.CreateTodoRequest
	command := in.newStoreCommand(commandSpec{
		use: "add TITLE...", short: "Add a todo", arguments: []string{"title"},
		examples: []string{`add "Add password reset" --priority high --due 2027-03-01`, `add Ship --subtask "Write notes" --subtask "Tag it" -p my-app`},
	}, func(args []string) error {
		request.Title = strings.Join(args, " ")
		return in.newWritePrinter("Added to")(in.service.CreateTodo(in.ctx, in.actor, request))
	})
	in.addTodoFlags(command, &request.TodoFields)
	addDryRunFlag(command, &request.DryRun)
	return command
}

func (in *invocation) newEditCommand() *cobra.Command {
	var request service.UpdateTodoRequest
	var attachmentPath string
	var command *cobra.Command
	spec := in.newTodoSpec("edit ID", "Change a todo", `edit a3f09c1e --title "Add passkeys" --clear due`, "edit a3f09c1e --attach crash.log")
	command = in.newStoreCommand(spec, func(args []string) error {
		err := checkEditFlags(command)
		if err == nil && attachmentPath != "" {
			request.Attachment, err = readAttachment(attachmentPath)
		}
		if err != nil {
			return err
		}
		request.TodoID = project.ID(args[0])
		for i, name := range request.Clear { // a field may be spelled as its flag is
			request.Clear[i] = strings.ReplaceAll(name, "-", "_")
			for _, argument := range []string{"tags", "parent_id", "attachments"} {
				if getFlagName(argument) == name {
					request.Clear[i] = argument
				}
			}
		}
		return in.newWritePrinter("Changed in")(in.service.UpdateTodo(in.ctx, in.actor, request))
	})
	addStringFlag(command, &request.Title, "title", "A new `TITLE`")
	in.addTodoFlags(command, &request.TodoFields)
	addListFlag(command, &request.Clear, "clear", "Empty these `FIELDS`, such as due,tags")
	command.Flags().BoolVar(&request.Reopen, "reopen", false, "Open a done todo again")
	addStringFlag(command, &request.BeforeID, "before", "Order it before the todo with this `ID`")
	addChoiceFlag(command, &request.Verdict, "verdict", "pass", "fail")
	addStringFlag(command, &attachmentPath, "attach", "A `FILE` to keep in the todo")
	addDryRunFlag(command, &request.DryRun)
	in.completeTodoFlags(command, "before")
	return command
}

func checkEditFlags(command *cobra.Command) error {
	err := newUsageError("edit needs a flag that says what to change")
	var emptyErr error
	command.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		switch {
		case !flag.Changed || flag.Name == "json":
		case flag.Value.String() == "": // the service would treat it as not given
			emptyErr = newUsageError("--%s has no value; --clear empties a field", flag.Name)
		default:
			err = nil
		}
	})
	if emptyErr != nil {
		return emptyErr
	}
	return err
}

func readAttachment(path string) (*project.Attachment, error) {
	content, err := atomicfile.ReadBytes(path, project.MaxTextBytes)
	if err == nil && len(content) == 0 {
		err = fmt.Errorf("%s is empty", atomicfile.DescribeInput(path))
	}
	return &project.Attachment{Name: filepath.Base(atomicfile.DescribeInput(path)), Base64: base64.StdEncoding.EncodeToString(content)}, err
}

func (in *invocation) newStartCommand() *cobra.Command {
	var request service.UpdateTodoRequest
	command := in.newStoreCommand(in.newTodoSpec("start ID", "Mark a todo as in progress", "start a3f09c1e"), func(args []string) error {
		request.TodoID, request.Status = project.ID(args[0]), project.StatusInProgress
		return in.newWritePrinter("Started in")(in.service.UpdateTodo(in.ctx, in.actor, request))
	})
	addDryRunFlag(command, &request.DryRun)
	return command
}

func (in *invocation) newCompleteCommand(status project.Status, heading string, spec commandSpec) *cobra.Command {
	request := service.CompleteTodosRequest{Status: status}
	spec.arguments, spec.complete = []string{"todo_id"}, in.completeTodoID
	command := in.newStoreCommand(spec, func(args []string) error {
		request.TodoIDs = toIDs(args)
		return in.newWritePrinter(heading)(in.service.CompleteTodos(in.ctx, in.actor, request))
	})
	addStringFlag(command, &request.Note, "note", "The outcome, as `TEXT` for the log")
	addDryRunFlag(command, &request.DryRun)
	return command
}

func (in *invocation) newRemoveCommand() *cobra.Command {
	var request service.DeleteTodoRequest
	command := in.newStoreCommand(in.newTodoSpec("rm ID", "Delete a todo", "rm a3f09c1e"), func(args []string) error {
		request.TodoID = project.ID(args[0])
		return in.newWritePrinter("Deleted from")(in.service.DeleteTodo(in.ctx, in.actor, request))
	})
	addDryRunFlag(command, &request.DryRun)
	return command
}

func (in *invocation) newListCommand() *cobra.Command {
	var request service.ListTodosRequest
	spec := commandSpec{use: "list", short: "List todos", examples: []string{"list --status open", "list --tag topic:auth -p '*'"}}
	command := in.newStoreCommand(spec, func([]string) error {
		matches, err := in.service.ListTodos(request)
		if err != nil {
			return err
		}
		if !in.settingFlags.Changed("max-reply-bytes") { // a script expects every todo
			in.config.MaxReplyBytes = 0
		}
		in.printResult(reply.NewTodoList(matches), matches.Warnings, func() { in.printTodoList(matches) })
		return nil
	})
	addChoiceFlag(command, &request.Status, "status", "open", "ready", "in_progress", "done", "cancelled", "all", "backlog", "queue", "design", "build", "review", "human")
	addStringFlag(command, &request.Query, "query", "`WORDS` to rank by")
	addListFlag(command, &request.Tags, "tag", "Only those with all these `TAGS`; a|b is either")
	addChoiceFlag(command, &request.Priority, "priority", project.Medium.ListChoices()...)
	addStringFlag(command, &request.DueBefore, "due-before", "Only those due before this `DATE`")
	in.addIntegerFlag(command, "limit", "Show at most `N` todos", func(limit int) { request.Limit = limit })
	in.addIntegerFlag(command, "offset", "Skip `N` todos", func(offset int) { request.Offset = offset })
	return command
}

func (in *invocation) printTodoList(matches service.Matches) {
	nextOffset := matches.Offset + len(matches.Todos.Items)
	if len(matches.Todos.Items) == 0 {
		in.stdout.printFormat("No todos to show in %s.\n", matches.ProjectName)
	}
	in.stdout.printTodos(newTodoViews(matches))
	if nextOffset < matches.Todos.Total {
		in.stdout.printStyled(faint, fmt.Sprintf("%d more: --offset %d\n", matches.Todos.Total-nextOffset, nextOffset))
	}
}

func (in *invocation) newShowCommand() *cobra.Command {
	return in.newStoreCommand(in.newTodoSpec("show ID", "Show a todo with its subtasks and notes, or a note", "show a3f09c1e"), func(args []string) error {
		request := service.TodoRequest{TodoID: project.ID(args[0])}
		matches, err := in.service.GetTodo(request)
		if err == nil {
			in.printResult(reply.NewTodoList(matches), matches.Warnings, func() { in.printTodoDetails(matches) })
			return nil
		}
		matches, noteErr := in.service.GetNote(request)
		switch {
		case project.AsError(err).Code != project.TodoNotFound || noteErr != nil && project.AsError(noteErr).Code == project.NoteNotFound:
			return err
		case noteErr != nil:
			return noteErr
		}
		item := matches.Notes.Items[0]
		in.printResult(reply.NewSearch(matches), matches.Warnings, func() { in.stdout.printNote(reply.NewNoteView(item.Project, item.Record)) })
		return nil
	})
}

func (in *invocation) printTodoDetails(matches service.Matches) {
	out, todos := in.stdout, newTodoViews(matches)
	out.printTodos(todos[:1])
	if todos[0].Description != "" {
		out.printFormat("\n")
		out.printIndented(todos[0].Description)
	}
	if len(todos) > 1 {
		out.printStyled(bold, "\nSubtasks\n")
		out.printTodos(todos[1:])
	}
	out.printThread(matches.Todos.Items[0].Project, matches.Thread)
}
