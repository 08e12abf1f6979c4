package destination

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func xcrun(ctx context.Context, env []string, lock *os.File, args ...string) ([]byte, error) {
	out, err := run(ctx, defaultTimeLimit, env, lock, append([]string{"xcrun"}, args...)...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("xcrun is not on the PATH; Apple simulators and devices need a Mac with Xcode")
	}
	return out, err
}

func appleDestination(udid, what string) Destination {
	return Destination{ID: udid, About: fmt.Sprintf("%s. Give xcodebuild -destination id=%s", what, udid)}
}

// simulators manages Apple's simulators with simctl.
type simulators struct{ env []string }

// inventory is the output of "simctl list --json".
type inventory struct {
	DeviceTypes []deviceType `json:"devicetypes"`
	Runtimes    []struct {
		Identifier, Name, Version string
		IsAvailable               bool
		SupportedDeviceTypes      []deviceType
	}
	// Devices is keyed by runtime.
	Devices map[string][]struct {
		UDID, Name, State string
		IsAvailable       bool
	}
}

type deviceType struct {
	Identifier, Name, ProductFamily string
	MinRuntimeVersion               int64
}

func (s simulators) inventory(ctx context.Context) (inv inventory, err error) {
	out, err := xcrun(ctx, s.env, nil, "simctl", "list", "--json")
	if err != nil {
		return inv, err
	}
	if err := json.Unmarshal(out, &inv); err != nil {
		return inv, fmt.Errorf("read simctl's list: %w", err)
	}
	return inv, nil
}

func (simulators) canCreate() bool { return true }

func (simulators) timeLimit() time.Duration { return defaultTimeLimit }

func (s simulators) list(ctx context.Context) ([]Destination, error) {
	inv, err := s.inventory(ctx)
	var found []Destination
	for _, runtime := range slices.Sorted(maps.Keys(inv.Devices)) {
		system := runtime[strings.LastIndex(runtime, ".")+1:]
		for _, d := range inv.Devices[runtime] {
			if d.IsAvailable && !isMade(d.Name) {
				found = append(found, appleDestination(d.UDID, fmt.Sprintf("%s simulator (%s)", d.Name, system)))
			}
		}
	}
	return found, err
}

// create makes the newest iPhone that the newest iOS runtime supports.
func (s simulators) create(ctx context.Context, name string, lock *os.File) (Destination, error) {
	inv, err := s.inventory(ctx)
	if err != nil {
		return Destination{}, err
	}
	var model deviceType
	var runtime, system string
	var newest [3]int
	for _, r := range inv.Runtimes {
		var version [3]int
		_, _ = fmt.Sscanf(r.Version, "%d.%d.%d", &version[0], &version[1], &version[2]) // the last part is optional
		if phone, ok := inv.newestPhone(r.SupportedDeviceTypes); ok && r.IsAvailable && slices.Compare(version[:], newest[:]) > 0 {
			model = phone
			runtime = r.Identifier
			system = r.Name
			newest = version
		}
	}
	if runtime == "" {
		return Destination{}, errors.New(`no iOS runtime is installed; run "xcodebuild -downloadPlatform iOS"`)
	}
	udid, err := xcrun(ctx, s.env, lock, "simctl", "create", name, model.Identifier, runtime)
	return appleDestination(strings.TrimSpace(string(udid)), fmt.Sprintf("%s simulator (%s), new and not yet booted", model.Name, system)), err
}

func (inv inventory) newestPhone(supported []deviceType) (newest deviceType, ok bool) {
	for _, t := range inv.DeviceTypes {
		fits := slices.ContainsFunc(supported, func(s deviceType) bool { return s.Identifier == t.Identifier })
		if fits && t.ProductFamily == "iPhone" && (!ok || t.MinRuntimeVersion > newest.MinRuntimeVersion) {
			newest, ok = t, true
		}
	}
	return newest, ok
}

// remove looks the simulator up by name: after a crash its UDID is not known.
func (s simulators) remove(ctx context.Context, name string) error {
	inv, err := s.inventory(ctx)
	for _, d := range slices.Concat(slices.Collect(maps.Values(inv.Devices))...) {
		if d.Name != name {
			continue
		}
		if d.State != "Shutdown" {
			_, _ = xcrun(ctx, s.env, nil, "simctl", "shutdown", d.UDID) // if it matters, delete says so
		}
		_, failure := xcrun(ctx, s.env, nil, "simctl", "delete", d.UDID)
		err = errors.Join(err, failure)
	}
	return err
}

// devices lists paired Apple devices with devicectl.
type devices struct{ env []string }

func (devices) canCreate() bool { return false }

func (devices) timeLimit() time.Duration { return defaultTimeLimit }

func (devices) create(context.Context, string, *os.File) (Destination, error) {
	return Destination{}, errors.ErrUnsupported
}

func (devices) remove(context.Context, string) error { return nil }

func (s devices) list(ctx context.Context) ([]Destination, error) {
	// devicectl gives JSON only in a file.
	dir, err := os.MkdirTemp("", "rondo-devices-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "devices.json")
	if _, err := xcrun(ctx, s.env, nil, "devicectl", "list", "devices", "--json-output", path); err != nil {
		return nil, err
	}
	var report struct {
		Result struct {
			Devices []struct {
				DeviceProperties     struct{ Name string }
				HardwareProperties   struct{ UDID, Platform string }
				ConnectionProperties struct{ TunnelState string }
			}
		}
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		return nil, fmt.Errorf("read devicectl's list: %w", err)
	}
	var found []Destination
	for _, d := range report.Result.Devices {
		if hardware := d.HardwareProperties; hardware.UDID != "" && d.ConnectionProperties.TunnelState != "unavailable" {
			found = append(found, appleDestination(hardware.UDID, fmt.Sprintf("%s, a real %s device", d.DeviceProperties.Name, hardware.Platform)))
		}
	}
	return found, nil
}
