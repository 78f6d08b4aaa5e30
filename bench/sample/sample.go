// Package sample generates projects for benchmarks and tests, in the data.json
// format and in the official memory server's. It imports no product package, so
// the same data serves any version of the binary.
package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Name is the name of the first generated project.
const Name = "app"

const timestampLayout = "2006-01-02T15:04:05.000Z"

// Todo is a todo record, with its fields in the order of data.json.
type Todo struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Priority    string   `json:"priority"`
	Done        bool     `json:"done"`
	Created     string   `json:"created"`
	Completed   *string  `json:"completed"`
	Tags        []string `json:"tags,omitempty"`
	BlockedBy   []string `json:"blocked_by,omitempty"`
}

// Note is a context_log record, with its fields in the order of data.json.
type Note struct {
	ID        string `json:"id"`
	Timestamp string `json:"timestamp"`
	Text      string `json:"note"`
}

// Project is one generated project.
type Project struct {
	Name  string
	Todos []*Todo
	Log   []*Note
}

// Sample is a generated store, and a generator of text with the same word distribution.
type Sample struct {
	*Project              // Projects[0], named [Name]
	Projects   []*Project // sorted by name
	random     *rand.Rand
	frequency  *rand.Zipf
	vocabulary []string
}

// New generates one project with todoCount todos, 60% of them open, and one note
// per five todos. Word frequencies follow Zipf's law, as in natural text.
func New(seed uint64, todoCount int) *Sample {
	return NewProjects(seed, 1, todoCount)
}

// NewProjects generates projectCount projects, at least one, each as [New] does.
// Record ids are unique across the projects.
func NewProjects(seed uint64, projectCount, todoCount int) *Sample {
	s := &Sample{random: rand.New(rand.NewPCG(seed, 0))}
	for range 8000 {
		s.vocabulary = append(s.vocabulary, s.generateWord())
	}
	s.frequency = rand.NewZipf(s.random, 1.1, 8, uint64(len(s.vocabulary)-1))
	s.Project = s.generateProject(Name, 0, todoCount)
	s.Projects = []*Project{s.Project}
	for i := 1; i < projectCount; i++ {
		s.Projects = append(s.Projects, s.generateProject(fmt.Sprintf("project-%04d", i), i*todoCount, todoCount))
	}
	return s
}

func (s *Sample) generateWord() string {
	var word []byte
	for range 2 + s.random.IntN(2) {
		word = append(word, "bcdfghklmnprstvz"[s.random.IntN(16)], "aeiou"[s.random.IntN(5)])
	}
	return string(append(word, "dklmnprt"[s.random.IntN(8)]))
}

func (s *Sample) generateProject(name string, firstID, todoCount int) *Project {
	project := &Project{Name: name}
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range todoCount {
		created := start.Add(time.Duration(i) * time.Minute)
		todo := &Todo{
			ID: fmt.Sprintf("a%07x", firstID+i), Title: s.Words(5), Description: s.Words(12), Created: created.Format(timestampLayout),
			Priority: []string{"low", "medium", "high"}[s.random.IntN(3)],
		}
		if s.random.IntN(5) < 2 {
			completed := created.Add(time.Duration(s.random.IntN(5000)) * time.Minute).Format(timestampLayout)
			todo.Done, todo.Completed = true, &completed
		}
		if s.random.IntN(4) == 0 {
			todo.Tags = []string{"topic:" + s.vocabulary[s.random.IntN(30)]}
		}
		if i > 0 && s.random.IntN(10) == 0 {
			todo.BlockedBy = []string{project.Todos[s.random.IntN(i)].ID}
		}
		project.Todos = append(project.Todos, todo)
		if i%5 == 0 {
			project.Log = append(project.Log, &Note{ID: fmt.Sprintf("b%07x", firstID+i), Timestamp: todo.Created, Text: s.Words(30)})
		}
	}
	return project
}

// Words generates wordCount space-separated words.
func (s *Sample) Words(wordCount int) string {
	words := make([]string, wordCount)
	for i := range words {
		words[i] = s.vocabulary[s.frequency.Uint64()]
	}
	return strings.Join(words, " ")
}

// Query returns a random word of a random note in the first project, so query
// words have the same frequencies as the stored text.
func (s *Sample) Query() string {
	words := strings.Fields(s.Log[s.random.IntN(len(s.Log))].Text)
	return words[s.random.IntN(len(words))]
}
