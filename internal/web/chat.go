package web

import (
	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/spec"
)

func (r *request) chat() chat.Ref { return chat.Ref{ID: r.PathValue("chat")} }

func (r *request) chatMessage() chat.Message {
	return chat.Message{Ref: r.chat(), Text: r.text("text")}
}

func (r *request) chatReply() chat.Reply {
	reply := chat.Reply{Ref: r.chat(), Card: r.text("card"), Allow: r.on("allow"), Text: r.text("text")}
	if r.on("choice") {
		reply.Text = r.text("choice")
	}
	if r.on("skip") {
		reply.Text = "" // Any text would be taken for the answer.
	}
	return reply
}

func showChat(r *request) pageContent {
	before := r.index("before")
	u := ask(r, api.WatchChat, chat.Watch{Ref: r.chat(), Cursor: int64(before), Backward: true})
	return pageContent{chatTitle(u.Chat), chatPage(u, before > 0)}
}

func newChat(r *request) pageContent {
	return pageContent{"New chat", newChatPage(blankEditor(r, spec.Spec{}))}
}

func openChat(r *request) string {
	c := ask(r, api.OpenChat, chat.Opening{
		Dir: r.dir(), Settings: chat.Settings{Profile: r.profile(), Permission: spec.Permission(r.text("permission")), Plan: r.on("plan")},
	})
	r.warn(c.Warnings)
	if r.err == nil && r.text("text") != "" {
		// A refusal keeps the form, and the words in it, so the chat must not stay behind.
		ask(r, api.SendChat, chat.Message{Ref: chat.Ref{ID: c.Chat.ID}, Text: r.text("text")})
		if r.err != nil {
			_, _ = api.DeleteChat.Call(r.Context(), r.server, chat.Ref{ID: c.Chat.ID})
		}
	}
	return chatLink(c.Chat)
}

func deleteChat(r *request) string {
	ask(r, api.DeleteChat, r.chat())
	return "/"
}

// join leads to the chat in which a draft is prepared, and begins one if there is none.
func join(r *request) string {
	return chatLink(ask(r, api.OpenChat, chat.Opening{Prepare: r.PathValue("loop")}).Chat)
}

func donePreparing(r *request) string {
	c := ask(r, api.OpenChat, chat.Opening{Prepare: r.PathValue("loop")}).Chat
	ask(r, api.SendChat, chat.Message{Ref: chat.Ref{ID: c.ID}, Text: "/done"})
	return loopLink(c.LoopID)
}

func chatTitle(c chat.View) string { return either(c.Title == "", "New chat", c.Title) }
