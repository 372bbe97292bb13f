#!/bin/sh
# Usage: polluter.sh RUNNER VICTIM OTHER...
# Finds, by halving, the test that makes VICTIM fail when it runs first.
fail() { echo "$1" >&2; exit 2; }
[ $# -ge 3 ] || fail "Usage: polluter.sh 'RUNNER' VICTIM OTHER..."
runner=$1 victim=$2
shift 2
suspects=$(printf '%s\n' "$@" | grep -vxF -e "$victim")

# Lists have a name on each line, and a name may hold spaces or stars.
IFS='
'
set -f
passes() { sh -c "$runner \"\$@\"" runner "$@" </dev/null >/dev/null 2>&1; }

passes "$victim" || fail "$victim fails alone. Measure it with repeat.sh."
! passes $suspects "$victim" || fail "$victim passes after these tests. Is the order kept, in one process?"
while count=$(($(printf '%s\n' "$suspects" | wc -l))) && [ "$count" -gt 1 ]; do
  first=$(printf '%s\n' "$suspects" | head -n $((count / 2)))
  second=$(printf '%s\n' "$suspects" | tail -n +$((count / 2 + 1)))
  if ! passes $first "$victim"; then suspects=$first
  elif ! passes $second "$victim"; then suspects=$second
  else break
  fi
done
passes $suspects || fail "These fail by themselves, so leave them out: $suspects"
printf '%s fails after:\n%s\n' "$victim" "$suspects"
