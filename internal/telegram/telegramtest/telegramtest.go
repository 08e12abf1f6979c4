// Package telegramtest is a stand-in for the Telegram Bot API, on loopback. It
// refuses what the real one documents that it refuses, and lets a test play
// the people who talk to the bot. It knows nothing of Rondo.
package telegramtest

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"

	"github.com/rondo/rondo/internal/broadcast"
)

// Token is the only token that the stand-in accepts.
const Token = "123456:stand-in-token"

// API is a running stand-in. Anything that it has to refuse fails the test.
type API struct {
	URL string
	t   testing.TB

	changed broadcast.Signal
	mu      sync.Mutex
	lastID  int
	updates []models.Update
	sent    []Message
	read    map[int]bool
	// flood makes the next message start a wait, which lasts until quiet.
	flood bool
	quiet time.Time
}

// Message is one that the bot sent, as it stands after any edits.
type Message struct {
	ID         int
	To         int64
	HTML, Text string
	Buttons    []models.InlineKeyboardButton
}

// Start starts a stand-in that lasts as long as the test.
func Start(t testing.TB) *API {
	a := &API{t: t, read: map[int]bool{}}
	server := httptest.NewServer(http.HandlerFunc(a.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	a.URL = server.URL
	return a
}

type response struct {
	OK          bool           `json:"ok"`
	Result      any            `json:"result,omitempty"`
	Code        int            `json:"error_code,omitempty"`
	Description string         `json:"description,omitempty"`
	Parameters  map[string]int `json:"parameters,omitempty"`
}

func (a *API) serve(w http.ResponseWriter, r *http.Request) {
	var res response
	switch method, known := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/"); {
	case !known:
		// Proxies repeat the path in their errors, token and all.
		res = response{Code: http.StatusUnauthorized, Description: "Unauthorized: " + r.URL.Path}
	case method == "getUpdates":
		res = response{OK: true, Result: a.poll(r)}
	default:
		res = a.act(method, r)
	}
	if !res.OK {
		w.WriteHeader(res.Code)
	}
	_ = json.NewEncoder(w).Encode(res)
}

// poll forgets the updates before the offset, and waits for any from it on.
func (a *API) poll(r *http.Request) []models.Update {
	offset, timeout := number(r, "offset"), time.After(time.Duration(number(r, "timeout"))*time.Second)
	for {
		_, next := a.changed.Listen()
		a.mu.Lock()
		a.updates = slices.DeleteFunc(a.updates, func(u models.Update) bool { return u.ID < offset })
		pending := append([]models.Update{}, a.updates...)
		a.mu.Unlock()
		if len(pending) > 0 {
			return pending
		}
		select {
		case <-next:
		case <-timeout:
			return pending
		case <-r.Context().Done():
			return pending
		}
	}
}

func (a *API) act(method string, r *http.Request) response {
	a.mu.Lock()
	defer a.changed.Notify()
	defer a.mu.Unlock()
	result, err := any(true), error(nil)
	switch method {
	case "sendMessage":
		if time.Now().Before(a.quiet) {
			a.t.Error("the bot did not wait for retry_after")
		} else if a.flood {
			a.flood, a.quiet = false, time.Now().Add(time.Second)
		}
		if time.Now().Before(a.quiet) {
			return response{
				Code: http.StatusTooManyRequests, Description: "Too Many Requests: retry after 1", Parameters: map[string]int{"retry_after": 1},
			}
		}
		result, err = a.send(r)
	case "editMessageReplyMarkup":
		result, err = a.editButtons(r)
	case "answerCallbackQuery":
		if len([]rune(r.FormValue("text"))) > 200 {
			err = errors.New("MESSAGE_TOO_LONG")
		}
	case "sendChatAction", "setMyCommands":
	default:
		err = errors.New("method not found")
	}
	if err != nil {
		a.t.Errorf("the Bot API refused %s: %v", method, err)
		return response{Code: http.StatusBadRequest, Description: "Bad Request: " + err.Error()}
	}
	return response{OK: true, Result: result}
}

func (a *API) send(r *http.Request) (*models.Message, error) {
	if r.FormValue("parse_mode") != "HTML" {
		return nil, errors.New("unsupported parse_mode")
	}
	text, badText := Read(r.FormValue("text"))
	buttons, badButtons := readButtons(r.FormValue("reply_markup"))
	if err := errors.Join(badText, badButtons); err != nil {
		return nil, err
	}
	a.lastID++
	m := Message{ID: a.lastID, To: number(r, "chat_id"), HTML: r.FormValue("text"), Text: text, Buttons: buttons}
	a.sent = append(a.sent, m)
	return m.wire(), nil
}

func (a *API) editButtons(r *http.Request) (_ *models.Message, err error) {
	i := slices.IndexFunc(a.sent, func(m Message) bool { return int64(m.ID) == number(r, "message_id") && m.To == number(r, "chat_id") })
	if i < 0 {
		return nil, errors.New("message to edit not found")
	}
	a.sent[i].Buttons, err = readButtons(r.FormValue("reply_markup"))
	return a.sent[i].wire(), err
}

func (m Message) wire() *models.Message {
	return &models.Message{ID: m.ID, Date: int(time.Now().Unix()), Chat: models.Chat{ID: m.To, Type: models.ChatTypePrivate}, Text: m.Text}
}

func number(r *http.Request, field string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(field), 10, 64)
	return n
}
