package project

import (
	"cmp"
	"slices"
	"strings"
)

// EvidenceSeparator joins a move's note and its evidence in the note's text.
const EvidenceSeparator = "\n\nEvidence: "

const (
	blockedTag  = "blocked"
	verdictFail = "fail"
)

// A transition is one move that a todo's assignee may make.
type transition struct {
	to          Stage
	from        []Stage
	noteContent string
}

var transitions = []transition{
	{Build, []Stage{Design}, "the spec"},
	{Review, []Stage{Build}, "the work log"},
	{Human, []Stage{Design, Build}, "the question"},
	{Backlog, []Stage{Design, Build}, "what blocks it"},
	{Queue, []Stage{Design, Build}, "where it stands"},
}

// IsClaimed reports whether the todo is in design or build.
func (t *Todo) IsClaimed() bool { return !t.Done && (t.Stage == Design || t.Stage == Build) }

// GetStage returns the stage of an open todo, which is Queue if none is stored.
func (t *Todo) GetStage() Stage { return cmp.Or(t.Stage, Queue) }

func (t *Todo) describeStage() string {
	switch {
	case t.Done:
		return "done"
	case t.Assignee != "":
		return "in " + string(t.GetStage()) + " with " + t.Assignee
	}
	return "in " + string(t.GetStage())
}

// UsesWorkflow reports whether the project's todos pass through stages.
func (p *Project) UsesWorkflow() bool {
	return p.SignOff || slices.ContainsFunc(p.Todos, func(todo *Todo) bool { return todo.Stage != "" }) ||
		slices.ContainsFunc(p.Log, func(note *Note) bool { return note.Move == string(Design) })
}

// GetQuestion returns what a todo in the human stage asks, or "".
func (g *Graph) GetQuestion(todo *Todo) string {
	lastMove := g.GetLastMove(todo)
	if todo.Stage != Human || lastMove == nil || lastMove.Move != string(Human) {
		return ""
	}
	return lastMove.Text
}

func (e *Editor) requireAgentName() error {
	if e.actor.GetAgentName() == "" {
		return NewArgumentError("agent", "is required, because the server has no name for you").WithAction(ActionNameAgent)
	}
	return nil
}

// newMoveError reports that todo's stage does not allow operation, and suggests what it does allow.
func (e *Editor) newMoveError(todo *Todo, operation string) error {
	err := NewError(Conflict, "todo %s is %s, so you cannot %s", todo.ID, todo.describeStage(), operation)
	switch {
	case todo.Done && !e.isGated():
		return err.WithAction(ActionReopen)
	case !todo.Done && todo.Stage == "":
		return err.WithAction(ActionClaimFirst)
	case todo.Stage == Human:
		return err.WithAction(ActionWaitForAnswer)
	case !todo.IsClaimed() || todo.Assignee == "" || todo.Assignee == PersonName:
		return err.WithAction(ActionWaitForPerson)
	case todo.Assignee != e.actor.GetAgentName():
		return err.WithAction(ActionUseAgentName, todo.Assignee)
	}
	var moves []string
	for _, allowed := range transitions {
		if slices.Contains(allowed.from, todo.Stage) {
			moves = append(moves, string(allowed.to)+" with "+allowed.noteContent)
		}
	}
	return err.WithAction(ActionAdvance, moves...)
}

func (e *Editor) requireAssignee(todo *Todo, operation string) error {
	err := e.requireAgentName()
	if err == nil && !e.isAssigneeOf(todo) {
		return e.newMoveError(todo, operation)
	}
	return err
}

// moveToStage puts a mutable todo in a stage, and records the move in its thread.
func (e *Editor) moveToStage(todo *Todo, to Stage, noteText string) {
	from := todo.GetStage()
	if from == Backlog && to != Backlog {
		todo.Tags = removeValue(todo.Tags, blockedTag)
	}
	if from == Review && to != Review && todo.Verdict != verdictFail {
		todo.Verdict, todo.VerdictBy = "", "" // it applied to work that has now been sent back
	}
	switch {
	case to == Backlog || to == Queue:
		todo.Assignee, todo.Started, todo.Branch = "", 0, ""
	case (to == Design || to == Build) && todo.Assignee == "":
		todo.Assignee = e.actor.GetAgentName()
		e.markStarted(todo)
	}
	if to != Human {
		todo.AskedFrom = ""
	} else if from != Human {
		todo.AskedFrom = todo.Stage
	}
	if todo.IsCancelled() {
		todo.Cancelled = 0
	}
	todo.Stage, todo.Done, todo.Completed = to.toStored(), false, 0
	e.logMove(todo, string(to), noteText)
}

func (e *Editor) logMove(todo *Todo, to, noteText string) {
	e.appendToLog(&Note{Text: noteText, TodoID: todo.ID, Author: e.actor.GetAgentName(), Move: to})
}

// AdvanceTodo makes one of the assignee's moves.
func (e *Editor) AdvanceTodo(id ID, to Stage, noteText, evidence string) (*Todo, error) {
	todo, err := e.ResolveTodo(id)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(CheckText("note", noteText), CheckText("evidence", evidence), e.requireAssignee(todo, "move it"))
	switch {
	case err != nil:
		return nil, err
	case !slices.ContainsFunc(transitions, func(allowed transition) bool { return allowed.to == to && slices.Contains(allowed.from, todo.Stage) }):
		return nil, e.newMoveError(todo, "move it to "+string(to))
	case to == Review && strings.TrimSpace(evidence) == "":
		return nil, NewError(Conflict, "todo %s cannot go to review without evidence", todo.ID).WithAction(ActionAddEvidence)
	case to == Review && todo.Verdict == verdictFail && e.isGated() && todo.VerdictBy == PersonName:
		return nil, NewError(Conflict, "todo %s cannot go to review until the person who failed it sends it back", todo.ID).WithAction(ActionProposeChange)
	case to == Review && todo.Verdict == verdictFail:
		return nil, NewError(Conflict, "todo %s cannot go to review while its verdict is fail", todo.ID).WithAction(ActionPassVerdict)
	}
	if evidence != "" {
		noteText += EvidenceSeparator + evidence
	}
	todo = e.modifyTodo(todo)
	if to == Backlog && !slices.Contains(todo.Tags, blockedTag) {
		todo.Tags = append(slices.Clip(todo.Tags), blockedTag)
	}
	e.moveToStage(todo, to, noteText)
	return todo, nil
}

// resolveForPerson returns the todo of an operation that only a person may perform.
func (e *Editor) resolveForPerson(id ID, noteText string) (*Todo, error) {
	if !e.actor.IsPerson {
		return nil, NewError(Forbidden, "only a person may make this move").WithAction(ActionWaitForPerson)
	}
	todo, err := e.ResolveTodo(id)
	return todo, cmp.Or(err, CheckText("note", noteText))
}

// MoveTodo is a person's move, which may go to any stage.
func (e *Editor) MoveTodo(id ID, to Stage, noteText string) (*Todo, error) {
	todo, err := e.resolveForPerson(id, noteText)
	if err != nil {
		return nil, err
	}
	sendsBack := todo.VerdictBy == PersonName && to != Review && to != Human
	if !todo.Done && todo.GetStage() == to && noteText == "" && !sendsBack {
		return todo, nil
	}
	if (to == Design || to == Build) && todo.Assignee == "" {
		e.addWarning("It is now assigned to %s, so agents will not take it unless it goes 4 hours without a note. Move it to queue to offer it to them.",
			e.actor.GetAgentName())
	}
	todo = e.modifyTodo(todo)
	if sendsBack {
		todo.VerdictBy = ""
	}
	e.moveAsPerson(todo, to, cmp.Or(noteText, "Moved to "+string(to)+"."))
	return todo, nil
}

// moveAsPerson also admits the descendants of a todo that leaves the backlog.
func (e *Editor) moveAsPerson(todo *Todo, to Stage, noteText string) {
	isAdmission := todo.Stage == Backlog && to != Backlog
	e.moveToStage(todo, to, noteText)
	if !isAdmission {
		return
	}
	graph, isDescendant := e.GetGraph(), map[*Todo]bool{}
	for pending := slices.Clone(graph.GetSubtasks(todo)); len(pending) > 0; pending = pending[1:] {
		if !isDescendant[pending[0]] {
			isDescendant[pending[0]] = true
			pending = append(pending, graph.GetSubtasks(pending[0])...)
		}
	}
	for i, other := range e.Todos {
		if isDescendant[other] && !other.Done && other.Stage == Backlog {
			e.moveToStage(e.modifyTodoAt(i), Queue, "Admitted with "+string(todo.ID)+".")
		}
	}
}

// AnswerTodo returns a todo in the human stage to the stage that it came from.
func (e *Editor) AnswerTodo(id ID, answer string) (*Todo, error) {
	todo, err := e.resolveForPerson(id, answer)
	if err != nil {
		return nil, err
	}
	if todo.Done || todo.Stage != Human {
		return nil, NewError(Conflict, "todo %s has no question waiting", todo.ID).WithAction(ActionMoveTodo)
	}
	todo = e.modifyTodo(todo)
	e.moveToStage(todo, cmp.Or(todo.AskedFrom, Queue), answer)
	return todo, nil
}
