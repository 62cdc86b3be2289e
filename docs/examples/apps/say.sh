#!/bin/sh
# Drops one message into a project's inbox: say.sh PROJECT TEXT
set -eu
inbox=${1:?usage: say.sh PROJECT TEXT}/data/kernel/inbox
text=$(printf '%s' "${2:?usage: say.sh PROJECT TEXT}" | LC_ALL=C tr '\001-\037' ' ' | sed 's/["\\]/\\&/g')
# Myelin ignores a hidden name, so it sees the whole event or nothing.
draft=$(mktemp "$inbox/.XXXXXXXXXX")
printf '{"type": "message.received", "source": "shell", "session_id": "me", "payload": {"text": "%s"}}\n' "$text" >"$draft"
mv "$draft" "$inbox/event_shell_$(date +%s)${draft##*/}.json"
