package telegramtest

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"
)

const patience = time.Minute

// Say sends the bot a private message from a user. Each change is made to it first.
func (a *API) Say(user int64, text string, changes ...func(*models.Message)) {
	a.push(func(id int) models.Update {
		m := Message{ID: id, To: user, Text: text}.wire()
		m.From = &models.User{ID: user}
		for _, change := range changes {
			change(m)
		}
		return models.Update{Message: m}
	})
}

// Reply answers one of the bot's messages.
func (a *API) Reply(to Message, text string) {
	a.Say(to.To, text, func(m *models.Message) { m.ReplyToMessage = to.wire() })
}

// Press has a user press the button with a label.
func (a *API) Press(user int64, on Message, label string) {
	a.t.Helper()
	i := slices.IndexFunc(on.Buttons, func(b models.InlineKeyboardButton) bool { return b.Text == label })
	if i < 0 {
		a.t.Fatalf("no button %q among %+v", label, on.Buttons)
	}
	a.push(func(id int) models.Update {
		return models.Update{CallbackQuery: &models.CallbackQuery{
			ID: strconv.Itoa(id), From: models.User{ID: user}, Data: on.Buttons[i].CallbackData,
			Message: models.MaybeInaccessibleMessage{Message: on.wire()},
		}}
	})
}

func (a *API) push(update func(id int) models.Update) {
	a.mu.Lock()
	defer a.changed.Notify()
	defer a.mu.Unlock()
	a.lastID++
	u := update(a.lastID)
	u.ID = int64(a.lastID)
	a.updates = append(a.updates, u)
}

// Flood answers the bot's next message with 429 and a retry_after of one second.
func (a *API) Flood() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.flood = true
}

// Sent returns all that the bot has sent.
func (a *API) Sent() []Message {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.sent)
}

// Expect waits for a message to a user that holds some text, and that no
// earlier call returned.
func (a *API) Expect(user int64, text string) Message {
	a.t.Helper()
	for deadline := time.After(patience); ; {
		_, next := a.changed.Listen()
		for _, m := range a.Sent() {
			if m.To == user && !a.read[m.ID] && strings.Contains(m.Text, text) {
				a.read[m.ID] = true
				return m
			}
		}
		select {
		case <-next:
		case <-deadline:
			for _, m := range a.Sent() {
				a.t.Logf("to %d: %.300q", m.To, m.Text)
			}
			a.t.Fatalf("no message to %d says %q", user, text)
		}
	}
}
