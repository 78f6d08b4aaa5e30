package cli

import (
	"github.com/spf13/cobra"

	"todo-context/internal/config"
)

// newServerCommands returns serve, which is the default command, first.
func (in *invocation) newServerCommands() []*cobra.Command {
	newServerCommand := func(spec commandSpec, role config.Role, run func(*config.Config) error) *cobra.Command {
		return newCommand(spec, func([]string) error {
			loaded, err := in.loadConfig(role)
			if err != nil {
				return err
			}
			return run(loaded)
		})
	}
	return []*cobra.Command{
		newServerCommand(commandSpec{use: "serve", short: "Serve MCP, /board and /docs over HTTP (the default)",
			examples: []string{"serve", "serve --port 8010 --workflow"}}, config.RoleHTTP, in.ServeHTTP),
		newServerCommand(commandSpec{use: "stdio", short: "Serve MCP on stdin and stdout, for a desktop client",
			examples: []string{"stdio", "stdio --project my-app --read-only"}}, config.RoleStdio, in.ServeStdio),
		newServerCommand(commandSpec{use: "health", short: "Check the running server's health",
			examples: []string{"health", "health --port 8010"}}, config.RoleUtility, in.checkHealth),
		newCommand(commandSpec{use: "version", short: "Print the version", examples: []string{"version"}}, in.printVersion),
	}
}

func (in *invocation) checkHealth(c *config.Config) error {
	err := in.CheckHealth(c)
	if err == nil {
		in.stdout.printFormat("ok\n")
	}
	return err
}

func (in *invocation) printVersion([]string) error {
	in.stdout.printFormat("todo-context %s\n", in.Version)
	return nil
}
