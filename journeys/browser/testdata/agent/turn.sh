# What the scripted agent does, by its role and the words that it was sent.
pass() { echo >>.rondo/PROGRESS.md; wc -l <.rondo/PROGRESS.md; }
write_weeks() { sed "$1" "$here/weeks.sh" >lib/dates.sh; }

build_weeks() {
  tool "Read lib/dates.sh" cat lib/dates.sh
  case $(pass) in
    1)
      tool "Edit lib/dates.sh" write_weeks 's/ - $(date.*%u)//; /if \[/,/fi/d'
      say "Added a case for week dates, counting days from 4 January." ;;
    2)
      tool "Edit lib/dates.sh" write_weeks '/if \[/,/fi/d'
      tool "bash tests/weeks.sh" bash tests/weeks.sh
      say "Weeks now start on the Monday before 4 January." ;;
    *)
      say 'The held-out tests still fail on `2021-W53-1`. Only some years have a 53rd week, so the result has to be checked against its **ISO year**.'
      tool "Edit lib/dates.sh" write_weeks ''
      tool "Edit docs/formats.md" sed -i '$a- ISO week dates: `2020-W53-5`' docs/formats.md
      tool "Edit tests/weeks.sh" sed -i '$aexpect 2023-W53-1 error' tests/weeks.sh
      tool "bash tests/weeks.sh" bash tests/weeks.sh
      [[ $prompt == *"Accept ISO week dates in ranges"* ]] && tool "bash tests/calendar.sh" hold
      say "A week that a year does not have is now refused." ;;
  esac
}

judge() {
  rondo tool submit_verdict '{"verdicts":[{"check":4,"pass":true,"reason":"`from_week` reports “2021 has no week 53”, which names both the year and the week."}],
    "digest":"`parse_date` now accepts ISO week dates such as `2020-W53-5`, through a new `from_week` helper. Calendar dates behave as before.\n\n### Decided alone\n\n- The short form without a weekday, `2020-W53`, is still refused.\n- A week that the year does not have is an error, and does not roll over."}' >/dev/null
  say "Judged."
}

case $RONDO_ROLE:$prompt in
  judge:*) judge ;;
  prepare:*)
    rondo tool configure_loop '{"check":[{"run":"bash tests/weeks.sh","about":"Week dates parse"}],"hide":["tests/holdout/"]}' >/dev/null
    say "I added one check on week dates, and hid the cases at the turn of the year." ;;
  plan:*) say $'1. Move the messages of `lib/dates.sh` into one table.\n2. Pick a language from `LC_MESSAGES`.\n3. Keep English as the fallback.' ;;
  build:*"ISO week dates"*) build_weeks ;;
  build:*"two-digit"*)
    rondo tool propose_check '{"about":"Years before 1970 still parse","command":"bash tests/calendar.sh | grep -q ok"}' >/dev/null
    rondo tool ask_user '{"question":"Should `69-01-01` mean 1969 or 2069? POSIX says 1969, but the docs promise dates up to 2099."}' >/dev/null
    say "I need a decision." ;;
  build:*"Speed up"*)
    costs=(- 388 401 342 360 351 297 305); n=$(pass)
    tool "Edit cost.txt" sh -c "echo ${costs[n]} >cost.txt"
    say "Tried change $n." ;;
  build:*"changelog"*) tool "Write CHANGELOG.md" sh -c 'echo "# Changes" >CHANGELOG.md'; say "Written." ;;
  build:*) tool "Edit README.md" sh -c 'date +%N >>README.md'; say "I could not find the cause." ;;
  run:*"registry"*) rondo tool report '{"outcome":"failed","summary":"The package registry answered 503 on every try."}' >/dev/null; say "Gave up." ;;
  run:*)
    tool "git log --oneline" git log --oneline
    echo "- Reviewed $(git rev-parse --short HEAD); finding $(wc -l <.rondo/MEMORY.md) is reported." >>.rondo/MEMORY.md
    tool "Edit docs/formats.md" sed -i '$a- Dates are in UTC.' docs/formats.md
    rondo tool report '{"outcome":"ok","summary":"One commit landed, and nothing in it is risky.\n\n- `parse_date` passes its input to `date -d` only after matching a pattern.\n- The docs did not say which zone is used; I added a line."}' >/dev/null
    say "Reviewed one commit." ;;
  chat:*"clean up"*) permit "git branch -D old-parser" && say "Deleted old-parser." || say "Left it alone." ;;
  chat:*"as a table"*)
    tool mcp__rondo__list_loops true
    say $'Form | Example | Accepted | Introduced | Documented | Standard\n-|-|-|-|-|-\nCalendar | 2026-03-14 | Everywhere | Originally | Thoroughly | International\n\nLOOP_NEXT: 1h' ;;
  chat:*"at length"*) say "The beginning. "; for _ in $(seq 40); do say "$(printf '%10000s' More.)"$'\n\n'; done; say "The end." ;;
  chat:*"CI green"*) tool "git status --short" git status --short; say "Not yet: **3 of 4** jobs have passed." ;;
  chat:*) tool "Read lib/dates.sh" cat lib/dates.sh; say $'`parse_date` takes one form today:\n\n```sh\nparse_date 2026-03-14\n```\n\nAnything else fails with *not a date*.' ;;
esac
