package text

import "testing"

func TestShortSlug(t *testing.T) {
	for sentence, want := range map[string]string{
		"Make the answer 42":                    "make-the-answer-42",
		"Make the parser accept ISO week dates": "parser-accept-iso-week",
		"Add a flag to the export command":      "add-flag-export-command",
		"Please make this so and be at that":    "please-make-this-so-and",
		"Pneumonoultramicroscopicsilicosis":     "pneumonoultramicroscopic",
		"修复解析器":                                 "loop",
	} {
		if got := ShortSlug(sentence); got != want {
			t.Errorf("%q gives %q, want %q", sentence, got, want)
		}
	}
}
