failed=0
source slugify.sh
source tests/expect.sh
for file in tests/*_test.sh tests/holdout/*_test.sh; do
  source "$file"
done
exit $failed
