package importer

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	"todo-context/internal/project"
)

// beadsRecord is a line of issues.jsonl: an issue, a memory with Key and Value, or a header with Schema.
type beadsRecord struct {
	Schema looseString `json:"_schema"`
	Type   looseString `json:"_type"`
	Key    looseString `json:"key"`
	Value  looseString `json:"value"`

	ID                 looseString            `json:"id"`
	Title              looseString            `json:"title"`
	Description        looseString            `json:"description"`
	Design             looseString            `json:"design"`
	AcceptanceCriteria looseString            `json:"acceptance_criteria"`
	Notes              looseString            `json:"notes"`
	CloseReason        looseString            `json:"close_reason"`
	Status             looseString            `json:"status"`
	Priority           looseString            `json:"priority"`
	IssueType          looseString            `json:"issue_type"`
	Assignee           looseString            `json:"assignee"`
	ExternalRef        looseString            `json:"external_ref"`
	CreatedAt          looseString            `json:"created_at"`
	UpdatedAt          looseString            `json:"updated_at"`
	StartedAt          looseString            `json:"started_at"`
	ClosedAt           looseString            `json:"closed_at"`
	DueAt              looseString            `json:"due_at"`
	Labels             looseList[looseString] `json:"labels"`
	Dependencies       []struct {
		DependsOnID looseString `json:"depends_on_id"`
		Type        looseString `json:"type"`
	} `json:"dependencies"`
	Comments []struct {
		Author    looseString `json:"author"`
		Text      looseString `json:"text"`
		CreatedAt looseString `json:"created_at"`
	} `json:"comments"`
}

func readBeads(b *builder, text string) error {
	records, err := decodeLines(text, &b.adjustmentLog, func(record *beadsRecord) bool {
		return record.ID != "" || record.Title != "" || record.Type == "memory" && record.Value != "" ||
			strings.HasPrefix(string(record.Schema), "beads")
	})
	for _, record := range records {
		switch {
		case record.Schema != "" && record.Title == "":
		case record.Type == "memory":
			key := record.Key.trimSpace()
			b.addNote(key, "beads", project.Note{Text: formatField(cmp.Or(key, "Memory"), record.Value)})
		case record.Status == "tombstone":
			b.addExample(deletedIssue, record.ID.trimSpace())
		default:
			addBeadsIssue(b, record)
		}
	}
	return err
}

func addBeadsIssue(b *builder, issue *beadsRecord) {
	key := issue.ID.trimSpace()
	todo := &sourceTodo{key: key, origin: strings.TrimSpace("beads " + key)}
	todo.Title, todo.Tags = string(issue.Title), convertStrings(issue.Labels)
	// The assignee is only text: as a claim, it would keep every agent from the todo.
	todo.Description = joinParagraphs(issue.Description.trimSpace(), formatField("Design", issue.Design),
		formatField("Acceptance criteria", issue.AcceptanceCriteria), formatField("Assignee", issue.Assignee), formatField("External reference", issue.ExternalRef))
	todo.Created, todo.Updated = b.parseTimestamp(key, issue.CreatedAt), b.parseTimestamp(key, issue.UpdatedAt)
	todo.Started, todo.Completed = b.parseTimestamp(key, issue.StartedAt), b.parseTimestamp(key, issue.ClosedAt)
	due := b.parseTimestamp(key, issue.DueAt)
	if due != 0 {
		todo.Due = project.Date(due.ToLocal().UTC().Format(time.RFC3339))
	}
	// Sequential ids repeat across repositories, so the id alone is no identity.
	todo.identity = hashIdentity("beads", key, todo.Created.ToLocal().UTC().String())
	if todo.Created == 0 {
		todo.identity = hashIdentity("beads", key, todo.Title)
	}
	if isValidID(key) {
		todo.ID = project.ID(key)
	} else {
		b.addExample(invalidID, cmp.Or(key, todo.Title))
	}
	if issue.IssueType != "" && issue.IssueType != "task" {
		todo.Tags = append(todo.Tags, "type:"+formatTag(string(issue.IssueType)))
	}
	for _, dependency := range issue.Dependencies {
		todo.links = append(todo.links, sourceLink{getBeadsLinkKind(dependency.Type), dependency.DependsOnID.trimSpace()})
	}
	b.setStatus(todo, issue.Status)
	b.setPriority(todo, issue.Priority)
	b.addTodo(todo)
	addBeadsNotes(b, issue, todo)
}

func addBeadsNotes(b *builder, issue *beadsRecord, todo *sourceTodo) {
	addNote := func(text, author string, timestamp project.Time) {
		b.addNote(todo.key, todo.identity, project.Note{Text: text, Author: author, Timestamp: cmp.Or(timestamp, todo.Created), TodoID: todo.ID})
	}
	addNote(issue.Notes.trimSpace(), "", todo.Updated)
	for _, comment := range issue.Comments {
		addNote(comment.Text.trimSpace(), project.CollapseWhitespace(string(comment.Author)), b.parseTimestamp(todo.key, comment.CreatedAt))
	}
	if issue.CloseReason != "Closed" { // the default of "bd close"
		addNote(formatField("Close reason", issue.CloseReason), "", cmp.Or(todo.Completed, todo.Updated))
	}
}

func getBeadsLinkKind(dependencyType looseString) linkKind {
	switch dependencyType {
	case "parent-child":
		return parentLink
	case "", "blocks", "conditional-blocks", "waits-for":
		return blockerLink
	}
	return relatedLink
}

func isValidID(id string) bool {
	return id != "" && project.CheckName("id", id) == nil && !strings.ContainsFunc(id, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
}
