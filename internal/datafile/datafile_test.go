package datafile

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"todo-context/internal/project"
)

func wrapTodos(todos ...string) string {
	return `{"projects":{"app":{"todos":[` + "\n" + strings.Join(todos, ",\n") + "\n]}}}"
}

func decodeApp(t testing.TB, decoder *Decoder, content string) *project.Project {
	t.Helper()
	data, err := decoder.Decode([]byte(content))
	if err != nil {
		t.Fatal(err)
	}
	p, err := data.LoadProject("app")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func encodeProjects(t testing.TB, projects ...*project.Project) string {
	t.Helper()
	encoded, err := EncodeToBytes(project.NewData(projects...))
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// fillFields gives every field of a record a valid value that is not zero.
func fillFields(t *testing.T, record any) {
	values := []any{
		"text", true, project.ID("id"), project.High, project.Time(63e15), project.Date("2027-03-01"), project.Build, []string{"tag"}, []project.ID{"id"},
		[]project.Attachment{{Name: "a", Text: "b", Extra: project.Extra{"size": jsontext.Value("1")}}}, project.Extra{"unknown": jsontext.Value(`{"a":[1.50]}`)},
	}
	for field, value := range reflect.ValueOf(record).Elem().Fields() {
		for _, candidate := range values {
			if reflect.TypeOf(candidate) == field.Type && field.Name != "Line" {
				value.Set(reflect.ValueOf(candidate))
			}
		}
		if value.IsZero() && field.Name != "Line" {
			t.Fatalf("no test value for the type of %s", field.Name)
		}
	}
}

// This fails if a field is added to a record but not to the decoder.
func TestEveryFieldSurvivesARoundTrip(t *testing.T) {
	expected := project.NewProject("app")
	expected.SignOff, expected.Updated, expected.Repositories = true, 63e15, []project.RepositoryLink{{Origin: "a", CloneID: "b"}}
	expected.Tombstones = []project.Tombstone{{ID: "a", Created: 62e15, Deleted: 63e15, Erased: 63e15, IsNote: true}}
	expected.Todos, expected.Log = []*project.Todo{{}}, []*project.Note{{}}
	fillFields(t, expected.Todos[0])
	fillFields(t, expected.Log[0])
	actual := decodeApp(t, new(Decoder), encodeProjects(t, expected))
	if diff := cmp.Diff(expected, actual, cmpopts.IgnoreUnexported(project.Project{})); diff != "" {
		t.Errorf("project (-expected +actual):\n%s", diff)
	}
}

func TestForeignValueUnderANewKeyIsKeptUntilTheFieldIsSet(t *testing.T) {
	for _, member := range []string{
		`"started":"last spring"`, `"started":null`, `"started":"2026-01-05"`, `"cancelled":false`, `"branch":{"name":"main"}`,
		`"related":[1,2]`, `"related":[]`, `"related":[{"id":1}]`, `"related":"a, b"`, `"erased":7`, `"verdict_by":["a"]`,
	} {
		todo := *decodeApp(t, new(Decoder), wrapTodos(`{"title":"a",`+member+`}`)).Todos[0]
		todo.Title, todo.Line = "changed", ""
		edited := todo
		line, err := EncodeTodo(&edited)
		if err != nil || !strings.Contains(line, member) {
			t.Errorf("after another field changed, %s is missing from %s (error %v)", member, line, err)
		}
		todo.Started, todo.Cancelled, todo.Erased, todo.Branch, todo.VerdictBy, todo.Related = 63e15, 63e15, 63e15, "b", "person", []project.ID{"c"}
		line, err = EncodeTodo(&todo)
		key, _, _ := strings.Cut(member, ":")
		if err != nil || strings.Contains(line, member) || strings.Count(line, key) != 1 {
			t.Errorf("after the field was set, %s was not replaced in %s (error %v)", member, line, err)
		}
	}
	const header = `"deleted":true,"repositories":[{"url":"x"}],"updated":"often"`
	encoded := encodeProjects(t, decodeApp(t, new(Decoder), `{"projects":{"app":{"todos":[],`+header+`}}}`))
	if !strings.Contains(strings.Join(strings.Fields(encoded), ""), header) {
		t.Errorf("%s is missing from %s", header, encoded)
	}
}

func TestParseErrorLocatesTheCause(t *testing.T) {
	for content, expected := range map[string]string{
		wrapTodos(`{"title":"a"}`, `{"title":"a","title":"b"}`): "line 3, column 14: this key is repeated",
		wrapTodos(`{"title":"a","x":1,"x":2}`):                  "line 2, column 20: this key is repeated",
		wrapTodos(`{"title":"é","done":"no"}`):                  `line 2, column 21: "done" cannot be read: the value has the wrong type`,
		wrapTodos(`{"id":"a"}`):                                 `line 2, column 1: this record has no "title"`,
		wrapTodos(`7`):                                          "line 2, column 1: a record must be a JSON object",
		wrapTodos("<<<<<<< HEAD"):                               "line 2, column 1: it holds a merge's conflict markers",
		`{"projects":{"app":{"todos":{}}}}`:                     "line 1, column 29: a list of records must be a JSON array",
		`{"version":2,"projects":{}}`:                           "line 1, column 12: format version 2 needs a newer todo-context; this one reads version 1",
	} {
		_, err := DecodeAll([]byte(content))
		if diff := cmp.Diff(expected, fmt.Sprint(err)); diff != "" {
			t.Errorf("error for %s (-expected +actual):\n%s", content, diff)
		}
	}
}

func TestUnchangedRecordsAreSharedBetweenVersions(t *testing.T) {
	a, b, c := `{"id":"a","title":"a"}`, `{"id":"b","title":"b"}`, `{"id":"c","title":"c"}`
	decoder := new(Decoder)
	first := decodeApp(t, decoder, wrapTodos(a, b, c)).Todos
	second := decodeApp(t, decoder, wrapTodos(c, a, `{"id":"b","title":"changed"}`)).Todos
	if second[0] != first[2] || second[1] != first[0] || second[2].Title != "changed" {
		t.Errorf("records = %v, after %v", second, first)
	}
}

// A file is either rejected with a position, or decodes to the same after it is encoded.
func FuzzDecodeAndEncode(f *testing.F) {
	previous := wrapTodos(`{"id":"a","title":"a \"q\" \\","tags":["B"],"related":[1],"x":{"y":["}"]}}`, `{"title":"b","done":true,"completed":"2026-01-01 10:00"}`)
	for _, seed := range []string{
		previous, "{}", "null", "\xff\xfe{\x00}\x00", `{"projects":null}`, `{"projects":{"":null,"a":{"todos":[null]}}}`,
		`{"projects":{"a":{"todos":[{"title":"a","ID":1,"Extra":2,"id":null}],"deleted":[{"id":"a","deleted":"2026-01-01T00:00:00.000Z"}]}}}`,
		`{"projects":{"a":{"context_log":[{"note":"a","timestamp":"0000-01-01T00:00:00+01:00"}]}}}`,
		"{\"projects\":{\"a\":{\"todos\":[{\"title\":\"a\",\n\"created\":\"9999-12-31T23:00:00-05:00\"}]}}}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		reencode := func(decoder *Decoder, content []byte) (string, error) {
			data, err := decoder.Decode(content)
			if err != nil {
				return "", err
			}
			projects, err := data.LoadProjects()
			if err != nil {
				return "", err
			}
			return encodeProjects(t, projects...), nil
		}
		warmDecoder := new(Decoder)
		decodeApp(t, warmDecoder, previous)
		once, err := reencode(new(Decoder), content)
		shared, sharedErr := reencode(warmDecoder, content)
		if shared != once || fmt.Sprint(sharedErr) != fmt.Sprint(err) {
			t.Fatalf("with shared records: %q, %v; without: %q, %v", shared, sharedErr, once, err)
		}
		_, isParseError := errors.AsType[*ParseError](err)
		if isParseError || errors.Is(err, ErrEmpty) {
			return
		}
		twice, secondErr := reencode(new(Decoder), []byte(once))
		if err != nil || secondErr != nil || twice != once {
			t.Fatalf("encoded once: %q, %v; twice: %q, %v", once, err, twice, secondErr)
		}
	})
}
