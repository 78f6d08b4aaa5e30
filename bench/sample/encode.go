package sample

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

const projectFormat = `
    %[1]q: {
      "name": %[1]q,
      "status": "active",
      "context_log": [%s],
      "todos": [%s]
    }`

// WriteStore writes every project as a data.json, in the product's layout of one record per line.
func (s *Sample) WriteStore(w io.Writer) error {
	var projects []string
	for _, project := range s.Projects {
		notes, err := encodeRecords(project.Log)
		if err != nil {
			return err
		}
		todos, err := encodeRecords(project.Todos)
		if err != nil {
			return err
		}
		projects = append(projects, fmt.Sprintf(projectFormat, project.Name, notes, todos))
	}
	_, err := fmt.Fprintf(w, "{\n  \"version\": 1,\n  \"projects\": {%s\n  }\n}\n", strings.Join(projects, ","))
	return err
}

// encodeRecords returns the text between the brackets of a record array.
func encodeRecords[R any](records []R) (string, error) {
	if len(records) == 0 {
		return "", nil
	}
	lines := make([]string, len(records))
	for i, record := range records {
		encoded, err := json.Marshal(record)
		if err != nil {
			return "", err
		}
		lines[i] = "\n        " + string(encoded)
	}
	return strings.Join(lines, ",") + "\n      ", nil
}

// Entity is a record of the memory server.
type Entity struct {
	Type         string   `json:"type,omitempty"`
	Name         string   `json:"name"`
	EntityType   string   `json:"entityType"`
	Observations []string `json:"observations"`
}

// WriteGraph writes the first project's texts in the memory server's file format.
func (s *Sample) WriteGraph(w io.Writer) error {
	var entities []Entity
	for _, todo := range s.Todos {
		entities = append(entities, Entity{"entity", todo.Title, "todo", []string{todo.Description, fmt.Sprintf("%s, done: %v", todo.Priority, todo.Done)}})
	}
	for _, note := range s.Log {
		entities = append(entities, Entity{"entity", note.ID, "note", []string{note.Text}})
	}
	encoder := json.NewEncoder(w)
	for _, entity := range entities {
		err := encoder.Encode(entity)
		if err != nil {
			return err
		}
	}
	return nil
}
