package gocache

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rogpeppe/go-internal/cache"
)

// These are the messages that "go doc cmd/go/internal/cacheprog" describes.

type request struct {
	ID       int64
	Command  string
	ActionID []byte
	BodySize int64
}

type response struct {
	ID            int64
	Err           string    `json:",omitzero"`
	KnownCommands []string  `json:",omitzero"`
	Miss          bool      `json:",omitzero"`
	OutputID      []byte    `json:",omitzero"`
	Size          int64     `json:",omitzero"`
	Time          time.Time `json:",omitzero"`
	DiskPath      string    `json:",omitzero"`
}

// serve answers Go's requests until they end.
func serve(s *store, from io.Reader, to io.Writer) error {
	in, out := bufio.NewReaderSize(from, 1<<16), json.NewEncoder(to)
	answer := response{KnownCommands: []string{"get", "put", "close"}}
	for {
		if err := out.Encode(answer); err != nil {
			return err
		}
		r, body, err := readRequest(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		answer = s.answer(r, body)
		answer.ID = r.ID
	}
}

func (s *store) answer(r request, body []byte) response {
	if r.Command == "close" {
		s.trim()
		return response{}
	}
	if len(r.ActionID) != cache.HashSize {
		return response{Err: fmt.Sprintf("the action's ID has %d bytes", len(r.ActionID))}
	}
	if r.Command == "put" {
		stored, err := s.put(cache.ActionID(r.ActionID), body)
		if err != nil {
			return response{Err: err.Error()}
		}
		return response{DiskPath: stored.file}
	}
	found, ok := s.get(cache.ActionID(r.ActionID))
	if !ok {
		return response{Miss: true}
	}
	return response{OutputID: found.OutputID[:], Size: found.Size, Time: found.Time, DiskPath: found.file}
}

func readRequest(in *bufio.Reader) (r request, body []byte, err error) {
	line, err := readLine(in)
	if err != nil {
		return r, nil, err
	}
	if err := json.Unmarshal(line, &r); err != nil || r.BodySize == 0 {
		return r, nil, err
	}
	line, err = readLine(in)
	if err != nil {
		return r, nil, err
	}
	// A body is a JSON string of many megabytes, which encoding/json would be slow to scan.
	body, err = base64.StdEncoding.AppendDecode(nil, bytes.Trim(line, `"`))
	return r, body, err
}

// readLine passes over empty lines.
func readLine(in *bufio.Reader) (line []byte, err error) {
	for len(line) == 0 && err == nil {
		line, err = in.ReadBytes('\n')
		line = bytes.TrimSpace(line)
	}
	return line, err
}
