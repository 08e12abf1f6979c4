version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling, common-false-positives]
  settings:
    depguard:
      rules:
        ground:
          list-mode: lax
          files: ["**/internal/loop/**", "**/internal/calendar/**", "**/internal/prompt/**", "!$test"]
          allow:
            - github.com/rondo/rondo/internal/loop$
            - github.com/rondo/rondo/internal/calendar$
          deny:
            - {pkg: github.com/rondo/rondo, desc: the ground imports only the ground}
            - {pkg: os, desc: rules do no I/O}
            - {pkg: net, desc: rules do no I/O}
            - {pkg: context, desc: rules do not wait}
formatters:
  enable: [gofmt]
