# parse_date prints a date as YYYY-MM-DD, or fails.
parse_date() {
  case "$1" in
    ????-??-??) date -u -d "$1" +%F ;;
    *) echo "not a date: $1" >&2; return 1 ;;
  esac
}
