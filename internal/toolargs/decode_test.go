package toolargs

import (
	"encoding/json/jsontext"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"todo-context/internal/project"
)

type testRequest struct {
	project.TodoFields
	Note   string `arg:"note"`
	Pinned *bool  `arg:"pinned"`
	Limit  int    `arg:"limit"`
}

func decodeAndValidate(arguments string) (request testRequest, err error) {
	_, err = DecodeArguments([]byte(arguments), &request)
	if err == nil {
		err = ValidateRequest(&request)
	}
	return request, err
}

func TestDecodeArgumentsAcceptsWhatClientsSend(t *testing.T) {
	withFields := func(fields project.TodoFields) testRequest { return testRequest{TodoFields: fields} }
	for arguments, expected := range map[string]testRequest{
		`{"Limit":"5","pinned":"True","note":null}`:        {Limit: 5, Pinned: new(true)},
		`{"status":"In Progress","tags":"a, b"}`:           withFields(project.TodoFields{Status: project.StatusInProgress, Tags: []string{"a", "b"}}),
		`{"subtasks":"[WIP] Fix it"}`:                      withFields(project.TodoFields{Subtasks: []project.Subtask{{Title: "[WIP] Fix it"}}}),
		`{"subtasks":["[1]","{name} is empty"]}`:           withFields(project.TodoFields{Subtasks: []project.Subtask{{Title: "[1]"}, {Title: "{name} is empty"}}}),
		`{"note":"It rejects <parameter name=\"due\">"}`:   {Note: `It rejects <parameter name="due">`},
		`{"note":"</note><parameter name=\"timeout\">5"}`:  {Note: `</note><parameter name="timeout">5`},
		`{"note":"</note><pinned>true is what it sends."}`: {Note: `</note><pinned>true is what it sends.`},
		"{\"note\":\"It sent `</note><due>today`.\"}":      {Note: "It sent `</note><due>today`."},
	} {
		actual, err := decodeAndValidate(arguments)
		if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
			t.Errorf("%s: error %v, request (-expected +actual):\n%s", arguments, err, diff)
		}
	}
}

func TestDecodeArgumentsNamesTheInvalidArgument(t *testing.T) {
	for arguments, expected := range map[string]string{
		`{"note":"a</note>\n<parameter name=\"pinned\">true"}`:                                     "note ends in tool-call markup that holds pinned,",
		`{"description":"a</parameter><parameter name=\"priority\">high</parameter>\n<tags>x, y"}`: "holds priority, tags,",
		`{"note":"a\u003c/note\u003e\u003cpinned\u003etrue\u003c/pinned\u003e"}`:                   "holds pinned,",
		`{"subtasks":"[{\"title\":\"One\"},]"}`:                                                    "subtasks looks like JSON",
		`{"subtasks":["{\"title\":\"One\",}"]}`:                                                    "subtasks[0] looks like JSON",
		`{"tags":"['a', 'b']"}`:                                                                    "tags looks like JSON",
		`{"blocked_by":"[a1, a2]"}`:                                                                "blocked_by looks like JSON",
		`{"subtasks":[{"priority":"low"}]}`:                                                        "subtasks[0].title is required",
		`{"status":"paused"}`:                                                                      `status cannot be "paused"`,
	} {
		_, err := decodeAndValidate(arguments)
		if err == nil || project.AsError(err).Code != project.InvalidArgument || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: error %v, expected invalid_argument with %q", arguments, err, expected)
		}
	}
}

func FuzzDecodeArguments(f *testing.F) {
	for _, seed := range []string{`null`, `[]`, `"{\"note\":\"x\"}"`, `{"note":"</a><b>"}`, `{"tags":"[ "}`, `{"subtasks":["a",{"title":1e999},[],7,"[1]"]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		if !jsontext.Value(arguments).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) || arguments != strings.TrimSpace(arguments) {
			t.Skip("no transport passes this on")
		}
		_, err := decodeAndValidate(arguments)
		if err != nil && project.AsError(err).Code != project.InvalidArgument && project.AsError(err).Code != project.TooLarge {
			t.Errorf("unexpected error: %v", err)
		}
	})
}
