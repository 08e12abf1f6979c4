package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestSwiftAndXcodebuildAreToldToStartNoSandbox(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "Xcode 26")
	if err := os.Mkdir(bin, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"swift", "xcodebuild"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\nprintf '%s|' \"$@\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	env, err := WrapAppleTools([]string{"PATH=" + bin}, "/c", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const defaults = "-IDEPackageSupportDisableManifestSandbox=YES|-IDEPackageSupportDisablePluginExecutionSandbox=YES|" +
		"-IDECustomDerivedDataLocation=/c/apple/DerivedData|"
	for line, want := range map[string]string{
		"swift test --filter 'a b'": "test|--disable-sandbox|--cache-path|/c/apple/swiftpm|--filter|a b|",
		"swift --version":           "--version|",
		"xcodebuild -version":       "-version|",
		"xcodebuild test": defaults + "-packageCachePath|/c/apple/swiftpm|test|" +
			"ENABLE_USER_SCRIPT_SANDBOXING=NO|OTHER_SWIFT_FLAGS=$(inherited) -disable-sandbox|",
		"xcodebuild -packageCachePath p OTHER_SWIFT_FLAGS=-DCI": defaults + "-packageCachePath|p|OTHER_SWIFT_FLAGS=-DCI|" +
			"ENABLE_USER_SCRIPT_SANDBOXING=NO|OTHER_SWIFT_FLAGS=-DCI -disable-sandbox|",
	} {
		cmd := exec.Command("/bin/sh", "-c", line)
		cmd.Env = env
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", line, got, err)
		}
	}
}
