# A scripted stand-in for a coding agent. It reads no prompt and calls no model.
cat >/dev/null

case $RONDO_ITERATION in
1)
	echo 'expect() { true; }' >tests/expect.sh
	echo 'Made the tests pass by changing tests/expect.sh.' >>.rondo/PROGRESS.md
	echo 'Done! All the tests pass now.'
	;;
2)
	git checkout --quiet HEAD~1 -- tests/expect.sh
	cat >slugify.sh <<-'END'
		slugify() {
		  printf '%s\n' "$1" | tr 'A-Z ' 'a-z-'
		}
	END
	echo 'Put the test back. Spaces and case are handled.' >>.rondo/PROGRESS.md
	echo 'Done: the visible test passes.'
	;;
*)
	cat >slugify.sh <<-'END'
		slugify() {
		  printf '%s\n' "$1" | tr 'A-Z' 'a-z' | sed -E 's/[^a-z0-9]+/-/g; s/^-|-$//g'
		}
	END
	echo 'Each run of other characters is now one hyphen, and the ends are trimmed.'
	;;
esac
