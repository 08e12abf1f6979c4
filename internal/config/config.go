// Package config reads the files that people write for Rondo: config.yaml, a
// project's .rondo/config.yaml, the env_file and loop files. It says what they
// mean and where they are wrong. It does not act on them.
package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

// Config is the user's config.yaml. Its maps and slices are shared: read only.
type Config struct {
	Roles `yaml:",inline"`
	// Fallback lists the agents that go on while a new loop's own is at its usage limit. Default:
	// none, so that no work goes to another vendor, or is billed there, unasked.
	Fallback []string `yaml:"fallback"`
	// Agents gives names to "acp:COMMAND" and "cmd:COMMAND" agents. Default: none.
	Agents map[string]string `yaml:"agents"`
	// EnvFile holds variables for work that no terminal started. Default: none,
	// so a key that only a shell exports is missing from scheduled runs.
	EnvFile string `yaml:"env_file"`
	// With lends logins and services to every loop and chat. Default: none. Each one is
	// then in the hands of every agent that runs with nobody watching.
	With  []string `yaml:"with"`
	Queue Queue    `yaml:"queue"`
	// RunSlots is how many scheduled runs go at once. Default: 3. Too few, and
	// runs that fall due together start late.
	RunSlots int `yaml:"run_slots"`
	// DailyBudget caps a day's spend over all loops, in US dollars. Default: nil,
	// for no cap. Too low, and every loop stops until the next day.
	DailyBudget *float64 `yaml:"daily_budget"`
	// DailyTokens caps a day's tokens over all loops. Default: nil, for no cap. It
	// is what holds an agent that reports no cost.
	DailyTokens *int64 `yaml:"daily_tokens"`
	// AllowOverage lets an agent go on past its subscription's limit. Default:
	// false. True bills the extra use with nobody watching.
	AllowOverage bool `yaml:"allow_overage"`
	// LimitPatterns are regular expressions for error texts that mean a usage
	// limit. Default: none. One that is too wide makes loops wait on real failures.
	LimitPatterns []string `yaml:"limit_patterns"`
	Notices       Notices  `yaml:"notices"`
	// Destinations holds providers by name. Default: none but the built-in ones.
	Destinations map[string]Provider `yaml:"destinations"`
	Telegram     Telegram            `yaml:"telegram"`
	Temporal     Temporal            `yaml:"temporal"`
	// Retention is how long a finished loop's transcripts and workspaces are
	// kept. Default: 30d. Too short loses the record; too long fills the disk.
	Retention spec.Duration `yaml:"retention"`
	// CacheLimitGB is what the caches of all projects may take up together, in gigabytes.
	// Default: 10. Too low, and loops download and compile the same things again.
	CacheLimitGB float64 `yaml:"cache_limit_gb"`
}

// CacheLimit returns CacheLimitGB in bytes. The cap keeps a huge number from overflowing.
func (c Config) CacheLimit() int64 { return int64(min(c.CacheLimitGB, 1e6) * 1e9) }

// Queue paces goal loops and pipelines.
type Queue struct {
	// Auto starts queued loops as slots free up. Default: true. When false they
	// wait for "rondo run".
	Auto bool `yaml:"auto"`
	// Slots is how many run at once. Default: 3. Too many starve the machine, so
	// that checks time out, and use up an agent's limit sooner.
	Slots int `yaml:"slots"`
	// MaxAttention is how many may need the person before no more start.
	// Default: 2. Too many, and reviews pile up on a base that has moved on.
	MaxAttention int `yaml:"max_attention"`
}

// Notices says where the person is told. With all off, only the inbox tells them.
type Notices struct {
	// Desktop shows a desktop notification. Default: true.
	Desktop bool    `yaml:"desktop"`
	Webhook Webhook `yaml:"webhook"`
	// Command is a shell line run for each notice, outside the sandbox. Default: none.
	Command string `yaml:"command"`
}

// Webhook is an address that notices are posted to.
type Webhook struct {
	// URL is often a secret. Default: none. Whoever owns it reads every notice.
	URL string `yaml:"url"`
	// Shape defaults to ShapePlain, which Slack refuses.
	Shape Shape `yaml:"shape"`
}

// Shape is the form of a webhook's JSON body.
type Shape string

// The shapes.
const (
	ShapePlain Shape = "plain"
	ShapeSlack Shape = "slack"
)

// Provider is the shell lines that manage one sort of destination. They run
// outside the sandbox.
type Provider struct {
	// About tells the agent what the destination is for. Default: nothing.
	About string `yaml:"about"`
	// List prints the existing destinations. Without it none can be chosen.
	List string `yaml:"list"`
	// Create makes a destination. Without it only existing ones can be used.
	Create string `yaml:"create"`
	// Remove must succeed when the destination is half made or already gone;
	// otherwise a crash leaves one behind.
	Remove string `yaml:"remove"`
	// Timeout bounds each command. Default: 5m. Too short fails every run.
	Timeout spec.Duration `yaml:"timeout"`
}

// Telegram connects a bot. It is off without a token.
type Telegram struct {
	Token string `yaml:"token"`
	// AllowedUsers is required. Each of these ids can run commands on this machine.
	AllowedUsers []int64 `yaml:"allowed_users"`
	// API is the Bot API's address. Default: Telegram's. It is sent the token.
	API string `yaml:"api"`
}

// Temporal sends steps to a pool of workers. It is off without an address.
type Temporal struct {
	Address string `yaml:"address"`
	// Namespace defaults to "default". Workers in another one get no steps.
	Namespace string `yaml:"namespace"`
	// HeartbeatTimeout is how long a worker may be silent. Default: 2m. Too short
	// loses healthy steps when Temporal stalls; too long is slow to replace a worker.
	HeartbeatTimeout spec.Duration `yaml:"heartbeat_timeout"`
	// SnapshotEvery is how often a worker uploads a build's work so far. Default: 3m.
	// Too long, and a lost worker takes more work with it.
	SnapshotEvery spec.Duration `yaml:"snapshot_every"`
	// TLS defaults to false, which is plain text. Each setting below turns it on.
	TLS    bool   `yaml:"tls"`
	APIKey string `yaml:"api_key"`
	// CAFile and ServerName default to the system's roots and the address's host.
	CAFile     string `yaml:"ca_file"`
	ServerName string `yaml:"server_name"`
	// CertFile and KeyFile are the client's pair for mutual TLS. Default: none.
	CertFile string `yaml:"cert_file"`
	KeyFile  string `yaml:"key_file"`
}

// Opens reports whether a NAME=value pair could let its reader into this Temporal.
func (t Temporal) Opens(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	return t.Address != "" && strings.HasPrefix(name, "TEMPORAL_") || t.APIKey != "" && value == t.APIKey
}

// Default returns the settings of a user who has no config.yaml.
func Default() Config {
	return Config{
		Queue:    Queue{Auto: true, Slots: 3, MaxAttention: 2},
		RunSlots: 3,
		Notices:  Notices{Desktop: true, Webhook: Webhook{Shape: ShapePlain}},
		Telegram: Telegram{API: "https://api.telegram.org"},
		Temporal: Temporal{
			Namespace:        "default",
			HeartbeatTimeout: spec.Duration(2 * time.Minute),
			SnapshotEvery:    spec.Duration(3 * time.Minute),
		},
		Retention:    spec.Duration(30 * 24 * time.Hour),
		CacheLimitGB: 10,
	}
}

// Load reads config.yaml. A missing file gives the defaults.
func Load(path string) (Config, error) {
	text, err := readOptional(path)
	if err != nil {
		return Config{}, err
	}
	return parse(path, text)
}

func parse(path, text string) (Config, error) { return configIn(newDocument(path), text) }

func configIn(doc *document, text string) (Config, error) {
	c := Default()
	if err := doc.read(text, &c); err != nil {
		return Config{}, err
	}
	if err := c.validate(doc); err != nil {
		return Config{}, err
	}
	t := &c.Temporal
	t.TLS = t.TLS || t.APIKey+t.CAFile+t.ServerName+t.CertFile != ""
	for _, file := range []*string{&c.EnvFile, &t.CAFile, &t.CertFile, &t.KeyFile} {
		*file = resolvePath(filepath.Dir(doc.name), *file)
	}
	return c, nil
}

func readOptional(path string) (string, error) {
	text, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}

// resolvePath makes a path mean the same whatever folder the server started in.
func resolvePath(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
