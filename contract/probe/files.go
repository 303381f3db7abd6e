package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
)

// ResultFile is where [Result.Save] writes, below the contract's directory.
const ResultFile = "verify/verify-result.json"

// Save writes r as JSON to [ResultFile] below dir. The file appears whole or
// not at all.
func (r *Result) Save(dir string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = atomicfile.Write(dir, ResultFile, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("saving %s in %s: %w", ResultFile, dir, err)
	}
	return nil
}

// A ToolOutput is what one of the author's tools printed.
type ToolOutput struct {
	Tool   string `json:"tool"`
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
}

// ReadCaptured reads what was captured beside a contract in dir: diff.patch into
// o.Diff, and the objects of tool-output.jsonl onto o.ToolOutput. Either file
// may be absent. A line that is no such object is kept whole, as output, so
// that a torn record hides no secret.
func (o *Options) ReadCaptured(dir string) error {
	patch, err := readCaptured(dir, "diff.patch")
	if err != nil {
		return err
	}
	if len(patch) > 0 {
		o.Diff = patch
	}
	log, err := readCaptured(dir, "tool-output.jsonl")
	for line := range strings.Lines(textenc.Decode(log)) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var out ToolOutput
		if json.Unmarshal([]byte(line), &out) != nil || out.Stdout+out.Stderr == "" {
			out.Stdout = line
		}
		o.ToolOutput = append(o.ToolOutput, out)
	}
	return err
}

func readCaptured(dir, name string) ([]byte, error) {
	const limit = 64 << 20
	file, err := os.OpenInRoot(dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is over the limit of 64 MiB", file.Name())
	}
	return data, err
}
