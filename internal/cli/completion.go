package cli

import (
	"github.com/spf13/cobra"

	"todo-context/internal/project"
	"todo-context/internal/reply"
	"todo-context/internal/service"
)

const completionDirective = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder

// formatCompletion keeps stored text on one line, because a line is one candidate and a tab starts its description.
func formatCompletion(text string) string {
	return reply.SanitizeControlChars(project.CollapseWhitespace(text))
}

func (in *invocation) completeProjectName(_ *cobra.Command, _ []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if in.openService() == nil {
		for _, name := range in.service.CompleteProjectName(prefix) {
			names = append(names, formatCompletion(name))
		}
	}
	return names, completionDirective
}

func (in *invocation) completeTodoID(_ *cobra.Command, _ []string, prefix string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if in.openService() == nil {
		for _, todo := range in.service.CompleteTodoID(service.ProjectRequest{}, prefix) {
			ids = append(ids, cobra.CompletionWithDesc(formatCompletion(string(todo.ID)), formatCompletion(todo.Title)))
		}
	}
	return ids, completionDirective
}

// completeByPosition uses one function for each positional argument, and offers nothing after those.
func completeByPosition(functions ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= len(functions) {
			return nil, completionDirective
		}
		return functions[len(args)](command, args, prefix)
	}
}

func completeChoices(choices ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, completionDirective)
}

func (in *invocation) completeTodoFlags(command *cobra.Command, names ...string) {
	for _, name := range names {
		_ = command.RegisterFlagCompletionFunc(name, in.completeTodoID) // the flag exists
	}
}
