// Command speed measures a built todo-context from outside, on generated data,
// and prints Markdown tables. It can interleave the measurements with those of
// another todo-context binary or of the official memory server.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"todo-context/bench/sample"
)

var (
	binaryPath   = flag.String("bin", "todo-context", "the binary to measure")
	baselinePath = flag.String("baseline", "", "another todo-context binary to compare with")
	peerPath     = flag.String("peer", "", "the memory server's dist/index.js, to compare with")
	sizes        = flag.String("sizes", "100,1000,10000,100000", "todo counts for the peer and calls tables")
	shapes       = flag.String("shapes", "100,1000,10000,20x500", "stores for the baseline table, each TODOS or PROJECTSxTODOS")
	chainLength  = flag.Int("chain", 50_000, "todo count of the blocked_by chain in the baseline comparison")
	seed         = flag.Uint64("seed", 1, "seed of the generated data")
	onlyTable    = flag.String("only", "", "print only this table: baseline, peer or calls")
)

func main() {
	flag.Parse()
	isSelected := func(name string) bool { return *onlyTable == "" || *onlyTable == name }
	if *baselinePath != "" && isSelected("baseline") {
		printTable(*shapes, benchmark.compareWithBaseline)
		printTable(strconv.Itoa(*chainLength), benchmark.measureChain)
	}
	if *peerPath != "" && isSelected("peer") {
		printTable(*sizes, benchmark.compareWithPeer)
	}
	if isSelected("calls") {
		printTable(*sizes, benchmark.measureEveryCall)
	}
}

// printTable prints one column of measurements for each comma-separated store shape.
func printTable(shapes string, measure func(benchmark, *table)) {
	var output table
	for shape := range strings.SplitSeq(shapes, ",") {
		projects, todos, hasProjects := strings.Cut(shape, "x")
		if !hasProjects {
			projects, todos = "1", shape
		}
		b := benchmark{
			Sample:    sample.NewProjects(*seed, mustGet(strconv.Atoi(projects)), mustGet(strconv.Atoi(todos))),
			directory: mustGet(os.MkdirTemp("", "speed")),
		}
		output.addCell("todos", strings.Replace(shape, "x", " projects of ", 1))
		measure(b, &output)
		exitOnError(os.RemoveAll(b.directory))
	}
	fmt.Println(output.formatMarkdown())
}

// benchmark is the generated data and the temporary directory for one store shape.
type benchmark struct {
	*sample.Sample
	directory string
}

// getRoundCount is lower for a large store, where a round takes longer and has less relative noise.
func (b benchmark) getRoundCount() int {
	return max(5, min(200, 400_000/(len(b.Projects)*len(b.Todos))))
}

// writeFile writes a file in a new directory and returns its path. It syncs the
// file, so that no measured fsync includes this write.
func (b benchmark) writeFile(name string, write func(io.Writer) error) string {
	file := mustGet(os.Create(filepath.Join(mustGet(os.MkdirTemp(b.directory, "")), name)))
	exitOnError(write(file))
	exitOnError(file.Sync())
	exitOnError(file.Close())
	return file.Name()
}

// rewriteFile is the lower bound for replacing a file: write, fsync and rename.
// Unlike the product, it does not sync the directory.
func (b benchmark) rewriteFile(content []byte) {
	path := filepath.Join(b.directory, "bare")
	file := mustGet(os.Create(path + ".tmp"))
	mustGet(file.Write(content))
	exitOnError(file.Sync())
	exitOnError(file.Close())
	exitOnError(os.Rename(file.Name(), path))
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func mustGet[T any](value T, err error) T {
	exitOnError(err)
	return value
}
