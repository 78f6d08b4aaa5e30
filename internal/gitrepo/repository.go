// Package gitrepo identifies a git repository by reading its files, and runs
// the git commands that exchange data.json with a remote.
package gitrepo

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const maxMetadataBytes = 1 << 20

// Repository is one worktree of a git repository.
type Repository struct {
	Root   string // this worktree's root, with symbolic links resolved
	Name   string // the main worktree's directory name
	Owner  string // the origin's owner, else the directory above the main worktree
	Origin string // the normalized origin URL, or ""

	// Both are "" if .git points to no git directory.
	gitDirectory    string // this worktree's HEAD
	commonDirectory string // what all worktrees share
}

// FindRepository returns the repository that contains directory. It returns nil
// outside git, and if the git root is the home directory. It runs no process.
func FindRepository(directory string) *Repository {
	root := findRoot(resolvePath(directory))
	if root == "" || isHomeDirectory(root) {
		return nil
	}
	repository := &Repository{Root: root, Name: getMainWorktreeName(root)}
	repository.gitDirectory, repository.commonDirectory = findGitDirectories(root)
	origin := parseOriginURL(readGitFile(repository.commonDirectory, "config"))
	if origin != "" && isLocalPath(origin) {
		origin = joinPath(getMainWorktree(root), origin)
	}
	repository.Origin = NormalizeURL(origin)
	repository.Owner = filepath.Base(filepath.Dir(filepath.Clean(cmp.Or(repository.Origin, getMainWorktree(root)))))
	return repository
}

// GetUnresolvedName returns the main worktree's directory name, or outside git
// the name of directory, without resolving symbolic links. Earlier releases
// named projects this way.
func GetUnresolvedName(directory string) string {
	directory, err := filepath.Abs(directory)
	if err != nil {
		return ""
	}
	root := findRoot(directory)
	if root == "" || isHomeDirectory(root) {
		root = directory
	}
	return getMainWorktreeName(root)
}

// ReadBranch returns the checked-out branch, or "" if HEAD is detached.
func (r *Repository) ReadBranch() string {
	branch, found := strings.CutPrefix(readGitFile(r.gitDirectory, "HEAD"), "ref: refs/heads/")
	if !found || branch == ".invalid" { // the placeholder in a reftable repository
		return ""
	}
	return branch
}

// resolvePath makes path absolute, and resolves its symbolic links if it exists.
func resolvePath(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return absolute
	}
	return resolved
}

// joinPath interprets path relative to base, unless it is absolute.
func joinPath(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func findRoot(directory string) string {
	for {
		_, err := os.Lstat(filepath.Join(directory, ".git"))
		if err == nil {
			return directory
		}
		parent := filepath.Dir(directory)
		if parent == directory {
			return ""
		}
		directory = parent
	}
}

func isHomeDirectory(directory string) bool {
	home, _ := os.UserHomeDir() // "" on error, which fails Stat
	homeInfo, homeErr := os.Stat(home)
	info, err := os.Stat(directory)
	return homeErr == nil && err == nil && os.SameFile(homeInfo, info)
}

// readGitLink returns the target of root's .git file, or "" if .git is not such a file.
func readGitLink(root string) string {
	target, found := strings.CutPrefix(readGitFile(root, ".git"), "gitdir: ")
	if !found {
		return ""
	}
	return joinPath(root, target)
}

func findGitDirectories(root string) (gitDirectory, commonDirectory string) {
	dotGit := filepath.Join(root, ".git")
	gitDirectory = readGitLink(root)
	if gitDirectory == "" {
		gitDirectory = dotGit
	}
	commonDirectory = joinPath(gitDirectory, readGitFile(gitDirectory, "commondir"))
	// EnsureCloneID writes there, so a pointer must lead to a git directory.
	if commonDirectory != dotGit && readGitFile(commonDirectory, "HEAD") == "" {
		return "", ""
	}
	return gitDirectory, commonDirectory
}

// getMainWorktree follows a linked worktree, whose .git file points to
// REPO/worktrees/NAME. REPO is MAIN/.git, or if bare, MAIN.git or MAIN/.bare.
func getMainWorktree(root string) string {
	worktrees := filepath.Dir(readGitLink(root))
	if filepath.Base(worktrees) != "worktrees" {
		return root
	}
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Dir(worktrees), ".git"), ".bare")
}

func getMainWorktreeName(root string) string {
	return strings.Trim(filepath.Base(getMainWorktree(root)), `/\`)
}

// readGitFile returns a small regular file's trimmed text, and otherwise "".
// An untrusted directory may hold links to devices or FIFOs.
func readGitFile(directory, name string) string {
	if directory == "" {
		return ""
	}
	path := filepath.Join(directory, name)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxMetadataBytes {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxMetadataBytes))
	if err != nil {
		return ""
	}
	return strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
}

// parseOriginURL returns the first remote.origin.url in a git config file. It does not follow includes.
func parseOriginURL(config string) string {
	inOrigin := false
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			var header string
			header, line, _ = strings.Cut(line[1:], "]")
			section, subsection, _ := strings.Cut(header, " ")
			inOrigin = strings.EqualFold(section, "remote") && strings.TrimSpace(subsection) == `"origin"`
		}
		key, value, _ := strings.Cut(line, "=")
		if inOrigin && strings.EqualFold(strings.TrimSpace(key), "url") {
			return parseConfigValue(value)
		}
	}
	return ""
}

// parseConfigValue removes quotes, escapes and a trailing comment.
func parseConfigValue(text string) string {
	var value []byte
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && i+1 < len(text):
			i++
			value = append(value, text[i])
		case text[i] == '"':
			quoted = !quoted
		case !quoted && (text[i] == '#' || text[i] == ';'):
			return strings.TrimSpace(string(value))
		default:
			value = append(value, text[i])
		}
	}
	return strings.TrimSpace(string(value))
}
