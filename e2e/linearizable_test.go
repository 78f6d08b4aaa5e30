package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
)

// modelInput is one call in a history. The model's state is the sorted todo
// titles: if their order were part of it, one delayed create would make the search exponential.
type modelInput struct{ tool, title string }

var todoListModel = porcupine.Model{
	Init:  func() any { return []string(nil) },
	Equal: func(a, b any) bool { return slices.Equal(a.([]string), b.([]string)) },
	Step: func(state, input, output any) (bool, any) {
		titles, call := state.([]string), input.(modelInput)
		switch call.tool {
		case "create_todo":
			return true, slices.Sorted(slices.Values(append(slices.Clone(titles), call.title)))
		case "delete_todo":
			remaining := slices.DeleteFunc(slices.Clone(titles), func(title string) bool { return title == call.title })
			return output == slices.Contains(titles, call.title), remaining
		}
		return slices.Equal(slices.Sorted(slices.Values(output.([]string))), titles), titles
	},
}

func TestConcurrentCallsAreLinearizable(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t).writeStore(`{"projects":{"app":{}}}`)
	firstServer, secondServer := env.startHTTP(), env.startHTTP()
	clients := []*mcpClient{env.startStdio(), env.startStdio(), firstServer.connectClient(), firstServer.connectClient(), secondServer.connectClient(), secondServer.connectClient()}
	histories := make([][]porcupine.Operation, len(clients))
	var clock atomic.Int64
	runWorkers(t, len(clients), func(t *testing.T, i int) {
		c, random := clients[i].withTest(t), rand.New(rand.NewPCG(7, uint64(i)))
		var listed records
		for n := range 120 {
			op := porcupine.Operation{ClientId: i, Call: clock.Add(1)}
			choice := random.IntN(4)
			switch {
			case choice == 0:
				op.Input = modelInput{"create_todo", fmt.Sprint(i, n)}
				c.createTodo(fmt.Sprint(i, n))
			case choice == 1 && len(listed) > 0: // other clients delete the same todo
				r, err := c.tryTool("delete_todo", args{"todo_id": listed[0].ID})
				requireNoError(t, err)
				op.Input, op.Output = modelInput{"delete_todo", listed[0].Title}, r.Error.Code == ""
			default:
				listed = c.callTool("list_todos", nil).Todos
				op.Input, op.Output = modelInput{tool: "list_todos"}, listed.getTexts()
			}
			op.Return = clock.Add(1)
			histories[i] = append(histories[i], op)
		}
	})
	history := slices.Concat(histories...)
	if !porcupine.CheckOperations(todoListModel, history) {
		t.Fatalf("history is not linearizable: %+v", history)
	}
	assertCreationOrder(t, history)
	end := clock.Load()
	invalidRead := porcupine.Operation{Input: modelInput{tool: "list_todos"}, Output: []string{"never created"}, Call: end + 1, Return: end + 2}
	assertEqual(t, "the model accepts an invalid read", porcupine.CheckOperations(todoListModel, append(history[:0:0], invalidRead)), false)
}

// assertCreationOrder checks that no list has a todo before one whose creation had returned earlier.
func assertCreationOrder(t *testing.T, history []porcupine.Operation) {
	t.Helper()
	creations := map[string]porcupine.Operation{}
	for _, op := range history {
		if call := op.Input.(modelInput); call.tool == "create_todo" {
			creations[call.title] = op
		}
	}
	for _, op := range history {
		titles, _ := op.Output.([]string)
		var latestCall int64
		for _, title := range titles {
			latestCall = max(latestCall, creations[title].Call)
			if creations[title].Return < latestCall {
				t.Fatalf("%q is listed after a todo that was created later: %q", title, titles)
			}
		}
	}
}
