expect "punctuation is folded" "Rock & roll, again" rock-roll-again
expect "the ends are trimmed" "  (draft) " draft
