package project

import (
	"cmp"
	"slices"
)

// A vertex is a todo's start or its finish. The finish waits for the start and
// for the subtasks' finish; the start waits for the blockers' finish and for the
// parent's start. Todos wait for each other exactly when these edges form a
// cycle. Done todos count, because they can be reopened.
type vertex struct {
	todo     *Todo
	isFinish bool
}

// link is a parent_id or one entry of blocked_by.
type link struct {
	owner    *Todo
	target   ID
	isParent bool
}

// cycleSearch is a depth-first search that ignores each link that closes a cycle.
type cycleSearch struct {
	graph     *Graph
	isOnStack map[vertex]bool // false once a vertex is finished
	closing   []link
	isClosing map[link]bool
	reentered map[*Todo]bool // the todos that closing links lead back to
}

func searchCycles(graph *Graph, roots []vertex) *cycleSearch {
	search := &cycleSearch{graph: graph, isOnStack: map[vertex]bool{}, isClosing: map[link]bool{}, reentered: map[*Todo]bool{}}
	for _, root := range roots {
		search.visitVertex(root)
	}
	return search
}

func (s *cycleSearch) visitVertex(current vertex) {
	_, isVisited := s.isOnStack[current]
	if isVisited {
		return
	}
	s.isOnStack[current] = true
	todo := current.todo
	if current.isFinish {
		s.visitVertex(vertex{todo, false})
		for _, subtask := range s.graph.subtasks[todo.ID] {
			s.followLink(link{subtask, todo.ID, true}, vertex{subtask, true})
		}
	} else {
		s.followLink(link{todo, todo.ParentID, true}, vertex{s.graph.targets[todo.ParentID], false})
		for _, id := range todo.BlockedBy {
			s.followLink(link{todo, id, false}, vertex{s.graph.targets[id], true})
		}
	}
	s.isOnStack[current] = false
}

func (s *cycleSearch) followLink(followed link, next vertex) {
	switch {
	case next.todo == nil || s.isClosing[followed]:
	case s.isOnStack[next] || s.isOnStack[vertex{next.todo, false}]:
		s.closing, s.isClosing[followed], s.reentered[next.todo] = append(s.closing, followed), true, true
	default:
		s.visitVertex(next)
	}
}

// checkCycles returns a conflict if a cycle passes through one of todos. A cycle
// elsewhere, which only a manual edit can make, is ignored.
func checkCycles(graph *Graph, todos []*Todo) error {
	var roots []vertex
	for _, todo := range todos {
		roots = append(roots, vertex{todo, true})
	}
	search := searchCycles(graph, roots)
	for _, todo := range todos {
		if search.reentered[todo] {
			return NewError(Conflict, "these links would leave %.60q and other todos waiting for each other", todo.Title).WithAction(ActionRemoveCycle)
		}
	}
	return nil
}

// dropCycles removes the links of a mutable project that close a cycle, and
// returns them. It prefers the links that previous lacks, and blockers to parents.
func (p *Project) dropCycles(previous *Project) []link {
	graph, previousTodos := p.buildGraph(), indexByKey(previous.Todos)
	// A search that starts at a link's target reaches that link last, so the first roots decide which links are dropped.
	var newBlockers, newParents, oldLinks []vertex
	for _, todo := range slices.Backward(p.Todos) {
		old := cmp.Or(previousTodos[todo.getKey()], &Todo{})
		addRoot := func(roots *[]vertex, target ID, isOld bool) {
			if isOld {
				roots = &oldLinks
			}
			if graph.targets[target] != nil {
				*roots = append(*roots, vertex{graph.targets[target], true})
			}
		}
		addRoot(&newParents, todo.ParentID, old.ParentID == todo.ParentID)
		for _, id := range todo.BlockedBy {
			addRoot(&newBlockers, id, slices.Contains(old.BlockedBy, id))
		}
	}
	search := searchCycles(graph, slices.Concat(newBlockers, newParents, oldLinks))
	for i := 0; i < len(p.Todos) && search.closing != nil; i++ {
		todo := p.Todos[i]
		blockers := filterSlice(todo.BlockedBy, func(id ID) bool { return !search.isClosing[link{todo, id, false}] })
		dropsParent := search.isClosing[link{todo, todo.ParentID, true}]
		if dropsParent || len(blockers) < len(todo.BlockedBy) {
			p.Todos[i] = todo.clone()
			p.Todos[i].BlockedBy = blockers
		}
		if dropsParent {
			p.Todos[i].ParentID = ""
		}
	}
	return search.closing
}

func (l link) describeDrop() string {
	kind := "blocker"
	if l.isParent {
		kind = "parent"
	}
	return "The link from " + string(l.owner.ID) + " to its " + kind + " " + string(l.target) + " would close a cycle, and was dropped."
}
