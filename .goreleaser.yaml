version: 2
project_name: rondo

before:
  hooks:
    - go run ./internal/cli/manual -release .release

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/rondo/rondo/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - {src: .release/man/*, dst: man, strip_parent: true}
      - {src: .release/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    description: Run your coding agent in loops, and walk away
    maintainer: The Rondo maintainers
    license: Apache-2.0
    section: devel
    dependencies: ["git (>= 1:2.39)", bash]
    contents:
      - {src: .release/man/*, dst: /usr/share/man/man1/}
      - {src: .release/completions/rondo.bash, dst: /usr/share/bash-completion/completions/rondo}
      - {src: .release/completions/_rondo, dst: /usr/share/zsh/vendor-completions/_rondo}
      - {src: .release/completions/rondo.fish, dst: /usr/share/fish/vendor_completions.d/rondo.fish}
      - {src: LICENSE, dst: /usr/share/doc/rondo/copyright}

changelog:
  disable: true
