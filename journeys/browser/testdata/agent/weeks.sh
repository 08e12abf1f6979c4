# parse_date prints a date as YYYY-MM-DD, or fails.
parse_date() {
  case "$1" in
    ????-W??-[1-7]) from_week "${1:0:4}" "${1:6:2}" "${1:9}" ;;
    ????-??-??) date -u -d "$1" +%F ;;
    *) echo "not a date: $1" >&2; return 1 ;;
  esac
}

# Week 1 is the one that holds 4 January.
from_week() {
  local offset=$(( (10#$2 - 1) * 7 + $3 - $(date -u -d "$1-01-04" +%u) ))
  local day=$(date -u -d "$1-01-04 $offset days" +%F)
  if [ "$(date -u -d "$day" +%G)" != "$1" ]; then
    echo "$1 has no week $2" >&2
    return 1
  fi
  echo "$day"
}
