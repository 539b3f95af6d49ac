# Runs the shell command $1 with pipes for its output. Agents on Python's ACP library cannot write to a file.

pipes=$(mktemp -d "${TMPDIR:-/tmp}/acp.XXXXXX") && mkfifo "$pipes/out" "$pipes/err" || exit
cat <"$pipes/out" &
out=$!
# Whole and marked, so that a log line neither runs into a message nor passes for one.
while IFS= read -r line || [ -n "$line" ]; do printf '!%s\n' "$line"; done <"$pipes/err" &
err=$!

sh -c "$1" >"$pipes/out" 2>"$pipes/err"
status=$?

# A child that the agent left behind may hold the pipes open.
{ sleep 2; kill "$out" "$err"; } 2>/dev/null &
wait "$out" "$err" 2>/dev/null
rm -r "$pipes"
exit "$status"
