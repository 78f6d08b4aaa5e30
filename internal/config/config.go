// Package config reads the settings from flags and variables, and finds the workspace.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"todo-context/internal/atomicfile"
	"todo-context/internal/project"
)

const (
	// DefaultMaxReplyBytes stays below the size at which clients truncate a reply.
	DefaultMaxReplyBytes = 24000
	// minReplyBytes is the smallest limit that a reply's keys, counts and ids fit.
	minReplyBytes = 500
)

// Role says what a process is for, which decides how it chooses its project and store.
type Role int

// The roles.
const (
	RoleCommand Role = iota // a person's command on the store
	RoleStdio
	RoleHTTP
	RoleUtility // needs no project, and must not depend on the working directory
)

// Settings are the values of the flags. A flag wins over its variable, and that over the default.
type Settings struct {
	DataPath         string
	Directory        string
	Project          string
	Agent            string
	Workflow         bool
	ReadOnly         bool
	Host             string
	Port             int
	InstructionsPath string
	MaxReplyBytes    int
}

// NewFlagSet returns the flags that fill in s.
func (s *Settings) NewFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringVar(&s.DataPath, "data", "", "The store's `FILE` (default ~/.todo-context/data.json)")
	flags.StringVarP(&s.Project, "project", "p", "", "The project's `NAME`; a server is pinned to it")
	flags.StringVar(&s.Directory, "directory", "", "Choose the project as if started in `DIR`")
	flags.StringVar(&s.Agent, "agent", "", "The `NAME` on claims and notes")
	flags.BoolVar(&s.Workflow, "workflow", false, "Add the tools that let agents share a queue")
	flags.BoolVar(&s.ReadOnly, "read-only", false, "Reject every write")
	flags.StringVar(&s.Host, "host", "127.0.0.1", "The `ADDRESS` that HTTP listens on")
	flags.IntVar(&s.Port, "port", 8000, "The `PORT` that HTTP listens on")
	flags.StringVar(&s.InstructionsPath, "instructions", "", "A `FILE` that replaces the text sent to agents")
	flags.IntVar(&s.MaxReplyBytes, "max-reply-bytes", DefaultMaxReplyBytes, "The most `BYTES` in a tool's reply; 0 for no limit")
	return flags
}

// ApplyVariables sets each flag that was not given from its environment variable, unless that is empty.
func ApplyVariables(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "TODO_CONTEXT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		value := os.Getenv(variable)
		if value != "" && !flag.Changed && flags.Set(flag.Name, value) != nil {
			err = fmt.Errorf("%s cannot be %q; its default is %s", variable, value, flag.DefValue)
		}
	})
	return err
}

// Config is the validated settings, and what follows from them.
type Config struct {
	Settings // DataPath is absolute
	Role     Role
	// IsDefaultStore reports whether an installed binary finds the store with no setting.
	IsDefaultStore bool
	Token          string
	Instructions   string // the content of InstructionsPath
	Workspace      Workspace
}

// Load validates settings for a process with this role.
func Load(settings Settings, role Role) (*Config, error) {
	c := &Config{Settings: settings, Role: role, Token: strings.TrimSpace(os.Getenv("TODO_CONTEXT_TOKEN"))}
	c.Project, c.Agent = strings.TrimSpace(c.Project), strings.TrimSpace(c.Agent)
	err := c.validate()
	if err != nil {
		return nil, err
	}
	if c.InstructionsPath != "" {
		c.Instructions, err = atomicfile.ReadText(c.InstructionsPath, project.MaxTextBytes)
		if err != nil {
			return nil, fmt.Errorf("--instructions: %w", err)
		}
	}
	c.DataPath, c.IsDefaultStore, err = resolveDataPath(c.DataPath, role != RoleUtility)
	if err != nil || role == RoleUtility {
		return c, err
	}
	c.Workspace, err = findWorkspace(c.Directory, role, c.Project != "")
	return c, err
}

// IsServer reports whether the process serves MCP.
func (c *Config) IsServer() bool { return c.Role == RoleStdio || c.Role == RoleHTTP }

func (c *Config) validate() error {
	switch {
	case c.Port < 0 || c.Port > 65535:
		return fmt.Errorf("--port %d is not between 0 and 65535", c.Port)
	case c.Host == "":
		return errors.New("--host is empty")
	case c.MaxReplyBytes != 0 && c.MaxReplyBytes < minReplyBytes:
		return fmt.Errorf("--max-reply-bytes must be at least %d, or 0 for no limit", minReplyBytes)
	case c.IsServer() && c.Project == project.AllProjects:
		return errors.New("--project pins a server to one project; omit it to serve all of them")
	}
	return cmp.Or(project.CheckName("--project", c.Project), project.CheckName("--agent", c.Agent))
}
