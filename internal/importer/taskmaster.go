package importer

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"todo-context/internal/project"
)

const defaultTaskMasterTag = "master"

// taskMasterList is the content of one tag, or of a whole file from before tags.
type taskMasterList struct {
	Tasks    []taskMasterTask `json:"tasks"`
	Metadata struct {
		Created looseString `json:"created"`
	} `json:"metadata"`

	tag     string
	created project.Time
}

type taskMasterTask struct {
	ID                 looseString               `json:"id"`
	Title              looseString               `json:"title"`
	Description        looseString               `json:"description"`
	Details            looseString               `json:"details"`
	TestStrategy       looseString               `json:"testStrategy"`
	AcceptanceCriteria looseList[looseString]    `json:"acceptanceCriteria"`
	Assignee           looseString               `json:"assignee"`
	Status             looseString               `json:"status"`
	Priority           looseString               `json:"priority"`
	CreatedAt          looseString               `json:"createdAt"`
	UpdatedAt          looseString               `json:"updatedAt"`
	Tags               looseList[looseString]    `json:"tags"`
	Dependencies       looseList[looseString]    `json:"dependencies"`
	Subtasks           looseList[taskMasterTask] `json:"subtasks"`
}

// UnmarshalJSONFrom also accepts a bare title, as models write subtasks.
func (t *taskMasterTask) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '{' {
		return errors.ErrUnsupported // selects the default decoding
	}
	return json.UnmarshalDecode(decoder, &t.Title)
}

func readTaskMaster(b *builder, text string) error {
	lists, err := decodeTaskMasterLists(text)
	syntaxErr, isSyntaxErr := errors.AsType[*jsontext.SyntacticError](err)
	if isSyntaxErr {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:syntaxErr.ByteOffset], "\n"), syntaxErr.Err)
	}
	if err != nil {
		return fmt.Errorf("invalid Task Master tasks.json: %w", err)
	}
	hasTitle := func(task taskMasterTask) bool { return task.ID != "" && task.Title != "" }
	isRecognized := false
	for _, list := range lists {
		isRecognized = isRecognized || slices.ContainsFunc(list.Tasks, hasTitle)
		list.created = b.parseTimestamp(list.tag, list.Metadata.Created)
		list.addTasks(b, list.Tasks, nil, "")
	}
	if b.todos != nil && !isRecognized { // other tools, such as VS Code, have a tasks.json too
		return ErrUnrecognized
	}
	return nil
}

// decodeTaskMasterLists returns the untagged list, which may be empty, and then the tags in file order.
func decodeTaskMasterLists(text string) ([]*taskMasterList, error) {
	err := json.Unmarshal([]byte(text), &struct{}{}, getDecodeOptions())
	lists := []*taskMasterList{{tag: defaultTaskMasterTag}}
	decoder := jsontext.NewDecoder(strings.NewReader(text), getDecodeOptions())
	for key := range iterateKeys(decoder) {
		switch {
		case err != nil:
			return nil, err
		case key == "tasks" && decoder.PeekKind() == '[':
			err = json.UnmarshalDecode(decoder, &lists[0].Tasks)
		case decoder.PeekKind() == '{':
			list := &taskMasterList{}
			list.tag, _ = cutRunes(key, project.MaxNameLength)
			lists = append(lists, list)
			err = json.UnmarshalDecode(decoder, list)
		}
	}
	return lists, err
}

// addTasks adds the tasks of the list, or the subtasks of parent, whose number is parentNumber.
func (l *taskMasterList) addTasks(b *builder, tasks []taskMasterTask, parent *sourceTodo, parentNumber string) {
	numbers, isSibling := make([]string, len(tasks)), map[string]bool{}
	for i, task := range tasks {
		// Each subtask repeats its parent's number, so a limit keeps the cost linear.
		numbers[i], _ = cutRunes(qualifyNumber(parentNumber, cmp.Or(task.ID.trimSpace(), strconv.Itoa(i+1))), project.MaxNameLength)
		isSibling[numbers[i]] = true
	}
	for i, task := range tasks {
		todo := l.convertTask(b, task, l.formatKey(numbers[i]))
		// Every file numbers its tasks from 1, and first titles such as "Set up the repository" repeat too.
		todo.identity = hashIdentity("Task Master", todo.key, todo.Title, string(task.Description))
		if parent != nil {
			todo.identity, todo.ParentID = hashIdentity(parent.identity, todo.key, todo.Title), parent.ID
			if task.Priority == "" {
				todo.Priority = parent.Priority
			}
		}
		for _, number := range convertStrings(task.Dependencies) {
			// As in Task Master, a subtask's dependency names a sibling if there is one, and otherwise a task.
			siblingNumber := qualifyNumber(parentNumber, number)
			if isSibling[siblingNumber] {
				number = siblingNumber
			}
			todo.links = append(todo.links, sourceLink{blockerLink, l.formatKey(number)})
		}
		b.addTodo(todo)
		l.addTasks(b, task.Subtasks, todo, numbers[i])
	}
}

func (l *taskMasterList) convertTask(b *builder, task taskMasterTask, key string) *sourceTodo {
	todo := &sourceTodo{key: key, origin: "Task Master " + key}
	todo.Title, todo.Tags = string(task.Title), convertStrings(task.Tags)
	todo.Description = joinParagraphs(task.Description.trimSpace(), formatField("Details", task.Details), formatField("Test strategy", task.TestStrategy),
		formatField("Acceptance criteria", strings.Join(convertStrings(task.AcceptanceCriteria), "\n")), formatField("Assignee", task.Assignee))
	todo.Updated = b.parseTimestamp(key, task.UpdatedAt)
	// Most tasks have no createdAt, and Task Master can reset the list's creation time to a later one.
	todo.Created = cmp.Or(b.parseTimestamp(key, task.CreatedAt), min(l.created, cmp.Or(todo.Updated, l.created)))
	if l.tag != defaultTaskMasterTag {
		todo.Tags = append(todo.Tags, formatTag(l.tag))
	}
	b.setStatus(todo, task.Status)
	b.setPriority(todo, task.Priority)
	return todo
}

// formatKey qualifies a number with its tag, because each tag numbers its tasks from 1.
func (l *taskMasterList) formatKey(number string) string {
	if l.tag == defaultTaskMasterTag {
		return number
	}
	return number + " in " + l.tag
}

// qualifyNumber returns "3.1" for the subtask "1" or "3.1" of the task "3".
func qualifyNumber(parentNumber, number string) string {
	if parentNumber == "" || strings.HasPrefix(number, parentNumber+".") {
		return number
	}
	return parentNumber + "." + number
}
