package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	dataFileName = "data.json"
	fetchedRef   = "refs/fetched"
	outgoingRef  = "refs/outgoing"

	// connectionKeys matches the configuration that git needs to reach a remote and authenticate.
	connectionKeys = `^(credential|http|url|ssh|protocol)\.|^core\.(sshcommand|askpass|gitproxy)$`
)

// ErrLeaseLost means that another writer moved or is locking the ref. Fetch, merge and push again.
var ErrLeaseLost = errors.New("the remote ref was modified concurrently")

// leaseMessages are git's texts for ErrLeaseLost, across versions and hosts.
var leaseMessages = []string{
	"(stale info)", "but expected", "reference already exists", "reference does not exist",
	"unable to resolve reference", "incorrect old value provided", ".lock': File exists",
}

// Remote exchanges data.json with one URL through a temporary repository, so
// that the user's repository is never modified. It is not safe for concurrent use.
type Remote struct {
	url        string
	git        gitRunner
	repository *temporaryRepository
}

// ResolveRemote returns the URL of the remote nameOrURL in the repository at
// directory. Any other value is a URL, or a path relative to directory.
func ResolveRemote(ctx context.Context, directory, nameOrURL string) (url string, err error) {
	err = validateRemote(nameOrURL)
	if err != nil {
		return "", err
	}
	if !isLocalPath(nameOrURL) {
		return nameOrURL, nil
	}
	root := getCommandDirectory(directory)
	// `git remote get-url` would apply insteadOf, which fetch and push apply again.
	entries, err := readConfig(ctx, root, `^remote\..*\.url$`)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		if entry.key != "remote."+nameOrURL+".url" {
			continue
		}
		if isLocalPath(entry.value) {
			return joinPath(root, entry.value), nil
		}
		return entry.value, nil
	}
	path := joinPath(resolvePath(directory), nameOrURL)
	if !strings.ContainsAny(nameOrURL, `/\`) && !isRepositoryPath(path) {
		return "", fmt.Errorf("no git remote named %q in %s: expected a remote name, a URL or a repository path", nameOrURL, root)
	}
	return path, nil
}

func isRepositoryPath(path string) bool {
	return readGitFile(path, "HEAD") != "" || findRoot(path) == path
}

func validateRemote(nameOrURL string) error {
	if nameOrURL == "" || strings.HasPrefix(nameOrURL, "-") {
		return fmt.Errorf("invalid remote %q: it must not be empty or start with a dash", RedactURL(nameOrURL))
	}
	return nil
}

// OpenRemote prepares to reach url with the credentials that git would use in
// directory, which need not be a repository. The caller must call Close.
func OpenRemote(ctx context.Context, directory, url string) (*Remote, error) {
	err := validateRemote(url)
	if err != nil {
		return nil, err
	}
	directory = getCommandDirectory(directory)
	entries, err := readConfig(ctx, directory, connectionKeys)
	if err != nil {
		return nil, err
	}
	repository, err := createTemporaryRepository()
	if err != nil {
		return nil, fmt.Errorf("create temporary git repository: %w", err)
	}
	environment := encodeConfig(slices.Concat(getListResets(entries), entries, []configEntry{
		{"core.hooksPath", filepath.Join(repository.path, "no-hooks")},
		{"core.compression", "1"},
		{"pack.compression", "1"},
		{"fetch.unpackLimit", "1"}, // unpacking would compress the file again
		{"fastimport.unpackLimit", "1"},
		{"gc.auto", "0"},
		{"maintenance.auto", "false"},
		{"push.pushOption", ""},
	}))
	return &Remote{url, gitRunner{directory, append(environment, "GIT_DIR="+repository.path)}, repository}, nil
}

// getListResets empties the multi-valued keys. Git reads the global configuration
// itself, and entries repeats it, because includeIf makes it depend on the repository.
func getListResets(entries []configEntry) []configEntry {
	resets := []configEntry{{"credential.helper", ""}}
	for _, entry := range entries {
		if strings.HasSuffix(entry.key, ".extraheader") {
			resets = append(resets, configEntry{entry.key, ""})
		}
	}
	return resets
}

// Close removes the temporary repository.
func (r *Remote) Close() error {
	return r.repository.removeFiles()
}

// FetchFile returns data.json from the commit that ref names, and that commit's
// id. If the remote has no such ref, it returns nil, "" and no error.
func (r *Remote) FetchFile(ctx context.Context, ref string, maxBytes int) (content []byte, commitID string, err error) {
	_, err = r.git.runCommand(ctx, nil, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", r.url, "+"+ref+":"+fetchedRef)
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		return nil, "", nil
	}
	if err == nil {
		content, commitID, err = r.readFetchedFile(ctx, maxBytes)
	}
	if err != nil {
		return nil, "", fmt.Errorf("fetch %s from %s: %w", ref, RedactURL(r.url), err)
	}
	return content, commitID, nil
}

func (r *Remote) readFetchedFile(ctx context.Context, maxBytes int) (content []byte, commitID string, err error) {
	names := fetchedRef + "\n" + fetchedRef + ":" + dataFileName + "\n"
	output, err := r.git.runCommand(ctx, strings.NewReader(names), "cat-file", "--batch-check")
	if err != nil {
		return nil, "", err
	}
	var commitType, blobID, blobType string
	var commitSize, blobSize int64
	_, err = fmt.Sscan(string(output), &commitID, &commitType, &commitSize, &blobID, &blobType, &blobSize)
	if err != nil || commitType != "commit" || blobType != "blob" {
		return nil, "", errors.New("the ref does not name a commit that contains " + dataFileName)
	}
	if blobSize > int64(maxBytes) {
		return nil, "", fmt.Errorf("%s is %d bytes, over the limit of %d bytes", dataFileName, blobSize, maxBytes)
	}
	content, err = r.git.runCommand(ctx, nil, "cat-file", "blob", blobID)
	return content, commitID, err
}

// PushFile sets ref to a parentless commit that holds only content, as data.json.
// It returns ErrLeaseLost unless ref is at expectedCommitID, where "" means absent.
func (r *Remote) PushFile(ctx context.Context, ref string, content []byte, expectedCommitID string) error {
	err := r.writeCommit(ctx, content)
	if err != nil {
		return fmt.Errorf("create commit: %w", err)
	}
	output, err := r.git.runCommand(ctx, nil, "push", "--porcelain", "--no-verify", "--no-signed", "--no-thin", "--recurse-submodules=no",
		"--force-with-lease="+ref+":"+expectedCommitID, "--", r.url, outgoingRef+":"+ref)
	if err == nil {
		return nil
	}
	_, status, isRejected := strings.Cut(string(output), "!\t"+outgoingRef+":"+ref+"\t")
	if isRejected {
		status, _, _ = strings.Cut(status, "\n")
		err = fmt.Errorf("%s: %w", redactMessage(status), err)
		if slices.ContainsFunc(leaseMessages, func(text string) bool { return strings.Contains(err.Error(), text) }) {
			err = fmt.Errorf("%w: %w", ErrLeaseLost, err)
		}
	}
	return fmt.Errorf("push %s to %s: %w", ref, RedactURL(r.url), err)
}

// writeCommit uses fast-import, which is one process and needs no identity or signing key.
func (r *Remote) writeCommit(ctx context.Context, content []byte) error {
	const message = "Update " + dataFileName + "\n"
	header := fmt.Sprintf("commit %s\ncommitter todo-context <todo-context@localhost> %d +0000\ndata %d\n%sM 100644 inline %s\ndata %d\n",
		outgoingRef, time.Now().Unix(), len(message), message, dataFileName, len(content))
	_, err := r.git.runCommand(ctx, io.MultiReader(strings.NewReader(header), bytes.NewReader(content)), "fast-import", "--quiet", "--force")
	return err
}
