package account

// The accounts that other code lends.
const (
	GitHub = "gh"
	AWS    = "aws"
	GCloud = "gcloud"
	Azure  = "azure"
	// SessionBus leads to the desktop's keyring. It has no name, so only code can lend it like this.
	SessionBus = "$XDG_RUNTIME_DIR/bus"
	// Keychain holds every login of a Mac. Its clients open these files themselves, and save by replacing one.
	Keychain = "~/Library/Keychains"

	gitHelpers = "~/.git-credentials"
	ssh        = "ssh"
	gnupg      = "~/.gnupg"
)

// account is one of the person's logins or services.
//
// A path may start with "~" or with a variable. A variable that stands alone is read for every path in
// its value, such as a list or a "unix://" address. Only a socket's path may hold a star.
type account struct {
	// name is what --with takes. An account with none is lent by any of its paths, and a hint names the first.
	name string
	// files are made unreadable, and sockets refuse a connection, each with all beneath it.
	files, sockets []string
	// caches are where its tools must write while it is lent, as when they renew a token.
	caches []string
	// variables are removed. A name may end in a star.
	variables []string
	// signs are what its tools print when they find no login, if that names no path or variable.
	signs []string
}

// accounts is the one table of what is closed, and so of what can be lent. The settings of package
// registries, such as ~/.npmrc, are left out on purpose: builds need them.
var accounts = []account{
	{
		name:      GitHub,
		files:     []string{"$XDG_CONFIG_HOME/gh", "~/.config/gh", "$GH_CONFIG_DIR", "~/.config/hub"},
		variables: []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITHUB_PAT", "GITHUB_PERSONAL_*"},
		signs:     []string{"gh auth login", "could not read Username for 'https://github.com"},
	},
	{
		name:  ssh,
		files: []string{"~/.ssh"},
		sockets: []string{
			"$SSH_AUTH_SOCK", "~/.ssh", "/tmp/ssh-*", "~/.1password", "$XDG_RUNTIME_DIR/keyring/ssh", "$XDG_RUNTIME_DIR/gcr/ssh",
			"/private/tmp/com.apple.launchd.*", "/private/var/run/com.apple.launchd.*", "~/Library/Group Containers/2BUA8C4S2C.com.1password",
		},
		variables: []string{"SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_ASKPASS"},
		signs:     []string{"Permission denied (publickey", "Host key verification failed", "connection to your authentication agent"},
	},
	{
		name:   AWS,
		files:  []string{"~/.aws", "$AWS_SHARED_CREDENTIALS_FILE", "$AWS_CONFIG_FILE", "$AWS_WEB_IDENTITY_TOKEN_FILE"},
		caches: []string{"~/.aws/sso/cache", "~/.aws/cli/cache", "~/.aws/login/cache"},
		variables: []string{
			"AWS_ACCESS_KEY*", "AWS_SECRET_*", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN", "AWS_BEARER_TOKEN_*", "AWS_CONTAINER_*",
			"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE",
		},
		signs: []string{"Unable to locate credentials", "Could not load credentials from any providers", "NoCredentialProviders"},
	},
	{
		name: GCloud,
		files: []string{
			"~/.config/gcloud", "$CLOUDSDK_CONFIG", "$GOOGLE_APPLICATION_CREDENTIALS", "$CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE", "~/.boto",
		},
		caches:    []string{"~/.config/gcloud", "$CLOUDSDK_CONFIG"},
		variables: []string{"GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CREDENTIALS", "GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_*"},
		signs:     []string{"gcloud auth login", "default credentials"},
	},
	{
		name:   Azure,
		files:  []string{"~/.azure", "$AZURE_CONFIG_DIR", "$AZURE_FEDERATED_TOKEN_FILE", "$AZURE_CLIENT_CERTIFICATE_PATH"},
		caches: []string{"~/.azure", "$AZURE_CONFIG_DIR"},
		variables: []string{
			"AZURE_CLIENT_*", "AZURE_PASSWORD", "AZURE_FEDERATED_TOKEN_FILE", "AZURE_DEVOPS_EXT_PAT", "AZURE_STORAGE_KEY",
			"AZURE_STORAGE_CONNECTION_STRING", "AZURE_STORAGE_SAS_TOKEN", "ARM_CLIENT_*", "ARM_ACCESS_KEY",
		},
		signs: []string{"az login"},
	},
	{
		name:      "kube",
		files:     []string{"~/.kube", "$KUBECONFIG"},
		caches:    []string{"~/.kube/cache"},
		variables: []string{"KUBECONFIG"},
	},
	{
		name:  "docker",
		files: []string{"~/.docker", "$DOCKER_CONFIG", "$DOCKER_CERT_PATH", "~/.config/containers/auth.json", "$XDG_RUNTIME_DIR/containers"},
		sockets: []string{
			"$DOCKER_HOST", "$CONTAINER_HOST", "/var/run/docker.sock", "/run/docker.sock", "/run/podman", "/run/containerd", "/run/buildkit",
			"$XDG_RUNTIME_DIR/docker.sock", "$XDG_RUNTIME_DIR/podman", "~/.docker", "~/.colima", "~/.lima", "~/.orbstack", "~/.rd",
			"~/Library/Containers/com.docker.docker",
		},
		caches:    []string{"~/.docker/buildx"},
		variables: []string{"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY", "DOCKER_AUTH_CONFIG", "CONTAINER_HOST"},
		signs:     []string{"connect to the Docker daemon", "connect to the docker API", "valid Docker environment"},
	},

	{
		files:     []string{gitHelpers, "$XDG_CONFIG_HOME/git/credentials", "~/.gcm"},
		sockets:   []string{"~/.git-credential-cache", "~/.cache/git/credential", "$VSCODE_GIT_IPC_HANDLE"},
		variables: []string{"GIT_ASKPASS", "VSCODE_GIT_*"},
		signs:     []string{"could not read Username for", "could not read Password for"},
	},
	{files: []string{Netrc, "$NETRC"}, variables: []string{"NETRC"}},
	{files: []string{"$XDG_CONFIG_HOME/glab-cli"}, variables: []string{"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"}},
	{files: []string{"~/.vault-token"}, variables: []string{"VAULT_TOKEN"}},
	{files: []string{gnupg, "$GNUPGHOME"}, sockets: []string{gnupg, "$GNUPGHOME", "$XDG_RUNTIME_DIR/gnupg"}},
	{files: []string{"~/.password-store"}},
	{files: []string{"$XDG_DATA_HOME/keyrings", "$XDG_DATA_HOME/kwalletd"}},
	{files: []string{Keychain}, caches: []string{Keychain}, signs: []string{"No signing certificate", "errSecInternalComponent"}},

	// These start a program outside the sandbox for whoever asks.
	{sockets: []string{"$TMUX_TMPDIR/tmux-$UID", "/tmp/tmux-$UID", "$TMUX"}, variables: []string{"TMUX", "TMUX_PANE"}},
	{sockets: []string{"/run/screen", "~/.screen", "$SCREENDIR"}, variables: []string{"STY"}},
	{sockets: []string{SessionBus, "$DBUS_SESSION_BUS_ADDRESS"}, variables: []string{"DBUS_SESSION_BUS_ADDRESS"}},
	{sockets: []string{"/run/dbus", "/run/systemd/private"}},
	// Editors, terminals and the person's service manager listen here.
	{sockets: []string{"$XDG_RUNTIME_DIR", "/run/user/$UID", "$VSCODE_IPC_HOOK_CLI"}},
}

// usualValues stand in for the variables that are not set.
var usualValues = map[string]string{
	"XDG_CONFIG_HOME": "~/.config", "XDG_DATA_HOME": "~/.local/share",
	"XDG_RUNTIME_DIR": "/run/user/$UID", "TMUX_TMPDIR": "/tmp",
}
