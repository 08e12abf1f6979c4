. tests/expect.sh
expect 2026-03-14 2026-03-14
expect yesterday error
