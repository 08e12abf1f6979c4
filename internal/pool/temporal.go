package pool

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"os"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
)

// The names that Temporal knows things by.
const (
	placeWorkflow = "place"
	admitWorkflow = "admit"
	stepActivity  = "step"
	declined      = "declined"
)

func serverQueue(server string) string     { return "rondo-" + server }
func poolQueue(server, pool string) string { return serverQueue(server) + "-pool-" + pool }
func hostQueue(server, id string) string   { return serverQueue(server) + "-host-" + id }

const (
	// warmWait is how long a step waits for the worker that has its workspace.
	warmWait = 2 * time.Second
	// forever stands in where Temporal insists on a limit. Steps have their own.
	forever = 365 * 24 * time.Hour
)

// placement is the input of the place workflow.
type placement struct {
	Ticket ticket `json:"ticket"`
	// Warm, if set, is the queue to try before Pool.
	Warm             string        `json:"warm,omitempty"`
	Pool             string        `json:"pool"`
	HeartbeatTimeout time.Duration `json:"heartbeat_timeout"`
}

// place hands a ticket to one worker, and fails if that worker falls silent.
// It never runs a step again: that is for the rules to decide.
func place(ctx workflow.Context, p placement) error {
	offer := func(queue string, wait time.Duration) error {
		return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			TaskQueue: queue, ScheduleToStartTimeout: wait, StartToCloseTimeout: forever, HeartbeatTimeout: p.HeartbeatTimeout,
			WaitForCancellation: true, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
		}), stepActivity, p.Ticket).Get(ctx, nil)
	}
	if p.Warm != "" {
		if err := offer(p.Warm, warmWait); !notAccepted(err) {
			return err
		}
	}
	for {
		if err := offer(p.Pool, forever); !notAccepted(err) {
			return err
		}
	}
}

func notAccepted(err error) bool {
	if timeout, ok := errors.AsType[*temporal.TimeoutError](err); ok {
		return timeout.TimeoutType() == enumspb.TIMEOUT_TYPE_SCHEDULE_TO_START
	}
	refusal, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && refusal.Type() == declined
}

// decline is an activity's way to pass its ticket on.
func decline(why string) error {
	return temporal.NewApplicationErrorWithOptions(why, declined,
		temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
}

// dial returns a client that connects when it is first used.
func dial(c config.Temporal) (client.Client, error) {
	warnings := slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})
	o := client.Options{
		HostPort: c.Address, Namespace: c.Namespace, Logger: log.NewStructuredLogger(slog.New(warnings)), WorkerHeartbeatInterval: -1,
	}
	if c.APIKey != "" {
		o.Credentials = client.NewAPIKeyStaticCredentials(c.APIKey)
	}
	if c.TLS {
		var err error
		o.ConnectionOptions.TLS, err = tlsConfig(c)
		if err != nil {
			return nil, err
		}
	}
	return client.NewLazyClient(o)
}

func tlsConfig(c config.Temporal) (*tls.Config, error) {
	t := &tls.Config{ServerName: c.ServerName}
	if c.CAFile != "" {
		roots, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, fault.Invalid("temporal.ca_file", "%v", err)
		}
		t.RootCAs = x509.NewCertPool()
		if !t.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fault.Invalid("temporal.ca_file", "%s holds no PEM certificate", c.CAFile)
		}
	}
	if c.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, fault.Invalid("temporal.cert_file", "%v", err)
		}
		t.Certificates = []tls.Certificate{pair}
	}
	return t, nil
}
