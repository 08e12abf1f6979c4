. lib/dates.sh
failed=0
trap 'exit $failed' EXIT
expect() {
  got=$(parse_date "$1" 2>/dev/null) || got=error
  if [ "$got" = "$2" ]; then echo "ok    $1"; else echo "FAIL  $1: got $got, want $2"; failed=1; fi
}
