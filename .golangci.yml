version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, exhaustive, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling, common-false-positives]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    lll:
      line-length: 140
    depguard:
      # Imports only point down: each rule names a layer, and the files that may import it.
      rules:
        command-line:
          list-mode: lax
          files: ["**/internal/**", "!$test", "!**/internal/cli/**"]
          deny:
            - {pkg: github.com/rondo/rondo/internal/cli, desc: it is in a layer above}
        assembly:
          list-mode: lax
          files: ["**/internal/**", "!$test", "!**/internal/cli/**", "!**/internal/server/**"]
          deny:
            - {pkg: github.com/rondo/rondo/internal/server, desc: it is in a layer above}
        faces:
          list-mode: lax
          files: ["**/internal/**", "!$test", "!**/internal/cli/**", "!**/internal/server/**", "!**/internal/tui/**", "!**/internal/web/**", "!**/internal/mcp/**", "!**/internal/telegram/**"]
          deny:
            - {pkg: github.com/rondo/rondo/internal/tui, desc: it is in a layer above}
            - {pkg: github.com/rondo/rondo/internal/web, desc: it is in a layer above}
            - {pkg: github.com/rondo/rondo/internal/mcp, desc: it is in a layer above}
            - {pkg: github.com/rondo/rondo/internal/telegram, desc: it is in a layer above}
        api:
          list-mode: lax
          files: ["**/internal/**", "!$test", "!**/internal/cli/**", "!**/internal/server/**", "!**/internal/tui/**", "!**/internal/web/**", "!**/internal/mcp/**", "!**/internal/telegram/**", "!**/internal/api/**"]
          deny:
            - {pkg: github.com/rondo/rondo/internal/api, desc: it is in a layer above}
        engine:
          list-mode: lax
          files: ["**/internal/**", "!$test", "!**/internal/cli/**", "!**/internal/server/**", "!**/internal/tui/**", "!**/internal/web/**", "!**/internal/mcp/**", "!**/internal/telegram/**", "!**/internal/api/**", "!**/internal/ops/**", "!**/internal/engine/**", "!**/internal/chat/**"]
          allow:
            - github.com/rondo/rondo/internal/chat/rules$
          deny:
            - {pkg: github.com/rondo/rondo/internal/ops, desc: it is in a layer above}
            - {pkg: github.com/rondo/rondo/internal/engine, desc: it is in a layer above}
            - {pkg: github.com/rondo/rondo/internal/chat, desc: it is in a layer above}
        store:
          list-mode: lax
          files: ["**/internal/**", "!$test", "!**/internal/cli/**", "!**/internal/server/**", "!**/internal/tui/**", "!**/internal/web/**", "!**/internal/mcp/**", "!**/internal/telegram/**", "!**/internal/api/**", "!**/internal/ops/**", "!**/internal/engine/**", "!**/internal/chat/**", "!**/internal/store/**"]
          deny:
            - {pkg: github.com/rondo/rondo/internal/store, desc: it is in a layer above}
        executors:
          list-mode: lax
          files: ["**/internal/**", "!$test", "!**/internal/cli/**", "!**/internal/server/**", "!**/internal/tui/**", "!**/internal/web/**", "!**/internal/mcp/**", "!**/internal/telegram/**", "!**/internal/api/**", "!**/internal/ops/**", "!**/internal/engine/**", "!**/internal/chat/**", "!**/internal/store/**", "!**/internal/pool/**", "!**/internal/step/**", "!**/internal/runner/**"]
          deny:
            - {pkg: github.com/rondo/rondo/internal/pool, desc: it is in a layer above}
            - {pkg: github.com/rondo/rondo/internal/step, desc: it is in a layer above}
            - {pkg: github.com/rondo/rondo/internal/runner, desc: it is in a layer above}
        temporal:
          list-mode: lax
          files: ["!$test", "!**/internal/pool/**"]
          deny:
            - {pkg: go.temporal.io, desc: only the pool knows Temporal}
        rules:
          list-mode: lax
          files: ["**/internal/loop/**", "**/internal/chat/rules/**", "**/internal/calendar/**", "**/internal/account/**", "**/internal/prompt/**", "**/internal/spec/**", "**/internal/fault/**", "**/internal/next/**", "**/internal/results/**", "**/internal/tasklist/**", "**/internal/view/**", "**/internal/text/**", "!$test"]
          allow:
            - github.com/rondo/rondo/internal/loop$
            - github.com/rondo/rondo/internal/chat/rules$
            - github.com/rondo/rondo/internal/calendar$
            - github.com/rondo/rondo/internal/account$
            - github.com/rondo/rondo/internal/results$
            - github.com/rondo/rondo/internal/tasklist$
            - github.com/rondo/rondo/internal/spec$
            - github.com/rondo/rondo/internal/fault$
            - github.com/rondo/rondo/internal/next$
            - github.com/rondo/rondo/internal/view$
            - github.com/rondo/rondo/internal/text$
          deny:
            - {pkg: github.com/rondo/rondo, desc: rules import only other rules}
            - {pkg: os, desc: rules do no I/O}
            - {pkg: net, desc: rules do no I/O}
            - {pkg: context, desc: rules do not wait}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
