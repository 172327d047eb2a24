# An agent that speaks the Agent Client Protocol. It keeps what it is sent in $OUT/wire.
# The test's script follows. It may set $CAN and $OFFERS, and redefine the `on_` functions.

CAN='{"loadSession":true}' OFFERS='[]'

result() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
refuse() { printf '{"jsonrpc":"2.0","id":%s,"error":{"code":%s,"message":"%s"}}\n' "$id" "$1" "$2"; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":%s}}\n' "$1"; }
say() { update '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}'; }
finish() { result '{"stopReason":"'"${1:-end_turn}"'","usage":{"totalTokens":11,"inputTokens":10,"outputTokens":1}}'; }
count() { grep -c '"method":"'"$1"'"' "$OUT/wire"; }

on_version() { echo 99.0.0; }
on_load() { say Replayed.; result '{"configOptions":'"$OFFERS"'}'; }
# $N counts the prompts, from 1.
on_prompt() { say "Answer $N."; finish; }

serve() {
  [ "$1" != --version ] || { on_version; exit; }
  echo "$* $GOOSE_MODEL" >"$OUT/arguments"
  while read -r line; do
    printf '%s\n' "$line" >>"$OUT/wire"
    id=${line#*\"id\":} id=${id%%,*}
    case $line in
      *'"method":"initialize"'*) result '{"protocolVersion":1,"agentCapabilities":'"$CAN"'}' ;;
      *'"method":"session/new"'*) result '{"sessionId":"s:'"$(count session/new)"'","configOptions":'"$OFFERS"'}' ;;
      *'"method":"session/load"'* | *'"method":"session/resume"'*) on_load ;;
      *'"method":"session/prompt"'*)
        N=$(count session/prompt)
        "$LAZY" mcp </dev/null
        on_prompt
        ;;
      *'"method"'*) result '{}' ;;
    esac
  done
}
