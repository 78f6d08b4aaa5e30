package service

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"todo-context/internal/project"
	"todo-context/internal/search"
)

// indexCache keeps a search index for each project that has been searched. A search first updates them, which costs only what changed.
type indexCache struct {
	mutex   sync.Mutex
	indexes map[string]projectIndex
}

type projectIndex struct {
	todos *search.Index[*project.Todo]
	notes *search.Index[*project.Note]
}

// matchQuery returns hits whose corpus is 2i for the todos of projects[i], and 2i+1 for its notes.
func (c *indexCache) matchQuery(data *project.Data, projects []*project.Project, query string) []search.Hit {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.indexes == nil {
		c.indexes = map[string]projectIndex{}
	}
	maps.DeleteFunc(c.indexes, func(name string, _ projectIndex) bool { return data.GetEntry(name) == nil })
	var corpora []search.Corpus
	for _, p := range projects {
		index, isCached := c.indexes[p.Name]
		if !isCached {
			index = projectIndex{search.NewIndex(false, getTodoText), search.NewIndex(true, getNoteText)}
			c.indexes[p.Name] = index
			var building sync.WaitGroup // only the first pass is worth a second core
			building.Go(func() { index.notes.SyncDocuments(p.Log) })
			index.todos.SyncDocuments(p.Todos)
			building.Wait()
		}
		index.todos.SyncDocuments(p.Todos)
		index.notes.SyncDocuments(p.Log)
		corpora = append(corpora, index.todos, index.notes)
	}
	return search.MatchQuery(query, corpora...)
}

func getTodoText(todo *project.Todo) (title, body string) {
	return todo.Title, appendTags(todo.Description, todo.Tags)
}

func getNoteText(note *project.Note) (title, body string) {
	return "", appendTags(note.Text, note.Tags)
}

func appendTags(text string, tags []string) string {
	if len(tags) == 0 {
		return text
	}
	return text + "\n" + strings.Join(tags, " ")
}

// rankRecords returns the records whose id is the query and the notes on such a todo, followed by those that match its words.
func (sc *scope) rankRecords(s selection, query string) (Page[*project.Todo], Page[*project.Note]) {
	id := project.ID(query)
	var todosByID []Item[*project.Todo]
	var notesByID, thread []Item[*project.Note]
	for i := 0; i < len(s.projects) && !strings.Contains(query, " "); i++ {
		p := s.projects[i]
		todo, note := p.FindTodo(id), p.FindNote(id)
		if todo != nil && s.matcher.MatchTodo(p, todo) {
			todosByID = append(todosByID, Item[*project.Todo]{p, todo})
			for _, note := range p.GetThread(id) {
				if s.matcher.MatchNote(note) && note.ID != id {
					thread = append(thread, Item[*project.Note]{p, note})
				}
			}
		}
		if note != nil && s.matcher.MatchNote(note) {
			notesByID = append(notesByID, Item[*project.Note]{p, note})
		}
	}
	var todoHits, noteHits []search.Hit
	positions := map[*project.Project]map[project.ID]int32{}
	hits := search.RedirectHits(sc.indexes.matchQuery(sc.Data, s.projects, query), func(hit search.Hit) int32 {
		p, position := s.projects[hit.CorpusIndex/2], hit.Position
		if hit.CorpusIndex%2 == 0 {
			return keepPosition(position, s.matcher.MatchTodo(p, p.Todos[position]) && (todosByID == nil || p.Todos[position].ID != id))
		}
		currentID := p.GetGraph().GetCurrentNoteID(p.Log[position].ID)
		if currentID != p.Log[position].ID {
			if positions[p] == nil {
				positions[p] = indexNotePositions(p)
			}
			position = positions[p][currentID]
		}
		isInThread := thread != nil && p.Log[position].TodoID == id
		return keepPosition(position, s.matcher.MatchNote(p.Log[position]) && currentID != id && !isInThread)
	})
	todoHits = hits[:0]
	for _, hit := range hits {
		if hit.CorpusIndex%2 == 0 {
			todoHits = append(todoHits, hit)
		} else {
			noteHits = append(noteHits, hit)
		}
	}
	todos := newRankedPage(s, todosByID, todoHits, getTodos)
	notes := newRankedPage(s, slices.Concat(notesByID, thread), noteHits, func(p *project.Project) []*project.Note { return p.Log })
	todos.IsFirstByID, notes.IsFirstByID = s.offset < len(todosByID), s.offset < len(notesByID)
	return todos, notes
}

func keepPosition(position int32, isKept bool) int32 {
	if !isKept {
		return -1
	}
	return position
}

func indexNotePositions(p *project.Project) map[project.ID]int32 {
	positions := make(map[project.ID]int32, len(p.Log))
	for i, note := range p.Log {
		positions[note.ID] = int32(i)
	}
	return positions
}

func newRankedPage[R any](s selection, byID []Item[R], hits []search.Hit, getRecords func(*project.Project) []R) Page[R] {
	items := slices.Clone(byID)
	for _, hit := range search.SelectTopHits(hits, s.offset+s.limit) {
		p := s.projects[hit.CorpusIndex/2]
		items = append(items, Item[R]{p, getRecords(p)[hit.Position]})
	}
	page := newPage(s, items)
	page.Total = len(byID) + len(hits)
	return page
}
