package modelapi

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/panel"
)

// ErrBroken marks a connection that failed, or a response that ended early.
// The request is made again.
var ErrBroken = errors.New("no whole response")

// A Body is a response's JSON: the events of a stream, or the one object.
type Body struct {
	Events   []json.RawMessage
	Streamed bool
}

// Each decodes every event as a T, and hands it to visit.
func Each[T any](b Body, visit func(T) error) error {
	for _, data := range b.Events {
		var event T
		if err := json.Unmarshal(data, &event); err != nil {
			return fmt.Errorf("the response is not in this API's format: %w", err)
		}
		if err := visit(event); err != nil {
			return err
		}
	}
	return nil
}

// Unfinished returns the error for a body that never gave a reason to stop.
func (b Body) Unfinished() error {
	if b.Streamed {
		return fmt.Errorf("%w: the stream broke off", ErrBroken)
	}
	return errors.New("the response holds no finished answer")
}

// readBody goes by what came, not by what was asked for or by the content
// type, since servers and gateways get both wrong.
func readBody(r io.Reader, limit int) (Body, error) {
	limited := &io.LimitedReader{R: r, N: int64(limit) + 1}
	body, err := readEvents(bufio.NewReader(textenc.NewReader(limited)))
	if limited.N == 0 {
		return Body{}, fmt.Errorf("%w: the response is over %d bytes", panel.ErrLimit, limit)
	}
	if err != nil {
		return Body{}, err
	}
	for _, event := range body.Events {
		if !json.Valid(event) {
			return Body{}, fmt.Errorf("%w: it is cut short or garbled", ErrBroken)
		}
		if f := FailureIn(event); f != nil {
			return Body{}, f
		}
	}
	return body, nil
}

func readEvents(r *bufio.Reader) (Body, error) {
	first, _, err := r.ReadRune()
	for err == nil && unicode.IsSpace(first) {
		first, _, err = r.ReadRune()
	}
	if err != nil {
		return Body{}, fmt.Errorf("%w: the body is empty", ErrBroken)
	}
	_ = r.UnreadRune() // follows a read
	switch first {
	case '<':
		return Body{}, errors.New("the server sent a web page, not an API response: check the base URL and any proxy")
	case '{', '[':
		data, _ := io.ReadAll(r) // if it is cut short it is not valid
		var list []json.RawMessage
		if first == '[' && json.Unmarshal(data, &list) == nil {
			return Body{Events: list}, nil
		}
		return Body{Events: []json.RawMessage{data}}, nil
	}
	return readStream(r), nil
}

// readStream reads server-sent events until they end, for whatever reason.
// Whether the answer is whole is for its dialect to say.
func readStream(r *bufio.Reader) Body {
	body := Body{Streamed: true}
	var data []byte
	for {
		line, err := r.ReadBytes('\n')
		line = bytes.TrimRight(line, "\r\n")
		value, isData := bytes.CutPrefix(line, []byte("data:"))
		value = bytes.TrimSpace(value)
		done := err != nil || isData && string(value) == "[DONE]"
		if isData && len(value) > 0 && string(value) != "[DONE]" {
			data = append(append(data, value...), '\n')
		}
		if (done || len(line) == 0) && len(data) > 0 {
			body.Events, data = append(body.Events, data), nil
		}
		if done {
			return body
		}
	}
}
