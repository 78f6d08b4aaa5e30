package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"todo-context/internal/project"
	"todo-context/internal/service"
)

func (in *invocation) newWorkflowCommands() []*cobra.Command {
	return []*cobra.Command{in.newClaimCommand(), in.newMoveCommand(), in.newAnswerCommand()}
}

func (in *invocation) newClaimCommand() *cobra.Command {
	var request service.ClaimTodoRequest
	spec := in.newTodoSpec("claim [ID]", "Take the next ready todo, or the named one", "claim", "claim a3f09c1e --agent ana")
	command := in.newStoreCommand(spec, func(args []string) error {
		request.TodoID = project.ID(strings.Join(args, ""))
		return in.newWritePrinter("Claimed in")(in.service.ClaimTodo(in.ctx, in.actor, request))
	})
	addDryRunFlag(command, &request.DryRun)
	return command
}

func (in *invocation) newMoveCommand() *cobra.Command {
	var request service.MoveTodoRequest
	var stages []string
	for _, stage := range project.Stages {
		stages = append(stages, string(stage))
	}
	command := in.newStoreCommand(commandSpec{
		use: "move ID STAGE", short: "Move a todo to a stage: " + strings.Join(stages, ", "), arguments: []string{"todo_id", "to"},
		examples: []string{"move a3f09c1e queue", `move a3f09c1e build --note "The test still fails"`},
		complete: completeByPosition(in.completeTodoID, completeChoices(stages...)),
	}, func(args []string) error {
		request.TodoID, request.To = project.ID(args[0]), project.Stage(args[1])
		return in.newWritePrinter("Moved in")(in.service.MoveTodo(in.ctx, in.actor, request))
	})
	addStringFlag(command, &request.Note, "note", "The reason, as `TEXT` for the todo's thread")
	addDryRunFlag(command, &request.DryRun)
	return command
}

func (in *invocation) newAnswerCommand() *cobra.Command {
	var request service.AnswerTodoRequest
	spec := in.newTodoSpec("answer ID TEXT...", "Answer an agent's question", `answer a3f09c1e "Use the staging database"`)
	spec.arguments = append(spec.arguments, "answer")
	command := in.newStoreCommand(spec, func(args []string) error {
		request.TodoID, request.Answer = project.ID(args[0]), strings.Join(args[1:], " ")
		return in.newWritePrinter("Answered in")(in.service.AnswerTodo(in.ctx, in.actor, request))
	})
	addDryRunFlag(command, &request.DryRun)
	return command
}
