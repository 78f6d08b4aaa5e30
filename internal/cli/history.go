package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"todo-context/internal/service"
)

// defaultHistoryLimit applies to text output only.
const defaultHistoryLimit = 50

func (in *invocation) newHistoryCommands() []*cobra.Command {
	merge := in.newStoreCommand(commandSpec{use: "merge", short: "Resolve a git conflict in the store's file", examples: []string{"merge --data data.json"}},
		func([]string) error { return in.printReport(in.service.MergeConflict(in.ctx, in.actor)) })
	return []*cobra.Command{in.newHistoryCommand(), in.newUndoCommand(), in.newSyncCommand(), merge}
}

func (in *invocation) newHistoryCommand() *cobra.Command {
	var request service.HistoryRequest
	var command *cobra.Command
	spec := commandSpec{use: "history", short: "List the project's changes, newest first", examples: []string{"history", "history -p '*' --limit 10"}}
	command = in.newStoreCommand(spec, func([]string) error {
		if !in.isJSON && !command.Flags().Changed("limit") {
			request.Limit = defaultHistoryLimit
		}
		history, err := in.service.GetHistory(in.ctx, request)
		switch {
		case err != nil:
			return err
		case in.isJSON:
			return in.printValueAsJSON(history)
		}
		in.printHistory(history, request.Offset)
		return nil
	})
	in.addIntegerFlag(command, "limit", fmt.Sprintf("Show at most `N` changes; 0 for all (default %d, or all with --json)", defaultHistoryLimit), func(limit int) { request.Limit = limit })
	in.addIntegerFlag(command, "offset", "Skip `N` changes", func(offset int) { request.Offset = offset })
	return command
}

func (in *invocation) printHistory(history service.History, offset int) {
	var rows [][]cell
	for _, change := range history.Changes {
		summary := cell{text: change.Summary}
		if change.IsUndone {
			summary = cell{change.Summary + " (undone)", faint}
		} else if change.IsIrreversible {
			summary.text += " (cannot be undone)"
		}
		rows = append(rows, []cell{{string(change.ID), faint}, {formatMinute(change.Timestamp), faint}, {text: change.Author}, {text: change.Operation}, summary})
	}
	in.stdout.printTable(rows...)
	if rows == nil {
		in.stdout.printFormat("No changes to show in %s.\n", history.ProjectName)
	}
	if history.HasMore {
		in.stdout.printStyled(faint, fmt.Sprintf("More: --offset %d\n", offset+len(rows)))
	}
}

func (in *invocation) newUndoCommand() *cobra.Command {
	var request service.UndoRequest
	spec := commandSpec{use: "undo [CHANGE_ID...]", short: "Reverse these changes, or the project's latest one", arguments: []string{"change_id"}, examples: []string{"undo"}}
	command := in.newStoreCommand(spec, func(args []string) error {
		request.ChangeIDs = toIDs(args)
		return in.printReport(in.service.Undo(in.ctx, in.actor, request))
	})
	addDryRunFlag(command, &request.DryRun)
	return command
}

func (in *invocation) newSyncCommand() *cobra.Command {
	var request service.SyncRequest
	spec := commandSpec{use: "sync", short: "Merge the project with its copy in a git remote, and push the result", examples: []string{"sync", "sync -p memory --remote ../notes.git"}}
	command := in.newStoreCommand(spec, func([]string) error {
		return in.runWithConfirmation(&request.IsConfirmed, func() (service.Report, error) { return in.service.Sync(in.ctx, in.actor, request) })
	})
	addStringFlag(command, &request.Remote, "remote", "A remote's `NAME_OR_URL` (default: that of the first sync, else origin)")
	addYesFlag(command, &request.IsConfirmed)
	addDryRunFlag(command, &request.DryRun)
	return command
}
