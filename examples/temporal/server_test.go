package temporal_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"

	"github.com/crossexam/crossexam/examples/temporal"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

const queue = "reviews"

// TestMain lets the test binary serve as a worker process.
func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == "worker" {
		log.Fatal(serve(os.Args[2], os.Args[3], os.Args[4]))
	}
	m.Run()
}

// serve takes one seat at a time, and leaves a mark for each that it starts.
func serve(address, dir, marks string) error {
	c, err := client.Dial(client.Options{HostPort: address})
	if err != nil {
		return err
	}
	slow := panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		if err := os.WriteFile(filepath.Join(marks, fmt.Sprint(os.Getpid(), "-", a.Seat)), nil, 0o600); err != nil {
			return panel.Reply{}, err
		}
		time.Sleep(3 * time.Second)
		return fake.Finds(defect).Attack(ctx, a)
	})
	w := worker.New(c, queue, worker.Options{MaxConcurrentActivityExecutionSize: 1})
	w.RegisterWorkflow(temporal.Review)
	w.RegisterActivity(&temporal.Worker{Dir: dir, Verifier: verifier(slow, slow, slow)})
	return w.Run(nil)
}

func TestAKilledWorkerCostsNoSeat(t *testing.T) {
	program := os.Getenv("CROSSEXAM_TEMPORAL")
	if program == "" {
		t.Skip("set CROSSEXAM_TEMPORAL to the path of the temporal program, to run against its development server")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	server, err := testsuite.StartDevServer(ctx, testsuite.DevServerOptions{ExistingPath: program, LogLevel: "never"})
	require.NoError(t, err)
	defer func() { assert.NoError(t, server.Stop()) }()

	dir, job := change(t)
	marks := t.TempDir()
	var workers []*exec.Cmd
	for range 2 {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "worker", server.FrontendHostPort(), dir, marks)
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		workers = append(workers, cmd)
	}
	started := func(by string) int {
		found, _ := filepath.Glob(filepath.Join(marks, by+"-*"))
		return len(found)
	}

	review, err := server.Client().ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: queue}, temporal.Review, job)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return started(fmt.Sprint(workers[0].Process.Pid)) > 0 }, time.Minute, 10*time.Millisecond)
	require.NoError(t, workers[0].Process.Kill())
	var report *verify.Report
	require.NoError(t, review.Get(ctx, &report))

	assert.Equal(t, 4, started("*"), "three seats, of which one was started twice")
	sameAsLocal(t, report, verifier(fake.Finds(defect), fake.Finds(defect), fake.Finds(defect)), dir, job)
}
