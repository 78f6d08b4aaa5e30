// Package web serves /board and /docs. The pages read and write through the
// service, as a person, so they hold no rule of their own.
package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"sync"
	"time"

	"todo-context/internal/project"
	"todo-context/internal/service"
	"todo-context/internal/toolargs"
)

//go:embed templates assets
var embeddedFiles embed.FS

var responseHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Referrer-Policy":        "same-origin", // with no-referrer, our own forms would come from the origin null
	"Cache-Control":          "private, no-cache",
	"X-DNS-Prefetch-Control": "off",
}

type site struct {
	service      *service.Service
	actor        project.Actor
	startTime    time.Time
	toasts       toastCache
	getTemplates func() *template.Template
}

// New returns the pages. Their forms write as actor, and /docs describes tools.
func New(svc *service.Service, actor project.Actor, tools []toolargs.Definition) http.Handler {
	s := &site{service: svc, actor: actor, startTime: time.Now()}
	s.getTemplates = sync.OnceValue(s.parseTemplates)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /board", s.serveBoard)
	mux.Handle("GET /board/{$}", http.RedirectHandler("/board", http.StatusFound))
	mux.HandleFunc("GET /board/attachment", s.serveAttachment)
	s.registerForms(mux)
	mux.HandleFunc("GET /docs", func(w http.ResponseWriter, _ *http.Request) { s.renderTemplate(w, http.StatusOK, "docs.html", tools) })
	mux.Handle("GET /assets/{file}", http.FileServerFS(embeddedFiles))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range responseHeaders {
			w.Header().Set(name, value)
		}
		mux.ServeHTTP(w, r)
	})
}

func (s *site) parseTemplates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"renderMarkdown": newMarkdownRenderer(),
		"buildURL":       buildURL,
		"formatError":    formatError,
		"formatTime":     formatTime,
		"formatCount":    project.FormatCount,
		"listPriorities": project.Medium.ListChoices,
		"listStages":     func() []project.Stage { return project.Stages },
		"isWritable":     func() bool { return !s.service.IsReadOnly() },
		"isPinned":       s.service.IsPinned,
		"hasHistory":     s.hasHistory,
		"getListTitle":   getListTitle,
	}).ParseFS(embeddedFiles, "templates/*"))
}

// hasHistory is false for a restricted server, because the history reveals deleted text and can reverse what no form can do.
func (s *site) hasHistory() bool { return !s.service.IsReadOnly() && !s.service.IsPinned() }

func (s *site) renderTemplate(w http.ResponseWriter, status int, name string, data any) {
	var page bytes.Buffer
	err := s.getTemplates().ExecuteTemplate(&page, name, data)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // fails only if the client has disconnected
}

// buildURL returns a URL on the board from a project and key-value pairs, without those that are empty or 0.
// Names and ids go in the query, because a path cannot hold "." or "..".
func buildURL(projectName string, pairs ...any) string {
	query := url.Values{"project": {projectName}}
	for i := 0; i < len(pairs); i += 2 {
		value := fmt.Sprint(pairs[i+1])
		if value != "" && pairs[i+1] != any(0) {
			query.Set(pairs[i].(string), value)
		}
	}
	return "/board?" + query.Encode()
}

func formatTime(t project.Time) string {
	local := t.ToLocal()
	switch {
	case t.IsZero():
		return ""
	case local.Year() == time.Now().Year():
		return local.Format("2 Jan, 15:04")
	}
	return local.Format("2 Jan 2006")
}
