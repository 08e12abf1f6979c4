# expect WHAT TITLE SLUG
expect() {
  if [ "$(slugify "$2")" != "$3" ]; then
    echo "FAIL: $1"
    failed=1
  fi
}
