package home

import (
	"path/filepath"
	"testing"
)

func TestAMacUsesFoldersWithNoSpaceAndStillFindsAnEarlierHome(t *testing.T) {
	const (
		earlier, dir          = "Library/Application Support/rondo", ".local/share/rondo"
		earlierConfig, config = earlier + "/config.yaml", ".config/rondo/config.yaml"
	)
	for name, c := range map[string]struct {
		files []string
		want  Home
	}{
		"a first run":          {nil, Home{dir, config}},
		"an earlier server":    {[]string{earlier + "/rondo.db", earlierConfig}, Home{earlier, earlierConfig}},
		"an earlier worker":    {[]string{earlier + "/mirrors/x"}, Home{earlier, config}},
		"only settings":        {[]string{earlierConfig}, Home{dir, earlierConfig}},
		"an empty new folder":  {[]string{earlier + "/rondo.db", dir + "/server.log"}, Home{earlier, config}},
		"an old binary, later": {[]string{dir + "/rondo.db", earlier + "/rondo.db"}, Home{dir, config}},
	} {
		user := t.TempDir()
		for _, file := range c.files {
			if err := Save(filepath.Join(user, file), nil); err != nil {
				t.Fatal(err)
			}
		}
		support := filepath.Join(user, "Library", "Application Support")
		want := Home{filepath.Join(user, c.want.Dir), filepath.Join(user, c.want.Config)}
		if got := usual(user, support, support); got != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFoldersThatTheUserChoseAreKept(t *testing.T) {
	if got := usual("/Users/ann", "/data", "/etc"); got != (Home{"/data/rondo", "/etc/rondo/config.yaml"}) {
		t.Errorf("got %+v", got)
	}
}
