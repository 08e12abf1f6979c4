package prompt

import "github.com/rondo/rondo/internal/chat/rules"

// Briefing is what a chat's agent must know before it reads a message, when it
// has no session that holds it.
type Briefing struct {
	rules.Chat
	// Task is the prompt of a preparation.
	Task string
	// Memory says that the loop of a follow-up keeps one.
	Memory bool
	// Earlier is the conversation so far.
	Earlier string
}

// Brief puts a briefing before a message.
func Brief(b Briefing, message string) (string, error) {
	text, err := render("chat", b)
	return text + "\n" + message, err
}

// SelfPaced adds to a tick's prompt how to decide on the next. Every tick has
// it whole, since the agent may have compacted the earlier ones away.
func SelfPaced(message string) (string, error) {
	text, err := render("tick", nil)
	return message + "\n\n" + text, err
}
