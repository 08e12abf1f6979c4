# A scripted agent that speaks just enough ACP. Each turn plays turn.sh, which
# finds the request in $prompt.
here=$(dirname "$0")
quote() { printf '"%s"' "$(printf '%s' "$1" | sed -z 's/\\/\\\\/g; s/"/\\"/g; s/\t/\\t/g; s/\n/\\n/g')"; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{%s}}}\n' "$1"; }
say() { update '"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":'"$(quote "$1")}"; }

# tool TITLE COMMAND... runs a command as a tool call.
tool() {
  local id=$((++calls)) status=completed output
  update '"sessionUpdate":"tool_call","toolCallId":"'$id'","kind":"execute","status":"in_progress","title":'"$(quote "$1")"
  output=$("${@:2}" 2>&1) || status=failed
  update '"sessionUpdate":"tool_call_update","toolCallId":"'$id'","status":"'$status'","content":[{"type":"content","content":{"type":"text","text":'"$(quote "$output")}}]"
}

# permit COMMAND asks the person, and succeeds if they allow it.
permit() {
  printf '{"jsonrpc":"2.0","id":"ask","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"ask","kind":"execute","title":"Run a command","rawInput":{"command":%s}},' "$(quote "$1")"
  echo '"options":[{"optionId":"yes","name":"Allow","kind":"allow_once"},{"optionId":"no","name":"Refuse","kind":"reject_once"}]}}'
  read -r answer && [[ $answer == *'"yes"'* ]]
}

# hold lasts until the turn is cancelled.
hold() { read -r _ <&3; }

exec 3<&0
while read -r prompt; do
  [[ $prompt =~ \"id\":([0-9]+) ]] || continue
  id=${BASH_REMATCH[1]}
  case $prompt in
    *'"method":"initialize"'*) result='{"protocolVersion":1}' ;;
    *'"method":"session/new"'*) result='{"sessionId":"s"}' ;;
    *'"method":"session/prompt"'*) . "$here/turn.sh"; result='{"stopReason":"end_turn"}' ;;
    *) result='{}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
