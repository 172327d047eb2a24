# What a test's custom agent can call. The test's own script follows, and $OUT is its directory.

prompt=$(cat; echo .) prompt=${prompt%.}
[ "$LAZY_STEP" = work ] && echo >>"$OUT/$LAZY_TASK.turns"
: >>"$OUT/$LAZY_TASK.turns"
TURN=$(($(wc -l <"$OUT/$LAZY_TASK.turns")))
printf %s "$prompt" >"$OUT/$LAZY_TASK.$TURN.$LAZY_STEP"

# call TOOL [ARGUMENTS]: calls a tool on the server that LAZY_MCP_CONFIG names, and leaves the
# reply in $reply. It fails if the call is refused.
call() {
  server=$(sed 's/.*"command":\("[^"]*"\),"args":\[\([^]]*\)\].*/\1 \2/; s/","/" "/g' "$LAZY_MCP_CONFIG")
  answered=$OUT/answered.$$ && mkfifo "$answered"
  reply=$({
    echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}'
    echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
    printf '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"%s","arguments":%s}}\n' "$1" "${2:-"{}"}"
    # Hanging up would cancel the call.
    cat "$answered"
  } | eval "$server" | {
    read -r _ && read -r line && printf %s "$line"
    : >"$answered"
  })
  rm "$answered"
  printf '%s %s\n' "$1" "$reply" >>"$OUT/$LAZY_TASK.calls"
  case $reply in *'"isError":false'*) ;; *) return 1 ;; esac
}

# Files a report whose walkthrough claims every file.
present() {
  call lazy_report '{"sections":[{"kind":"behavior_change","body":"It greets."}],"presentation":{"groups":[{"title":"All","tier":"core","items":[{"kind":"file","file":"**"}]}]}}'
}

# hold NAME: says that it has come this far, and waits for the test to release it.
hold() {
  : >"$OUT/$1.reached"
  until [ -e "$OUT/$1.released" ] || [ ! -d "$OUT" ]; do sleep 0.05; done
}

