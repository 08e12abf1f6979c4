package session

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestCodesAndSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, w := NewGate("secret"), httptest.NewRecorder()
		prompt, late := gate.Invite("owner"), gate.Invite("owner")
		key, _ := gate.Admit(w, prompt, false)
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.AddCookie(&http.Cookie{Name: gate.cookieName(), Value: "planted"})
		r.Header.Add("Cookie", w.Header().Get("Set-Cookie"))
		r.Header.Set(KeyHeader, key)

		time.Sleep(codeLife)
		if _, ok := gate.Admit(w, late, false); ok {
			t.Error("an old code was admitted")
		}
		if holder, ok := NewGate("secret").Identify(r); !ok || holder.Name != "owner" {
			t.Errorf("the next gate with that secret gives %v, %t", holder, ok)
		}
		time.Sleep(sessionLife)
		if _, ok := gate.Identify(r); ok {
			t.Error("an old session was identified")
		}
	})
}
