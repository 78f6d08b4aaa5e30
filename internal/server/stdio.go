package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeStdio serves one client. When input ends, it answers every call that it has
// read. When ctx ends, it finishes the running call and rejects the queued ones.
func ServeStdio(ctx context.Context, server *mcp.Server, input io.Reader, output io.Writer) error {
	conn := newConnection(output)
	session, err := server.Connect(ctx, conn, nil)
	if err != nil {
		return err
	}
	go readLines(conn, input)
	done := make(chan error, 1)
	go func() { done <- session.Wait() }()
	select {
	case err = <-done:
		return err
	case <-ctx.Done():
	}
	conn.beginShutdown()
	select {
	case err = <-done:
		return err
	case <-time.After(shutdownTimeout): // the client may have stopped reading
		return nil
	}
}

func readLines(conn *connection, input io.Reader) {
	reader := bufio.NewReaderSize(wakeupTimerReader{input, time.AfterFunc(0, func() {})}, 64<<10)
	for {
		line, err := readLine(reader)
		if len(line) > 0 && !conn.enqueueEntries(parseLine(line, conn.acceptsBatches)...) {
			return
		}
		if err != nil {
			conn.endInput(err)
			return
		}
	}
}

// readLine returns the next line, trimmed. Of a line over maxRequestBytes it
// keeps only the start and the end, where the id may be.
func readLine(reader *bufio.Reader) ([]byte, error) {
	const tailBytes = 256
	var line []byte
	for {
		chunk, err := reader.ReadSlice('\n')
		line = append(line, chunk...)
		if len(line) > maxRequestBytes+tailBytes {
			line = append(line[:maxRequestBytes], line[len(line)-tailBytes:]...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > maxRequestBytes+len("\r\n") {
			return line, err
		}
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), err
	}
}

// wakeupTimerReader sets a timer before each read. If a blocking read begins just as the
// garbage collector stops the world, Go 1.27 freezes the whole process until its next timer
// is due, or for a minute, while the client waits for a reply and other writers for the lock.
type wakeupTimerReader struct {
	reader io.Reader
	timer  *time.Timer
}

func (r wakeupTimerReader) Read(buffer []byte) (int, error) {
	r.timer.Reset(50 * time.Millisecond)
	return r.reader.Read(buffer)
}
