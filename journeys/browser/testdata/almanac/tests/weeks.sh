. tests/expect.sh
expect 2024-W10-3 2024-03-06
expect 2024-W01-1 2024-01-01
