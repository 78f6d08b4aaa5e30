package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"todo-context/internal/atomicfile"
	"todo-context/internal/clientsetup"
	"todo-context/internal/project"
	"todo-context/internal/reply"
	"todo-context/internal/service"
)

// maxNoteInputBytes allows for UTF-16 and CRLF, which take more bytes than the note will.
const maxNoteInputBytes = 4 * project.MaxTextBytes

func (in *invocation) newNoteCommands() []*cobra.Command {
	return []*cobra.Command{in.newNoteCommand(), in.newSearchCommand(), in.newSummaryCommand()}
}

// readInput reads a text file, or stdin for "-", which must not be empty.
func readInput(path string, maxBytes int) (string, error) {
	text, err := atomicfile.ReadText(path, maxBytes)
	if err == nil && text == "" {
		err = fmt.Errorf("%s is empty", atomicfile.DescribeInput(path))
	}
	return text, err
}

func (in *invocation) newNoteCommand() *cobra.Command {
	var request service.AppendNoteRequest
	var isPinned bool
	var command *cobra.Command
	command = in.newStoreCommand(commandSpec{
		use: "note TEXT...", short: "Append a note; - reads it from stdin", arguments: []string{"note"},
		examples: []string{`note "Chose Postgres: we need row locks" --tag kind:decision --pinned`, "note - < meeting.md"},
	}, func(args []string) (err error) {
		request.Text = strings.Join(args, " ")
		if request.Text == "-" {
			request.Text, err = readInput("-", maxNoteInputBytes)
		}
		if err != nil {
			return err
		}
		if command.Flags().Changed("pinned") {
			request.Pinned = &isPinned
		}
		return in.newWritePrinter("")(in.service.AppendNote(in.ctx, in.actor, request))
	})
	addStringFlag(command, &request.Status, "status", "The project's new `STATUS`, such as paused")
	addListFlag(command, &request.Tags, "tag", "`TAGS` such as kind:decision; repeat it, or use commas")
	addStringFlag(command, &request.TodoID, "todo", "The `ID` of the todo that it is about")
	command.Flags().BoolVar(&isPinned, "pinned", false, "Keep it in every summary")
	addStringFlag(command, &request.Supersedes, "supersedes", "The `ID` of an outdated note that this replaces")
	addDryRunFlag(command, &request.DryRun)
	in.completeTodoFlags(command, "todo")
	return command
}

func (in *invocation) addPagingFlags(command *cobra.Command, request *service.SummaryRequest, noun string) {
	in.addIntegerFlag(command, "count", "Show `N` "+noun+" (default 10)", func(count int) { request.Count = &count })
	in.addIntegerFlag(command, "offset", "Skip `N` "+noun, func(offset int) { request.Offset = offset })
}

func (in *invocation) newSearchCommand() *cobra.Command {
	var request service.SummaryRequest
	command := in.newStoreCommand(commandSpec{
		use: "search [WORDS...]", short: "Search notes and todos", arguments: []string{"query"},
		examples: []string{"search why postgres", "search token -p '*' --since 7d", "search --tag kind:decision"},
	}, func(args []string) error {
		request.Query = strings.Join(args, " ")
		if !request.IsSearch() {
			return newUsageError("search needs WORDS, --tag or --since")
		}
		matches, err := in.service.Search(request)
		if err == nil {
			in.printResult(reply.NewSearch(matches), matches.Warnings, func() { in.printMatches(matches) })
		}
		return err
	})
	in.addPagingFlags(command, &request, "hits")
	addListFlag(command, &request.Tags, "tag", "Only those with all these `TAGS`; a|b is either")
	addStringFlag(command, &request.Since, "since", "Only what has changed since this `DATE`, such as yesterday or 7d")
	return command
}

func (in *invocation) printMatches(matches service.Matches) {
	out := in.stdout
	notes, todos := reply.SelectHits(matches, in.config.MaxReplyBytes)
	out.printFormat("%s and %s match in %s.\n", project.FormatCount(matches.Notes.Total, "note"), project.FormatCount(matches.Todos.Total, "todo"), matches.ProjectName)
	if len(notes) < matches.Notes.Total || len(todos) < matches.Todos.Total {
		out.printStyled(faint, "Not all are shown: use --count or --offset.\n")
	}
	if matches.PopularTags != nil {
		out.printStyled(faint, "The most used tags: "+strings.Join(matches.PopularTags, ", ")+"\n")
	}
	out.printNotes(notes)
	if len(todos) > 0 {
		out.printStyled(bold, "\nTodos\n")
		out.printTodos(todos)
	}
}

func (in *invocation) newSummaryCommand() *cobra.Command {
	var request service.SummaryRequest
	var clientName string
	spec := commandSpec{use: "summary", short: "Print the summary as Markdown, or for a client's start-up hook", examples: []string{"summary", "summary --hook claude-code"}}
	command := newCommand(spec, func([]string) error {
		if clientName == "" {
			return in.printSummary(request, reply.DefaultTextLimit, func(text string) string { return text })
		}
		hook, err := clientsetup.GetHook(clientName)
		if err != nil {
			return usageError{err}
		}
		clientDirectory := hook.ReadDirectory(os.Stdin)
		if in.settings.Directory == "" && clientDirectory != "" {
			_ = in.settingFlags.Set("directory", clientDirectory) // any string is valid
		}
		return in.printSummary(request, reply.TextLimit{MaxLength: hook.MaxLength, CountsBytes: hook.CountsBytes}, hook.FormatOutput)
	})
	in.addJSONFlag(command)
	in.addPagingFlags(command, &request, "recent notes")
	addStringFlag(command, &clientName, "hook", "Print it for the start-up hook of this `CLIENT`")
	return command
}

// printSummary prints no summary of a missing or empty project, because a hook runs in every directory.
func (in *invocation) printSummary(request service.SummaryRequest, limit reply.TextLimit, formatOutput func(string) string) error {
	err := in.openService()
	if err != nil {
		return err
	}
	summary, err := in.service.GetSummary(request)
	failure, hasCode := errors.AsType[*project.Error](err)
	isMissing := !in.service.HasDefaultProject() || hasCode && failure.Code == project.ProjectNotFound && failure.Action != project.ActionRestoreStore
	switch {
	case isMissing || err == nil && summary.Project.IsEmpty():
		in.stdout.printFormat("%s", formatOutput(""))
		in.printWarnings(summary.Warnings...)
	case err != nil:
		return err
	default:
		in.printResult(reply.NewSummary(summary), summary.Warnings, func() { in.stdout.printFormat("%s", formatOutput(reply.FormatSummary(summary, limit))) })
	}
	return nil
}
