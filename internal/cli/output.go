package cli

import (
	"encoding/json/v2"
	"errors"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"todo-context/internal/project"
	"todo-context/internal/reply"
	"todo-context/internal/service"
)

// printResult prints the tool's reply with --json, and otherwise calls printText and then prints the warnings.
func (in *invocation) printResult(toolReply reply.Reply, warnings []string, printText func()) {
	if in.isJSON {
		in.stdout.printJSON(reply.Encode(toolReply, in.config.MaxReplyBytes))
		return
	}
	printText()
	in.printWarnings(warnings...)
}

func (in *invocation) printWarnings(warnings ...string) {
	_ = in.stdout.Flush() // so that the warnings follow the output; the last Flush reports a failure
	stderr := newTerminal(os.Stderr)
	for _, warning := range warnings {
		stderr.printStyled(yellow, "Warning: "+warning+"\n")
	}
	_ = stderr.Flush()
}

func (in *invocation) printValueAsJSON(value any) error {
	encoded, err := json.Marshal(value)
	if err == nil {
		in.stdout.printJSON(encoded)
	}
	return err
}

func (in *invocation) printDryRunNotice(outcome service.Outcome) {
	if outcome.DryRun {
		in.stdout.printStyled(yellow, "Dry run: nothing was written.\n")
	}
}

// newWritePrinter returns a function that prints the result of a write under a heading such as "Added to".
func (in *invocation) newWritePrinter(heading string) func(service.WriteResult, error) error {
	return func(result service.WriteResult, err error) error {
		if err == nil {
			in.printResult(reply.NewWrite(result), result.Warnings, func() { in.printWrite(heading, result) })
		}
		return err
	}
}

func (in *invocation) printWrite(heading string, result service.WriteResult) {
	out, name := in.stdout, result.Project.Name
	in.printDryRunNotice(result.Outcome)
	if result.CreatedProject {
		out.printFormat("Started the project %s.\n", name)
	}
	var todos []*reply.TodoView
	for _, todo := range result.Todos {
		todos = append(todos, reply.NewTodoView(result.Project, todo, result.Now))
	}
	if result.Deleted != nil {
		todos = append(todos, reply.NewTodoView(result.Previous, result.Deleted, result.Now))
	}
	switch {
	case result.Note != nil:
		out.printFormat("Added note %s to %s (%s).\n", result.Note.ID, name, result.Project.Status)
	case todos == nil:
		out.printFormat("Nothing is ready in %s.\n", name)
	default:
		out.printFormat("%s %s:\n", heading, name)
		out.printTodos(todos)
	}
	for _, subtask := range result.Subtasks {
		out.printFormat("  %s  %s\n", subtask.ID, project.CollapseWhitespace(subtask.Title))
	}
	for _, todo := range result.Unblocked {
		out.printFormat("Unblocked %s.\n", todo.ID)
	}
	out.printThread(result.Project, result.Thread)
	if result.UndoCommand != "" {
		out.printStyled(faint, "To undo: "+result.UndoCommand+"\n")
	}
}

// printReport prints the result of an operation on whole projects.
func (in *invocation) printReport(report service.Report, err error) error {
	switch {
	case err != nil:
		return err
	case in.isJSON:
		return in.printValueAsJSON(struct {
			Message  string     `json:"message"`
			Backup   string     `json:"backup,omitzero"`
			ChangeID project.ID `json:"change_id,omitzero"`
			DryRun   bool       `json:"dry_run,omitzero"`
			Warnings []string   `json:"warnings,omitempty"`
		}{report.Message, report.CopyPath, report.ChangeID, report.DryRun, report.Warnings})
	}
	in.printDryRunNotice(report.Outcome)
	in.stdout.printFormat("%s\n", report.Message)
	if report.CopyPath != "" {
		in.stdout.printFormat("The state before this is kept as %s\n", report.CopyPath)
	}
	in.printWarnings(report.Warnings...)
	return nil
}

// runWithConfirmation asks on a terminal if run needs confirmation, sets isConfirmed, and repeats it.
func (in *invocation) runWithConfirmation(isConfirmed *bool, run func() (service.Report, error)) error {
	report, err := run()
	known, isKnown := errors.AsType[*project.Error](err)
	if isKnown && known.Action == project.ActionConfirm && term.IsTerminal(int(os.Stdin.Fd())) {
		if !askForConfirmation(known.Message) {
			return errors.New("nothing was changed")
		}
		*isConfirmed = true
		report, err = run()
	}
	return in.printReport(report, err)
}

func newTodoViews(matches service.Matches) []*reply.TodoView {
	views := make([]*reply.TodoView, len(matches.Todos.Items))
	for i, item := range matches.Todos.Items {
		views[i] = reply.NewTodoView(item.Project, item.Record, matches.Now)
		if matches.ProjectName == project.AllProjects {
			views[i].Project = item.Project.Name
		}
	}
	return views
}

func (t *terminal) printTodos(todos []*reply.TodoView) {
	rows := make([][]cell, len(todos))
	for i, todo := range todos {
		priority, title, facts := cell{text: string(todo.Priority)}, cell{text: todo.Title}, cell{strings.Join(todo.ListFacts(), ", "), faint}
		checkbox := "[ ]"
		if todo.IsDone() {
			checkbox, priority.style, title.style = "[x]", faint, faint
		} else if todo.Priority == project.High {
			priority.style = yellow
		}
		if todo.Overdue {
			facts.style = red
		}
		rows[i] = []cell{{string(todo.ID), faint}, {text: todo.Project}, {text: checkbox}, priority, title, facts}
	}
	t.printTable(rows...)
}

// printThread prints notes, which are given newest first, oldest first.
func (t *terminal) printThread(p *project.Project, notes []*project.Note) {
	views := make([]*reply.NoteView, len(notes))
	for i, note := range notes {
		views[len(notes)-1-i] = reply.NewNoteView(p, note)
	}
	t.printNotes(views)
}

func (t *terminal) printNotes(notes []*reply.NoteView) {
	if len(notes) > 0 {
		t.printStyled(bold, "\nNotes\n")
	}
	for _, note := range notes {
		t.printNote(note)
	}
}

func (t *terminal) printNote(note *reply.NoteView) {
	t.printTable([]cell{{string(note.ID), faint}, {text: note.Project}, {strings.Join(note.ListFacts(), ", "), faint}})
	t.printIndented(note.Text)
}

func (t *terminal) printIndented(text string) {
	t.printFormat("    %s\n", strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    "))
}

func formatMinute(timestamp project.Time) string {
	if timestamp.IsZero() {
		return ""
	}
	return timestamp.ToLocal().Format(time.DateOnly + " 15:04")
}
