package service

import (
	"cmp"
	"slices"
	"time"

	"todo-context/internal/datafile"
	"todo-context/internal/project"
)

// These limits bound a page, whatever the store holds.
const (
	// BoardPageSize is the length of a list on its own page.
	BoardPageSize   = 50
	maxColumnCount  = 12
	maxWaitingCount = 5
	maxPinnedCount  = 3
)

// The names of the lists that are not a [project.Column].
const (
	TodosList    = "all"
	SubtasksList = "subtasks"
	NotesList    = "notes"
	PinnedList   = "pinned"
	TagsList     = "tags"
)

// BoardRequest selects a page of the board. Without a project it selects only the list of projects.
type BoardRequest struct {
	ProjectRequest
	TodoID     project.ID
	List       string
	Query      string
	Tag        string
	Offset     int  `arg:"offset"`
	OmitsLists bool // for a page whose content is not in the store
}

// BoardList is the visible part of a column, a search or the log.
type BoardList struct {
	Name  string
	Total int
	Todos []Item[*project.Todo]
	Notes []Item[*project.Note]
	Tags  []project.TagCount
}

// Board is everything on one page, from one snapshot.
type Board struct {
	Revision       datafile.Hash
	Now            time.Time
	Projects       []ProjectOverview // by name, so that activity does not reorder them
	DefaultProject string

	Current      *ProjectOverview // nil for all projects
	UsesWorkflow bool
	NextTodo     *project.Todo
	Todo         *project.Todo // on its own page

	Waiting, Columns []BoardList
	Lists            []BoardList // a search, a todo's subtasks, or one list on its own page
	Pinned, Log      BoardList   // on a todo's page, Log is its thread
}

// GetRevision returns a value that changes whenever the store does, without decoding a project.
func (s *Service) GetRevision() (datafile.Hash, error) {
	snapshot, err := s.store.ReadSnapshot()
	return snapshot.Revision, err
}

// GetBoard returns one page. With an error it still returns the projects, if they can be read.
func (s *Service) GetBoard(request BoardRequest) (Board, error) {
	sc, err := s.beginRead(&request)
	if err != nil {
		return Board{}, err
	}
	list, err := sc.listProjects()
	board := Board{Revision: sc.Revision, Now: sc.now, Projects: list.Projects, DefaultProject: cmp.Or(s.options.Project, s.options.Workspace.RepoFileProject)}
	if err != nil {
		return board, err
	}
	if board.DefaultProject == "" && len(board.Projects) > 0 {
		board.DefaultProject = board.Projects[0].Project.Name
	}
	slices.SortFunc(board.Projects, func(a, b ProjectOverview) int { return cmp.Compare(a.Project.Name, b.Project.Name) })
	if request.Project == "" {
		return board, nil
	}
	err = sc.fillBoard(&board, request)
	return board, err
}

func (sc *scope) fillBoard(board *Board, request BoardRequest) error {
	projects, name, err := sc.selectProjects(request.Project)
	if err != nil {
		return err
	}
	if name != project.AllProjects {
		board.setCurrent(projects[0])
	}
	switch {
	case request.OmitsLists:
	case request.TodoID != "":
		err = sc.fillTodoPage(board, request)
	case request.List != "":
		board.Lists, err = sc.buildLists(projects, request, BoardPageSize, request.List)
	case request.Query != "" || request.Tag != "" || board.Current == nil:
		board.Lists, err = sc.buildLists(projects, request, maxColumnCount, TodosList, NotesList)
	default:
		board.fillOverview(projects[0])
	}
	return err
}

func (b *Board) setCurrent(p *project.Project) {
	b.Current, b.UsesWorkflow = &ProjectOverview{p, p.GetStatistics()}, p.UsesWorkflow()
	b.NextTodo = p.GetOutline().NextTodo
}

func (b *Board) fillOverview(p *project.Project) {
	pinned := p.GetOutline().PinnedNotes
	b.Pinned = BoardList{Name: PinnedList, Total: len(pinned), Notes: newItems(p, selectPage(pinned, 0, maxPinnedCount))}
	recent := p.SelectNotes(defaultCount, func(note *project.Note) bool { return !note.Pinned && note.Move == "" })
	b.Log = BoardList{Name: NotesList, Total: len(p.Log), Notes: newItems(p, recent)}

	graph := p.GetGraph()
	byColumn := map[project.Column][]*project.Todo{project.ColumnDone: slices.Clip(p.GetSortedTodos()[len(p.GetOpenTodos()):])}
	for _, todo := range p.GetOpenTodos() {
		column := graph.GetColumn(todo, b.UsesWorkflow)
		byColumn[column] = append(byColumn[column], todo)
	}
	newList := func(column project.Column, limit int) BoardList {
		return BoardList{Name: string(column), Total: len(byColumn[column]), Todos: newItems(p, selectPage(byColumn[column], 0, limit))}
	}
	for _, column := range project.ListColumns(b.UsesWorkflow) {
		limit := maxColumnCount
		if column == project.Column(project.StatusOpen) {
			limit = BoardPageSize
		}
		b.Columns = append(b.Columns, newList(column, limit))
	}
	for _, column := range project.WaitingColumns {
		if b.UsesWorkflow && (column != project.ColumnParked || byColumn[column] != nil) {
			b.Waiting = append(b.Waiting, newList(column, maxWaitingCount))
		}
	}
}

func (sc *scope) fillTodoPage(board *Board, request BoardRequest) error {
	family, err := sc.listTodos(ListTodosRequest{ProjectRequest: request.ProjectRequest, TodoID: request.TodoID, Limit: 1 + project.MaxListLength})
	if err != nil {
		return err
	}
	todo := family.Todos.Items[0]
	board.setCurrent(todo.Project)
	board.Todo = todo.Record
	board.Lists = []BoardList{{Name: SubtasksList, Total: family.Todos.Total - 1, Todos: family.Todos.Items[1:]}}
	board.Log = BoardList{Name: NotesList, Total: len(family.Thread), Notes: newItems(todo.Project, selectPage(family.Thread, 0, BoardPageSize))}
	slices.Reverse(board.Log.Notes)
	return nil
}

func newItems[R any](p *project.Project, records []R) []Item[R] {
	items := make([]Item[R], len(records))
	for i, record := range records {
		items[i] = Item[R]{p, record}
	}
	return items
}
