// Command todo-context is an MCP service that keeps each project's todos and
// context notes in one data.json, so that an assistant can resume the work.
package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"
	_ "time/tzdata" // so that TZ works in an image that holds nothing else

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"todo-context/internal/cli"
	"todo-context/internal/clientsetup"
	"todo-context/internal/config"
	"todo-context/internal/filelock"
	"todo-context/internal/project"
	"todo-context/internal/server"
	"todo-context/internal/service"
	"todo-context/internal/toolargs"
	"todo-context/internal/web"
)

const lockTimeout = 10 * time.Second

func main() {
	program := cli.Program{
		Version:    getVersion(),
		NewService: func(c *config.Config) *service.Service { return newApp(c, nil).service },
		ServeStdio: serveStdio,
		ServeHTTP:  serveHTTP,
		CheckHealth: func(c *config.Config) error {
			return server.RequestHealth(server.GetLocalURL(c.Host, c.Port))
		},
	}
	os.Exit(program.Run(os.Args[1:]))
}

// app holds the configuration, the store and the service.
type app struct {
	config  *config.Config
	store   *Store
	service *service.Service
}

// newApp builds the store and the service. Once shutdown is closed, no write waits for the lock.
func newApp(c *config.Config, shutdown <-chan struct{}) app {
	store := NewStore(c.DataPath, filelock.New(lockTimeout, shutdown), time.Now)
	options := service.Options{
		ReadOnly: c.ReadOnly, Project: c.Project, IsPinned: c.IsServer() && c.Project != "",
		Workspace: c.Workspace, RedirectsDirectoryName: c.Role == config.RoleStdio, Now: time.Now,
	}
	if !c.IsDefaultStore {
		options.StoreFlags = clientsetup.FormatCommandLine([]string{"--data", c.DataPath})
	}
	return app{config: c, store: store, service: service.New(store, options)}
}

// newMCPServer returns the server, and its tools' definitions. generatedName is for an agent that gives none.
func (a app) newMCPServer(generatedName string) (*mcp.Server, []toolargs.Definition) {
	tools := toolSet{
		service: a.service, actor: project.Actor{Name: a.config.Agent, GeneratedName: generatedName},
		hasWorkflow: a.config.Workflow, maxReplyBytes: a.config.MaxReplyBytes,
	}.listTools()
	var definitions []toolargs.Definition
	for _, tool := range tools {
		definitions = append(definitions, tool.Definition)
	}
	options := server.MCPOptions{Version: getVersion(), Tools: tools, HasWorkflow: a.config.Workflow, MaxReplyBytes: a.config.MaxReplyBytes}
	if a.config.InstructionsPath != "" {
		options.Instructions = &a.config.Instructions
	}
	return server.NewMCPServer(a.service, options), definitions
}

func notifyOfShutdown() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}

func serveStdio(c *config.Config) error {
	ctx, stop := notifyOfShutdown()
	defer stop()
	a := newApp(c, ctx.Done())
	go a.service.PreloadProject() // while the client connects
	mcpServer, _ := a.newMCPServer("agent-" + uuid.NewString()[:8])
	return server.ServeStdio(ctx, mcpServer, os.Stdin, os.Stdout)
}

func serveHTTP(c *config.Config) error {
	ctx, stop := notifyOfShutdown()
	defer stop()
	listener, err := net.Listen("tcp", net.JoinHostPort(c.Host, strconv.Itoa(c.Port)))
	if err != nil {
		return fmt.Errorf("%w; choose another address with --host or --port", err)
	}
	printAddresses(c, server.GetLocalURL(c.Host, listener.Addr().(*net.TCPAddr).Port))
	a := newApp(c, ctx.Done())
	mcpServer, definitions := a.newMCPServer("")
	return server.HTTPServer{
		MCP:   mcpServer,
		Pages: web.New(a.service, project.Actor{Name: c.Agent, IsPerson: true}, definitions),
		CheckHealth: func(ctx context.Context) string {
			err := a.store.CheckHealth(ctx, c.ReadOnly)
			if err != nil {
				return string(project.AsError(err).Code)
			}
			return ""
		},
		Version: getVersion(),
		Token:   c.Token,
	}.Serve(ctx, listener)
}

func printAddresses(c *config.Config, url string) {
	fmt.Fprintf(os.Stderr, "todo-context %s\n  MCP    %[2]s/mcp (older clients: %[2]s/sse)\n  Board  %[2]s/board\n  Docs   %[2]s/docs\n  Data   %s\n",
		getVersion(), url, c.DataPath)
	fmt.Fprintln(os.Stderr, "Desktop clients need `todo-context stdio` instead; `todo-context setup` connects them.")
	if c.Token == "" && !server.IsLoopbackHost(c.Host) {
		fmt.Fprintf(os.Stderr, "Listening on %s with no token: callers from beyond loopback will be rejected. Set TODO_CONTEXT_TOKEN.\n", c.Host)
	}
}

// getVersion returns the tag or commit that Go recorded at build time.
func getVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "" {
		return "(devel)"
	}
	return info.Main.Version
}
