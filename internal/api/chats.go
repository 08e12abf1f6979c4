package api

import "github.com/rondo/rondo/internal/chat"

// The operations on chats.
var (
	OpenChat = define("chats.open", "Make or resume a chat, and start its agent", people, func(c call, in chat.Opening) (chat.Opened, error) {
		return c.Chats.Open(c, in)
	})
	ContinueRun = define("chats.continue", "Turn a finished run into a chat in a new worktree", people,
		func(c call, in chat.Continuation) (chat.Continued, error) {
			return c.Chats.Continue(c, in)
		})
	ListChats = define("chats.list", "List chats, the latest used first", people, func(c call, in chat.Filter) ([]chat.View, error) {
		return c.Chats.List(c, in)
	})
	SendChat = define("chats.send", "Send a message, a command or the reply to a card", people,
		func(c call, in chat.Message) (chat.View, error) {
			return c.Chats.Send(c, in)
		})
	WatchChat = define("chats.watch", "Wait for a chat to change, and read its transcript by cursor", people,
		func(c call, in chat.Watch) (chat.Update, error) {
			return c.Chats.Watch(c, in)
		})
	AnswerChat = define("chats.answer", "Settle a card", people, func(c call, in chat.Reply) (chat.View, error) {
		return c.Chats.Answer(in)
	})
	StopChat = define("chats.stop", "End a chat's turn, its queued messages and its loop", people,
		func(c call, in chat.Ref) (chat.View, error) {
			return c.Chats.Stop(in)
		})
	AttachChat = define("chats.attach", "Stay until a chat closes, and close it if the last such call is cut off", people,
		func(c call, in chat.Ref) (None, error) {
			return None{}, c.Chats.Attach(c, in)
		})
	QuitChat = define("chats.quit", "Close a chat, which ends its turn, its loop and its agent", people,
		func(c call, in chat.Ref) (chat.View, error) {
			return c.Chats.Quit(in)
		})
	ArchiveChat = define("chats.archive", "Close a chat and put it away", people, func(c call, in chat.Ref) (chat.View, error) {
		return c.Chats.Archive(in, true)
	})
	UnarchiveChat = define("chats.unarchive", "Bring an archived chat back", people, func(c call, in chat.Ref) (chat.View, error) {
		return c.Chats.Archive(in, false)
	})
	DeleteChat = define("chats.delete", "Close a chat, and remove it with its transcript", people,
		func(c call, in chat.Ref) (chat.View, error) {
			return c.Chats.Delete(in)
		})
)
