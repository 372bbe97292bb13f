#!/bin/sh
# Usage: review.sh BASE. Reviews a branch in CI, and prints the findings as JSON.
# It exits 0 if nothing blocks the merge, 10 if something does, and with minicode's code if the review failed.
set -eu
schema='{
  "type": "object", "required": ["blocking", "findings"], "additionalProperties": false,
  "properties": {
    "blocking": { "type": "boolean" },
    "findings": { "type": "array", "items": {
      "type": "object", "required": ["file", "line", "problem"], "additionalProperties": false,
      "properties": { "file": { "type": "string" }, "line": { "type": "integer" }, "problem": { "type": "string" } }
    } }
  }
}'
diff=$(git diff "$1...HEAD")
# The branch may be a stranger's: it gets no say through its instruction files, and nothing can be run or changed.
review=$(printf '%s\n' "$diff" | MINICODE_AGENT_INSTRUCTIONS=off minicode -p 'Review this diff for bugs.' \
  --append-system-prompt 'Only a bug that you can trace blocks a merge. Style does not.' \
  --tools Read,Grep,Glob --json-schema "$schema" --max-seconds 600 --no-check --ephemeral)
printf '%s\n' "$review"
case $review in *'"blocking":true'*) exit 10 ;; esac
