package cli

import (
	"bytes"

	"github.com/spf13/cobra"

	"todo-context/internal/datafile"
	"todo-context/internal/project"
	"todo-context/internal/reply"
	"todo-context/internal/service"
)

func (in *invocation) newTransferCommands() []*cobra.Command {
	return []*cobra.Command{
		in.newStoreCommand(commandSpec{
			use: "import FILE", short: "Add the records of a data.json, a checklist, or another tool's file", arguments: []string{"text"},
			examples: []string{"import TODO.md", "import laptop/data.json"}, complete: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		}, in.importFile),
		in.newStoreCommand(commandSpec{
			use: "export", short: "Print the project as Markdown, or with --json as a data.json",
			examples: []string{"export > my-app.md", "export -p '*' --json > everything.json"},
		}, in.exportProjects),
		in.newEraseCommand(),
	}
}

func (in *invocation) importFile(args []string) error {
	text, err := readInput(args[0], datafile.MaxImportBytes)
	if err != nil {
		return err
	}
	return in.printReport(in.service.Import(in.ctx, in.actor, service.ImportRequest{Text: text}))
}

func (in *invocation) exportProjects([]string) error {
	export, err := in.service.ExportProjects(service.ProjectRequest{})
	if err != nil {
		return err
	}
	if len(export.Projects) == 1 && export.Projects[0].IsEmpty() {
		export.Warnings = append(export.Warnings, export.Projects[0].Name+" has no todos and no notes. -p names another project.")
	}
	in.printWarnings(export.Warnings...)
	if !in.isJSON {
		in.stdout.printFormat("%s", reply.FormatExport(export))
		return nil
	}
	encoded, err := export.EncodeStore()
	if err == nil {
		in.stdout.printJSON(bytes.TrimSpace(encoded))
	}
	return err
}

func (in *invocation) newEraseCommand() *cobra.Command {
	var textSource string
	spec := in.newTodoSpec("erase [ID]", "Blank a note's or todo's text, or a string everywhere, in the backups and history too", "erase c41b07de", "erase --text - < secret.txt")
	command := in.newStoreCommand(spec, func(args []string) error {
		switch {
		case len(args) == 1 && textSource == "":
			return in.printReport(in.service.EraseRecord(in.ctx, in.actor, service.TodoRequest{TodoID: project.ID(args[0])}))
		case len(args) == 1 || textSource != "-":
			return newUsageError("erase needs either ID or --text -, which reads the string from stdin so that it stays out of the shell's history")
		}
		text, err := readInput("-", maxNoteInputBytes)
		if err != nil {
			return err
		}
		return in.printReport(in.service.EraseText(in.ctx, in.actor, service.EraseTextRequest{Text: text}))
	})
	addStringFlag(command, &textSource, "text", "With `-`, erase every occurrence of the string on stdin")
	return command
}
