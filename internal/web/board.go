package web

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"todo-context/internal/project"
	"todo-context/internal/service"
)

const historyList = "history"

// boardPage is what the templates of /board read.
type boardPage struct {
	service.Board
	Request       service.BoardRequest
	Project       string         // as stored
	WaitingCounts map[string]int // by project
	WaitingCount  int            // in all projects
	History       *service.History
	Toast         *toast
	ETag          string
	Error         error
}

// listView is a list with the URLs of its neighbouring pages.
type listView struct {
	service.BoardList
	pageLinks
	Cards     []todoView
	NoteViews []noteView
	Scope     string
	IsColumn  bool // cards can be dragged to it
}

type pageLinks struct{ PreviousURL, NextURL, AllURL string }

func (s *site) serveBoard(w http.ResponseWriter, r *http.Request) {
	revision, err := s.service.GetRevision()
	if err == nil && r.Header.Get("If-None-Match") == s.formatETag(string(revision)) {
		w.Header().Set("ETag", r.Header.Get("If-None-Match"))
		w.WriteHeader(http.StatusNotModified)
		return
	}
	query := r.URL.Query()
	request := service.BoardRequest{
		Project: query.Get("project"), TodoID: project.ID(query.Get("todo")),
		List: query.Get("list"), Query: query.Get("q"), Tag: query.Get("tag"),
	}
	request.Offset, _ = strconv.Atoi(query.Get("offset")) // 0 if it is not a number
	request.OmitsLists = request.List == historyList && s.hasHistory()
	page := s.loadPage(r, request)
	if page.Project == "" && page.DefaultProject != "" && !query.Has("new") {
		// The URL names the project, or activity in another would replace the page.
		query.Set("project", page.DefaultProject)
		http.Redirect(w, r, "/board?"+query.Encode(), http.StatusFound)
		return
	}
	page.Toast = s.toasts.findToast(project.ID(query.Get("toast")))
	if page.Revision != "" && page.Toast == nil { // a cached toast would be shown again
		w.Header().Set("ETag", page.ETag)
	}
	s.renderTemplate(w, getStatusCode(page.Error), "board.html", page)
}

func (s *site) loadPage(r *http.Request, request service.BoardRequest) *boardPage {
	page := &boardPage{Request: request, Project: request.Project, WaitingCounts: map[string]int{}}
	page.Board, page.Error = s.service.GetBoard(request)
	page.ETag = s.formatETag(string(page.Revision))
	if page.Current != nil {
		page.Project = page.Current.Project.Name
	}
	for _, overview := range page.Projects {
		count := overview.Project.CountWaiting()
		page.WaitingCounts[overview.Project.Name] = count
		page.WaitingCount += count
	}
	if request.OmitsLists && page.Error == nil && page.Project != "" {
		history, err := s.service.GetHistory(r.Context(), service.HistoryRequest{Project: page.Project, Limit: service.BoardPageSize, Offset: request.Offset})
		page.History, page.Error = &history, err
	}
	return page
}

// formatETag includes the date, because a new day makes todos overdue.
func (s *site) formatETag(revision string) string {
	return fmt.Sprintf(`"%s-%x-%s"`, revision, s.startTime.UnixNano(), time.Now().Format(time.DateOnly))
}

// GetScope returns the list that a search from this page stays within, if any.
func (p *boardPage) GetScope() string {
	if p.Error != nil || p.Request.List == historyList || p.Request.List == service.TagsList {
		return ""
	}
	return p.Request.List
}

// NewListView prepares a list for the templates.
func (p *boardPage) NewListView(list service.BoardList) listView {
	view := listView{BoardList: list, Scope: p.Project}
	for _, item := range list.Todos {
		card := p.NewTodoView(item.Project, item.Record)
		card.ShowsStatus = list.Name == service.TodosList || list.Name == service.SubtasksList
		view.Cards = append(view.Cards, card)
	}
	for _, item := range list.Notes {
		view.NoteViews = append(view.NoteViews, p.newListedNote(item, len(list.Notes)))
	}
	for _, column := range project.ListColumns(p.UsesWorkflow) {
		view.IsColumn = view.IsColumn || p.Current != nil && list.Name == string(column)
	}
	if p.Todo == nil {
		count := len(list.Todos) + len(list.Notes) + len(list.Tags)
		view.pageLinks = p.NewPageLinks(list.Name, count, p.Request.Offset+count < list.Total)
	}
	return view
}

// NewPageLinks returns the links around a page of count items. A list that shares its page links to its own.
func (p *boardPage) NewPageLinks(listName string, count int, hasMore bool) (links pageLinks) {
	buildPageURL := func(offset int) string {
		return buildURL(p.Project, "q", p.Request.Query, "tag", p.Request.Tag, "list", listName, "offset", offset)
	}
	if p.Request.Offset > 0 {
		links.PreviousURL = buildPageURL(max(0, p.Request.Offset-service.BoardPageSize))
	}
	if hasMore && p.Request.List == "" {
		links.AllURL = buildPageURL(0)
	} else if hasMore {
		links.NextURL = buildPageURL(p.Request.Offset + count)
	}
	return links
}

var listTitles = map[string]string{string(project.Human): "Questions", service.TodosList: "Todos"}

func getListTitle(name string) string {
	title, hasTitle := listTitles[name]
	if hasTitle || name == "" {
		return title
	}
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " ")
}
