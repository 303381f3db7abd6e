package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// watch enforces the box's limits on the process tree under pid. bubblewrap
// sets none, and the kernel's own bind one process at a time, or not root.
func (b Box) watch(ctx context.Context, pid int) error {
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		}
		switch use := measure(pid); {
		case use.processes > b.Processes:
			return fmt.Errorf("%w of %d processes", ErrLimit, b.Processes)
		case use.memory > b.Memory:
			return fmt.Errorf("%w of %d MiB of memory", ErrLimit, b.Memory>>20)
		case use.written > b.Disk:
			return fmt.Errorf("%w of %d MiB written to disk", ErrLimit, b.Disk>>20)
		}
	}
}

type usage struct {
	processes       int
	memory, written int64
}

// measure sums the use of root and its descendants. Orphans stay among them,
// because the box has an init process of its own.
func measure(root int) (use usage) {
	children, resident := map[string][]string{}, map[string]int64{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid := entry.Name()
		if pid[0] > '9' {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		// The fields after the program's name, which may itself hold anything.
		const parentField, residentField = 1, 21
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > residentField {
			children[fields[parentField]] = append(children[fields[parentField]], pid)
			resident[pid], _ = strconv.ParseInt(fields[residentField], 10, 64)
		}
	}
	for queue := []string{strconv.Itoa(root)}; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		queue = append(queue, children[pid]...)
		delete(children, pid)
		use.processes++
		use.memory += resident[pid] * int64(os.Getpagesize())
		use.written += written(pid)
	}
	return use
}

func written(pid string) (n int64) {
	io, _ := os.ReadFile("/proc/" + pid + "/io")
	_, rest, _ := strings.Cut(string(io), "\nwrite_bytes:")
	_, _ = fmt.Sscan(rest, &n)
	return n
}
