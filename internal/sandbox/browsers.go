package sandbox

import (
	"os"
	"path/filepath"
)

var browserFolders = []string{
	".mozilla", ".config/mozilla", ".config/chromium", ".config/google-chrome", ".config/BraveSoftware", ".config/microsoft-edge",
	".config/vivaldi", "snap/firefox", "snap/chromium", ".var/app/org.mozilla.firefox", ".var/app/org.chromium.Chromium",
	".var/app/com.google.Chrome", "Library/Application Support/Firefox", "Library/Application Support/Google/Chrome",
	"Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge",
}

// browserProfiles returns the folders in which the person's browsers keep their
// session of the web app, with which an agent could approve its own work.
func browserProfiles(userHome string) []string {
	var found []string
	for _, folder := range browserFolders {
		path := filepath.Join(userHome, folder)
		if _, err := os.Stat(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}
