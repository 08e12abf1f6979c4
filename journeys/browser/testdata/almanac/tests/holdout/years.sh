. tests/expect.sh
expect 2020-W53-5 2021-01-01
expect 2026-W01-1 2025-12-29
expect 2021-W53-1 error
