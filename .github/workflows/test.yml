# Runs the tests that need no more than the runner has; the others skip. .ci/run decides what lands.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go vet ./...

      # This comes first, since every other failure may follow from it.
      - name: Try the sandbox
        env:
          RONDO_TEST_STRICT: "1"
        run: go test ./journeys -run 'TestScripts/doctor$' -v

      # A Mac's own TMPDIR is too long for sockets, lies behind a link, and is writable in the sandbox.
      - name: Test
        if: ${{ !cancelled() }}
        run: |
          mkdir "$RUNNER_TEMP/t"
          TMPDIR="$RUNNER_TEMP/t" go test -timeout 60m ./...
