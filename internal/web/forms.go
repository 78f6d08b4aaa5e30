package web

import (
	"context"
	"encoding/json/v2"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"todo-context/internal/project"
	"todo-context/internal/service"
	"todo-context/internal/toolargs"
)

// originalPrefix starts the name of a field that holds a part of the todo as the page showed it.
const originalPrefix = "was."

// registerForms lists all that a form can do. A form's fields are those of its request.
func (s *site) registerForms(mux *http.ServeMux) {
	mux.Handle("POST /board/add", handleWrite(s, s.service.CreateTodo))
	mux.Handle("POST /board/edit", handleWrite(s, s.service.UpdateTodo))
	mux.Handle("POST /board/link", handleWrite(s, s.service.ChangeLink))
	mux.Handle("POST /board/arrange", handleWrite(s, s.service.ArrangeTodo))
	mux.Handle("POST /board/move", handleWrite(s, s.service.MoveTodo))
	mux.Handle("POST /board/complete", handleWrite(s, s.service.CompleteTodos))
	mux.Handle("POST /board/delete", handleWrite(s, s.service.DeleteTodo))
	mux.Handle("POST /board/answer", handleWrite(s, s.service.AnswerTodo))
	mux.Handle("POST /board/note", handleWrite(s, s.service.AppendNote))
	mux.Handle("POST /board/pin", handleWrite(s, s.service.PinNote))
	mux.Handle("POST /board/sign-off", handleWrite(s, s.service.SetSignOff))
	mux.Handle("POST /board/undo", handleForm(s, s.undoChange))
}

func handleWrite[Request any](s *site, write func(context.Context, project.Actor, Request) (service.WriteResult, error)) http.HandlerFunc {
	return handleForm(s, func(ctx context.Context, request Request) (toast, error) {
		result, err := write(ctx, s.actor, request)
		if err != nil {
			return toast{}, err
		}
		return newToast(result), nil
	})
}

// handleForm sends the board's script the toast, and redirects any other client to a page that shows it.
func handleForm[Request any](s *site, submit func(context.Context, Request) (toast, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, err := decodeForm[Request](r)
		if err != nil {
			s.serveError(w, r, err)
			return
		}
		result, err := submit(r.Context(), request)
		if err != nil {
			s.serveError(w, r, err)
			return
		}
		toastID := s.toasts.addToast(result)
		location, leavesPage := buildURL(result.Project), r.Form.Has("leave")
		if !leavesPage {
			location = getReturnURL(r, location)
		}
		if leavesPage || !isScriptRequest(r) {
			w.Header().Set("Location", location+"&toast="+string(toastID))
		}
		if isScriptRequest(r) {
			s.renderTemplate(w, http.StatusOK, "toast", result)
		} else {
			w.WriteHeader(http.StatusSeeOther)
		}
	}
}

func (s *site) undoChange(ctx context.Context, request service.UndoRequest) (toast, error) {
	if len(request.ChangeIDs) != 1 {
		return toast{}, project.NewArgumentError("change_id", "must be one id")
	}
	original := s.toasts.findToast(request.ChangeIDs[0])
	if original == nil && !s.hasHistory() {
		return toast{}, project.NewError(project.Forbidden, "this server undoes only the latest changes that were made on its board")
	}
	report, err := s.service.Undo(ctx, s.actor, request)
	result := toast{Project: request.Project, Message: report.Message, Warnings: report.Warnings}
	if original != nil {
		result.Message = "Undone: " + original.Message
	}
	return result, err
}

func isScriptRequest(r *http.Request) bool { return r.Header.Get("X-Requested-With") != "" }

// getReturnURL returns the page that the form was on. Only the Referer's query is used, so the result is always on this site.
func getReturnURL(r *http.Request, fallback string) string {
	referrer, err := url.Parse(r.Referer())
	if err != nil || referrer.Path != "/board" {
		return fallback
	}
	query := referrer.Query()
	query.Del("toast")
	return "/board?" + query.Encode()
}

// splitForm separates a form's own fields from the originals. Of two originals the later counts, because a conflict appends the current value.
func splitForm(form url.Values) (fields, originals map[string]string) {
	fields, originals = map[string]string{}, map[string]string{}
	lineBreaks := strings.NewReplacer("\r\n", "\n") // browsers send each one as CRLF
	for name, values := range form {
		originalName, isOriginal := strings.CutPrefix(name, originalPrefix)
		if isOriginal {
			originals[originalName] = lineBreaks.Replace(values[len(values)-1])
		} else {
			fields[name] = lineBreaks.Replace(values[0])
		}
	}
	return fields, originals
}

// decodeForm omits each field that equals its original, so that a new title neither reverts
// nor conflicts with an agent's new description. The other originals are the precondition.
func decodeForm[Request any](r *http.Request) (request Request, err error) {
	err = r.ParseForm()
	if err != nil {
		return request, project.NewError(project.InvalidArgument, "the form cannot be parsed: %v", err)
	}
	fields, originals := splitForm(r.Form)
	for name, original := range originals {
		value, isPosted := fields[name]
		switch {
		case isPosted && value == original:
			delete(fields, name)
			delete(originals, name)
		case isPosted && strings.TrimSpace(value) == "":
			fields["clear"] += name + ","
		}
	}
	conditional, isConditional := any(&request).(service.ConditionalRequest)
	if isConditional {
		*conditional.GetPrecondition() = project.Precondition{TodoID: project.ID(fields["todo_id"]), Fields: originals}
	}
	encoded, err := json.Marshal(fields)
	if err != nil {
		return request, project.NewError(project.InvalidArgument, "the form is not valid UTF-8")
	}
	_, err = toolargs.DecodeArguments(encoded, &request)
	return request, err
}

// serveAttachment always sends a download, because an agent chose the name and the content.
func (s *site) serveAttachment(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	var request service.AttachmentRequest
	request.Project, request.TodoID, request.Name = query.Get("project_name"), project.ID(query.Get("todo_id")), query.Get("name")
	attachment, err := s.service.GetAttachment(request)
	if err != nil {
		s.serveError(w, r, err)
		return
	}
	content, err := attachment.DecodeContent()
	if err != nil {
		s.serveError(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": attachment.Name}))
	_, _ = w.Write(content) // fails only if the client has disconnected
}
