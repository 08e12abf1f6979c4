// Package token makes and reads the tokens that every call carries. It says
// whose a token is, not what its holder may do.
package token

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/rondo/rondo/internal/spec"
)

// Claim is what an agent's token says of it. The token is good only for as
// long as its step is running or its chat is open, so nothing need revoke it.
type Claim struct {
	Role spec.Role `json:"r,omitempty"`
	Loop string    `json:"l,omitempty"`
	Step string    `json:"s,omitempty"`
	Chat string    `json:"c,omitempty"`
}

// Key is the owner's token, which also signs every other.
type Key string

// Read reads the owner's token.
func Read(path string) (Key, error) {
	data, err := os.ReadFile(path)
	return Key(strings.TrimSpace(string(data))), err
}

// Ensure reads the owner's token, making it first if there is none. It lasts
// across restarts so that a step on a worker can be rejoined.
func Ensure(path string) (Key, error) {
	key, err := Read(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && key == "" {
		key = Key(rand.Text())
		err = os.WriteFile(path, []byte(key+"\n"), 0o600)
	}
	return key, err
}

// Is reports whether a token is the owner's.
func (k Key) Is(token string) bool { return k != "" && hmac.Equal([]byte(k), []byte(token)) }

// Mint returns a token for a claim.
func (k Key) Mint(c Claim) string {
	data, _ := json.Marshal(c) // Strings always encode.
	body := base64.RawURLEncoding.EncodeToString(data)
	return body + "." + k.sign(body)
}

// Verify returns the claim of a token that this key minted.
func (k Key) Verify(token string) (c Claim, ok bool) {
	body, signature, _ := strings.Cut(token, ".")
	if !hmac.Equal([]byte(signature), []byte(k.sign(body))) {
		return c, false
	}
	data, err := base64.RawURLEncoding.DecodeString(body)
	return c, err == nil && json.Unmarshal(data, &c) == nil
}

func (k Key) sign(body string) string {
	mac := hmac.New(sha256.New, []byte(k))
	mac.Write([]byte(body))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Fresh returns a token that means nothing until its Digest is stored.
func Fresh() string { return "rondo_" + rand.Text() }

// Digest is what is stored in place of a token.
func Digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
