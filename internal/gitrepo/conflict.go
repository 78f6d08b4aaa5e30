package gitrepo

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// ReadConflictVersions returns stages 1, 2 and 3 of path in git's index. A missing
// stage is nil: base if both sides added the file, ours or theirs if that side deleted it.
func ReadConflictVersions(ctx context.Context, path string) (base, ours, theirs []byte, err error) {
	path = resolvePath(path)
	git := gitRunner{directory: filepath.Dir(path)}
	output, err := git.runCommand(ctx, nil, "--literal-pathspecs", "ls-files", "--unmerged", "--", filepath.Base(path))
	if err != nil {
		return nil, nil, nil, fmt.Errorf("read the git index for %s: %w", path, err)
	}
	if len(output) == 0 {
		return nil, nil, nil, fmt.Errorf("%s has no merge conflict in the git index", path)
	}
	versions := map[string][]byte{}
	for line := range strings.Lines(string(output)) {
		var mode, blobID, stage string
		_, err = fmt.Sscan(line, &mode, &blobID, &stage)
		if err == nil {
			versions[stage], err = git.runCommand(ctx, nil, "cat-file", "blob", blobID)
		}
		if err != nil {
			return nil, nil, nil, fmt.Errorf("read stage %s of %s: %w", stage, path, err)
		}
	}
	return versions["1"], versions["2"], versions["3"], nil
}
