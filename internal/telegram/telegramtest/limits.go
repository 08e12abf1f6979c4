package telegramtest

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"
)

// Read returns the text that a message in the HTML parse mode shows, or the
// reason for which the Bot API would refuse it.
func Read(html string) (string, error) {
	var text strings.Builder
	var open []string
	if strings.Count(html, "<") != strings.Count(html, ">") {
		return "", errors.New("can't parse entities: a < or > is not escaped")
	}
	// Like Telegram, XML wants tags closed in order and knows no &nbsp; or its kind.
	for d := xml.NewDecoder(strings.NewReader(html)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", fmt.Errorf("can't parse entities: %w", err)
		}
		switch t := token.(type) {
		case xml.CharData:
			text.Write(t)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.StartElement:
			open = append(open, t.Name.Local)
			if !slices.Contains([]string{"b", "i", "u", "s", "a", "code", "pre", "blockquote"}, t.Name.Local) {
				return "", fmt.Errorf("can't parse entities: unsupported start tag %q", t.Name.Local)
			}
			if len(open) > 1 && (slices.Contains(open, "code") || slices.Contains(open, "pre")) {
				return "", fmt.Errorf("can't parse entities: %v may not be nested", open)
			}
		}
	}
	if strings.TrimSpace(text.String()) == "" {
		return "", errors.New("message text is empty")
	}
	if len(utf16.Encode([]rune(text.String()))) > 4096 {
		return "", errors.New("message is too long")
	}
	return text.String(), nil
}

// readButtons returns the buttons of a reply_markup field.
func readButtons(field string) ([]models.InlineKeyboardButton, error) {
	if field == "" {
		return nil, nil
	}
	var markup models.InlineKeyboardMarkup
	if err := json.Unmarshal([]byte(field), &markup); err != nil {
		return nil, fmt.Errorf("can't parse reply keyboard markup: %w", err)
	}
	buttons := slices.Concat(markup.InlineKeyboard...)
	for _, b := range buttons {
		if b.Text == "" || b.CallbackData == "" || len(b.CallbackData) > 64 {
			return nil, errors.New("BUTTON_DATA_INVALID")
		}
	}
	return buttons, nil
}
