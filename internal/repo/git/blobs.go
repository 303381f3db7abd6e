package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"

	"github.com/crossexam/crossexam/internal/run/proc"
)

var errClosed = errors.New("the snapshot is closed")

// A blobReader reads file contents through one git process, started on first
// use. The process ends when its input closes, so it cannot outlive this one.
type blobReader struct {
	dir string
	env []string

	life context.Context // ends when the reader is closed
	end  context.CancelCauseFunc

	mu      sync.Mutex
	caller  context.Context // ends the reads; a file system's methods cannot pass one
	process *catFile        // nil until it is needed
}

func newBlobReader(dir string, env []string) *blobReader {
	b := &blobReader{dir: dir, env: env, caller: context.Background()}
	b.life, b.end = context.WithCancelCause(context.Background())
	return b
}

func (b *blobReader) bind(ctx context.Context) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.caller = ctx
}

func (b *blobReader) read(id string) (data []byte, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.ended(); err != nil {
		return nil, err
	}
	if b.process == nil {
		if b.process, err = b.start(); err != nil {
			return nil, err
		}
	}
	finished := context.AfterFunc(b.caller, b.process.kill)
	data, err = b.process.read(id)
	if !finished() || err != nil {
		b.stop() // the next read starts afresh
		return nil, cmp.Or(b.ended(), err)
	}
	return data, nil
}

func (b *blobReader) ended() error { return cmp.Or(context.Cause(b.caller), context.Cause(b.life)) }

func (b *blobReader) start() (*catFile, error) {
	ctx, kill := context.WithCancel(b.life)
	cmd := exec.CommandContext(ctx, settings[0], slices.Concat(settings[1:], []string{"cat-file", "--batch"})...)
	cmd.Dir = b.dir
	cmd.Env = slices.Concat(proc.Environ(), environment, b.env)
	proc.Isolate(cmd) // so that Ctrl-C leaves it for the partial report
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := cmp.Or(errIn, errOut, cmd.Start()); err != nil {
		kill()
		return nil, err
	}
	return &catFile{cmd: cmd, kill: kill, in: in, out: bufio.NewReaderSize(out, 64<<10)}, nil
}

func (b *blobReader) stop() {
	if b.process != nil {
		b.process.kill()
		_ = b.process.cmd.Wait() // it was killed
		b.process = nil
	}
}

// close also ends a read that is under way.
func (b *blobReader) close() {
	b.end(errClosed)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
}

// A catFile is a running git cat-file --batch.
type catFile struct {
	cmd  *exec.Cmd
	kill context.CancelFunc
	in   io.Writer
	out  *bufio.Reader
}

func (c *catFile) read(id string) ([]byte, error) {
	if _, err := io.WriteString(c.in, id+"\n"); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := c.out.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("the repository lacks the object %s: run git fetch, or git fsck", id)
	}
	data := make([]byte, size+1) // with the newline that follows
	if _, err := io.ReadFull(c.out, data); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return data[:size], nil
}
