package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// A blobReader reads file contents through one git process, started on first
// use. The process ends when its input closes, so it cannot outlive this one.
type blobReader struct {
	dir string
	env []string

	mu     sync.Mutex
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	closed bool
}

func (b *blobReader) read(id string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, errors.New("the snapshot is closed")
	}
	if b.cmd == nil {
		if err := b.start(); err != nil {
			return nil, err
		}
	}
	if _, err := io.WriteString(b.in, id+"\n"); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := b.out.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("the repository lacks the object %s: run git fetch, or git fsck", id)
	}
	data := make([]byte, size+1) // with the newline that follows
	if _, err := io.ReadFull(b.out, data); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return data[:size], nil
}

func (b *blobReader) start() error {
	cmd := exec.Command(settings[0], slices.Concat(settings[1:], []string{"cat-file", "--batch"})...)
	cmd.Dir, cmd.Env = b.dir, slices.Concat(proc.Environ(), environment, b.env)
	proc.Isolate(cmd) // so that Ctrl-C leaves it for the partial report
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd, b.in, b.out = cmd, in, bufio.NewReaderSize(out, 64<<10)
	return nil
}

func (b *blobReader) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	running := b.cmd != nil && !b.closed
	b.closed = true
	if !running {
		return nil
	}
	return errors.Join(b.in.Close(), b.cmd.Wait())
}
