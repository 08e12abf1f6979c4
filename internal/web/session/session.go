// Package session signs browsers in. It knows nothing of pages or loops.
//
// A session has two halves. The cookie is out of any script's reach, but a
// browser sends it to every port of the host, such as a development server that
// an agent wrote. The key lives in the page's storage, which belongs to one
// port, and comes back in a header. Neither half is any good alone.
package session

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	// KeyHeader carries the half that is not the cookie.
	KeyHeader = "Rondo-Key"

	codeLife    = 5 * time.Minute
	sessionLife = 30 * 24 * time.Hour
)

// Holder is whom a code or a session was given to.
type Holder struct {
	Name    string    `json:"name"`
	Invited time.Time `json:"invited"`
}

// Gate gives out one-time codes, and sessions in exchange for them. Sessions
// are signed and not stored, so they last for as long as the secret does.
type Gate struct {
	secret string

	mu    sync.Mutex
	codes map[string]Holder
}

// NewGate returns a gate that signs with a secret.
func NewGate(secret string) *Gate { return &Gate{secret: secret, codes: map[string]Holder{}} }

// Invite returns a code that signs a person in, once.
func (g *Gate) Invite(name string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	maps.DeleteFunc(g.codes, func(_ string, h Holder) bool { return !h.within(codeLife) })
	code := rand.Text()
	g.codes[code] = Holder{name, time.Now()}
	return code
}

// Admit spends a code: it sets the cookie, and returns the key for the page to keep.
func (g *Gate) Admit(w http.ResponseWriter, code string, secure bool) (key string, ok bool) {
	g.mu.Lock()
	holder := g.codes[code]
	delete(g.codes, code)
	g.mu.Unlock()
	if !holder.within(codeLife) {
		return "", false
	}
	data, _ := json.Marshal(holder) // A string and a time always encode.
	body := base64.RawURLEncoding.EncodeToString(data)
	http.SetCookie(w, &http.Cookie{
		Name: g.cookieName(), Value: body + "." + g.sign("cookie", body), Path: "/", Expires: holder.Invited.Add(sessionLife),
		HttpOnly: true, Secure: secure, SameSite: http.SameSiteStrictMode,
	})
	return g.sign("key", body), true
}

// Knows reports whether a request has a good cookie, which alone proves nothing.
func (g *Gate) Knows(r *http.Request) bool {
	_, _, ok := g.cookie(r)
	return ok
}

// Identify returns the holder of a request that has both halves.
func (g *Gate) Identify(r *http.Request) (Holder, bool) {
	holder, body, ok := g.cookie(r)
	return holder, ok && g.signed("key", body, r.Header.Get(KeyHeader))
}

// cookie tries each cookie of our name, since another port can plant one.
func (g *Gate) cookie(r *http.Request) (h Holder, body string, ok bool) {
	for _, c := range r.CookiesNamed(g.cookieName()) {
		body, signature, _ := strings.Cut(c.Value, ".")
		data, err := base64.RawURLEncoding.DecodeString(body)
		if g.signed("cookie", body, signature) && err == nil && json.Unmarshal(data, &h) == nil && h.within(sessionLife) {
			return h, body, true
		}
	}
	return Holder{}, "", false
}

// cookieName differs between servers, so that two on one host leave each other's alone.
func (g *Gate) cookieName() string { return "rondo_" + g.sign("name", "")[:8] }

func (g *Gate) sign(use, body string) string {
	mac := hmac.New(sha256.New, []byte(g.secret))
	mac.Write([]byte(use + ":" + body))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (g *Gate) signed(use, body, signature string) bool {
	return hmac.Equal([]byte(signature), []byte(g.sign(use, body)))
}

func (h Holder) within(life time.Duration) bool { return time.Now().Before(h.Invited.Add(life)) }
