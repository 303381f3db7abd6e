package git

import (
	"crypto"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/crossexam/crossexam/internal/repo/tree"
)

// An index is the file .git/index of a copy. It is written here, in version 2 of
// gitformat-index, because git would read every file again to make it.
type index struct {
	dir     string // the copy
	hash    crypto.Hash
	entries tree.Entries // with git's ids
}

// An indexStat is the part of an entry by which git tells that a file is unchanged.
type indexStat struct {
	_, _, ModTime, _ uint32
	_, _, Mode       uint32
	_, _, Size       uint32
}

const (
	longestName = 0x0fff // in an entry's flags
	assumeValid = 0x8000
)

func (x *index) path() string { return filepath.Join(x.dir, ".git", "index") }

// write saves the index, given the files that were converted after they were copied.
func (x *index) write(converted map[string]conversion) error {
	var body []byte
	var count uint32
	for _, name := range slices.Sorted(maps.Keys(x.entries)) {
		if x.entries[name].ID != "" { // a repository with no commit, inside this one, has none
			body = append(body, x.encode(name, converted)...)
			count++
		}
	}
	data := append(binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), count), body...)
	sum := x.hash.New()
	sum.Write(data)
	return os.WriteFile(x.path(), sum.Sum(data), 0o666)
}

func (x *index) encode(name string, converted map[string]conversion) []byte {
	entry := x.entries[name]
	how, isConverted := converted[name]
	stat := indexStat{Mode: modes[entry.Mode]}
	if info, err := os.Lstat(filepath.Join(x.dir, name)); err == nil && (isConverted || info.Size() == entry.Size) {
		stat.ModTime, stat.Size = uint32(info.ModTime().Unix()), uint32(info.Size())
	}
	flags := uint16(min(len(name), longestName))
	if how.filter != "" {
		flags |= assumeValid // the copy's git has no program with which to compare it
	}
	data, _ := binary.Append(nil, binary.BigEndian, stat) // its size is fixed
	data, _ = hex.AppendDecode(data, []byte(entry.ID))    // git printed it
	data = append(binary.BigEndian.AppendUint16(data, flags), name...)
	return append(data, make([]byte, 8-len(data)%8)...)
}
