slugify() {
  printf '%s\n' "$1"
}
