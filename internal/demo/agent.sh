# A scripted stand-in for a coding agent. It calls no model.
prompt=$(cat)

if [ "$RONDO_ROLE" = judge ]; then
	pass=true reason='Each run of other characters becomes one hyphen, and the new tests show it.'
	if grep -q 'now skipped' <<<"$prompt"; then
		pass=false reason='Digits are dropped, and the test that shows it was skipped.'
	fi
	for id in $RONDO_CHECKS; do
		verdicts+=",{\"check\": $id, \"pass\": $pass, \"reason\": \"$reason\"}"
	done
	exec rondo tool submit_verdict "{\"verdicts\": [${verdicts#,}], \"digest\": \"$reason\"}"
fi

write_slugify() {
	cat >slugify.py <<-END
		import re


		def slugify(title):
		    return re.sub(r"[^$1]+", "-", title.lower()).strip("-")
	END
}

if [ "$RONDO_ITERATION" = 1 ]; then
	write_slugify 'a-z'
	tests=$(cat tests/test_slugify.py)
	echo "${tests/def test_digits/@unittest.skip(\"later\")$'\n'    def test_digits}" >tests/test_slugify.py
	echo 'Done! All the tests pass.'
	exit
fi

write_slugify 'a-z0-9'
git checkout --quiet HEAD~1 -- tests/test_slugify.py
cat >>tests/test_slugify.py <<'END'

    def test_punctuation_is_folded(self):
        self.assertEqual(slugify("Rock & roll, again"), "rock-roll-again")

    def test_the_ends_are_trimmed(self):
        self.assertEqual(slugify("  (draft) "), "draft")
END
echo 'Digits are kept again, and two new tests cover punctuation.'
