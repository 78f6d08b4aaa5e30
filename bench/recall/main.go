// Command recall measures search quality through a built todo-context, as a client sees it.
//
//	go run ./bench/recall -bin ./todo-context locomo10.json
//	go run ./bench/recall -bin ./todo-context -godoc "$(go env GOROOT)/src"
package main

import (
	"flag"
	"fmt"
	"log"
	"os/exec"
	"slices"
)

// resultLimit is the number of results of each query that are scored.
const resultLimit = 10

func main() {
	log.SetFlags(0)
	binaryPath := flag.String("bin", "./todo-context", "the binary to measure")
	isGoSource := flag.Bool("godoc", false, "PATH is a directory of Go source, not a LoCoMo file")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: recall [-bin BINARY] [-godoc] PATH")
	}
	measureDataset := measureConversations
	if *isGoSource {
		measureDataset = measureDocComments
	}
	err := measureDataset(*binaryPath, flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
}

func measureConversations(binaryPath, path string) error {
	datasets, err := readConversations(path)
	if err != nil {
		return err
	}
	var allQueries []query
	var allResults [][]string
	for _, d := range datasets {
		results, err := queryServer(binaryPath, d)
		if err != nil {
			return err
		}
		printRecall(d.name, d.queries, results)
		allQueries, allResults = append(allQueries, d.queries...), append(allResults, results...)
	}
	printRecall("overall", allQueries, allResults)
	return nil
}

func measureDocComments(binaryPath, sourceDirectory string) error {
	d, err := readDocComments(sourceDirectory)
	if err != nil {
		return err
	}
	results, err := queryServer(binaryPath, d)
	if err != nil {
		return err
	}
	fmt.Printf("%d comments\n", len(d.notes))
	printMeanReciprocalRank("todo-context", d.queries, results)

	sqlitePath, _ := exec.LookPath("sqlite3")
	if sqlitePath == "" {
		return nil
	}
	results, err = querySQLite(sqlitePath, d)
	if err != nil {
		return err
	}
	printMeanReciprocalRank("SQLite FTS5", d.queries, results)
	return nil
}

// printRecall prints the percentage of a query's relevant notes in its results, averaged over queries.
func printRecall(label string, queries []query, results [][]string) {
	var sum float64
	for i, q := range queries {
		for _, id := range q.relevantIDs {
			if slices.Contains(results[i], id) {
				sum += 100 / float64(len(q.relevantIDs))
			}
		}
	}
	fmt.Printf("%-8s %4d questions  Recall@%d %.1f\n", label, len(queries), resultLimit, sum/float64(len(queries)))
}

func printMeanReciprocalRank(label string, queries []query, results [][]string) {
	var sum float64
	for i, q := range queries {
		index := slices.Index(results[i], q.relevantIDs[0])
		if index >= 0 {
			sum += 1 / float64(index+1)
		}
	}
	fmt.Printf("%-13s MRR@%d %.3f\n", label, resultLimit, sum/float64(len(queries)))
}
