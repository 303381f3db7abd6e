package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"maps"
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
	elders := map[string]bool{}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		}
		switch use := measure(pid, elders); {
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
//
// Elders are the processes that started before root, and so cannot descend from
// it. They are most of a machine's, and are read only once.
func measure(root int, elders map[string]bool) (use usage) {
	children, resident := map[string][]string{}, map[string]int64{}
	origin, _ := readStatus(strconv.Itoa(root))
	pids := processIDs()
	maps.DeleteFunc(elders, func(pid string, _ bool) bool { return !pids[pid] }) // the id may be used again
	for pid := range pids {
		if elders[pid] {
			continue
		}
		if s, ok := readStatus(pid); ok {
			elders[pid] = s.started < origin.started
			children[s.parent] = append(children[s.parent], pid)
			resident[pid] = s.resident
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

func processIDs() map[string]bool {
	pids := map[string]bool{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if entry.Name()[0] <= '9' {
			pids[entry.Name()] = true
		}
	}
	return pids
}

type status struct {
	parent            string
	started, resident int64 // in clock ticks, and in pages
}

func readStatus(pid string) (s status, ok bool) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	// The fields after the program's name, which may itself hold anything.
	const parentField, startedField, residentField = 1, 19, 21
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= residentField {
		return s, false
	}
	s.parent = fields[parentField]
	s.started, _ = strconv.ParseInt(fields[startedField], 10, 64)
	s.resident, _ = strconv.ParseInt(fields[residentField], 10, 64)
	return s, true
}

func written(pid string) (n int64) {
	io, _ := os.ReadFile("/proc/" + pid + "/io")
	_, rest, _ := strings.Cut(string(io), "\nwrite_bytes:")
	_, _ = fmt.Sscan(rest, &n)
	return n
}
