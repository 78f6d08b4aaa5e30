package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"todo-context/internal/reply"
	"todo-context/internal/service"
	"todo-context/internal/toolargs"
)

func (in *invocation) newProjectCommands() []*cobra.Command {
	group := &cobra.Command{
		Use: "project", Short: "Rename, remove or link a project, or set its sign-off", Example: formatExamples("project rename old-name new-name"),
		RunE: func(*cobra.Command, []string) error {
			return newUsageError("project is followed by link, rename, rm or sign-off; `projects` lists them")
		},
	}
	group.AddCommand(in.newLinkCommand(), in.newRenameCommand(), in.newRemoveProjectCommand(), in.newSignOffCommand())
	return []*cobra.Command{in.newStoreCommand(commandSpec{use: "projects", short: "List projects", examples: []string{"projects"}}, in.listProjects), group}
}

// newProjectSpec declares a command whose first argument is a project's name.
func (in *invocation) newProjectSpec(use, short string, examples ...string) commandSpec {
	return commandSpec{use: use, short: short, examples: examples, arguments: []string{toolargs.ProjectArgument}, complete: completeByPosition(in.completeProjectName)}
}

func addYesFlag(command *cobra.Command, target *bool) {
	command.Flags().BoolVar(target, "yes", false, "Do not ask first")
}

func (in *invocation) listProjects([]string) error {
	list, err := in.service.ListProjects()
	if err != nil {
		return err
	}
	in.printResult(reply.NewProjectList(list), list.Warnings, func() {
		rows := [][]cell{{{"PROJECT", bold}, {"STATUS", bold}, {"OPEN", bold}, {"LAST ACTIVITY", bold}}}
		for _, overview := range list.Projects {
			rows = append(rows, []cell{{text: overview.Project.Name}, {text: overview.Project.Status}, {text: strconv.Itoa(overview.OpenCount)}, {formatMinute(overview.LastActivity), faint}})
		}
		if list.Projects != nil {
			in.stdout.printTable(rows...)
		} else if list.Warnings == nil {
			in.stdout.printFormat("No projects yet. Start one with: todo-context add TITLE\n")
		}
	})
	return nil
}

func (in *invocation) newLinkCommand() *cobra.Command {
	return in.newStoreCommand(in.newProjectSpec("link NAME", "Make a project the default of this repository", "project link my-app"), func(args []string) error {
		return in.printReport(in.service.LinkProject(in.ctx, in.actor, service.ProjectRequest{Project: args[0]}))
	})
}

func (in *invocation) newRenameCommand() *cobra.Command {
	var request service.RenameProjectRequest
	spec := in.newProjectSpec("rename OLD NEW", "Rename a project, or merge it into another", "project rename old-name new-name", "project rename scratch my-app --yes")
	spec.arguments, spec.complete = append(spec.arguments, "new_name"), completeByPosition(in.completeProjectName, in.completeProjectName)
	command := in.newStoreCommand(spec, func(args []string) error {
		request.Project, request.NewName = args[0], args[1]
		return in.runWithConfirmation(&request.IsConfirmed, func() (service.Report, error) { return in.service.RenameProject(in.ctx, in.actor, request) })
	})
	addYesFlag(command, &request.IsConfirmed)
	return command
}

func (in *invocation) newRemoveProjectCommand() *cobra.Command {
	var request service.RemoveProjectRequest
	command := in.newStoreCommand(in.newProjectSpec("rm NAME", "Remove a project, keeping a dated copy", "project rm scratch --yes"), func(args []string) error {
		request.Project = args[0]
		return in.runWithConfirmation(&request.IsConfirmed, func() (service.Report, error) { return in.service.RemoveProject(in.ctx, in.actor, request) })
	})
	addYesFlag(command, &request.IsConfirmed)
	return command
}

func (in *invocation) newSignOffCommand() *cobra.Command {
	spec := in.newProjectSpec("sign-off NAME on|off", "Let only a person admit and complete a project's todos", "project sign-off my-app on")
	spec.arguments, spec.complete = append(spec.arguments, "state"), completeByPosition(in.completeProjectName, completeChoices("on", "off"))
	return in.newStoreCommand(spec, func(args []string) error {
		result, err := in.service.SetSignOff(in.ctx, in.actor, service.SetSignOffRequest{Project: args[0], State: args[1]})
		if err != nil {
			return err
		}
		state := map[bool]string{true: "on", false: "off"}[result.Project.SignOff]
		return in.printReport(service.Report{Outcome: result.Outcome, Message: fmt.Sprintf("Sign-off is %s for %s.", state, result.Project.Name)}, nil)
	})
}
