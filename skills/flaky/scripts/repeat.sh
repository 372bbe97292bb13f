#!/bin/sh
# Usage: repeat.sh RUNS COMMAND [AT_ONCE]. Exits 1 if any run failed.
runs=$1 command=$2 together=${3:-1}
if [ -z "$command" ] || ! [ "$runs" -gt 0 ] 2>/dev/null || ! [ "$together" -gt 0 ] 2>/dev/null; then
  echo "Usage: repeat.sh RUNS 'COMMAND' [AT_ONCE]" >&2
  exit 2
fi
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
: >"$work/failed"

run=0
while [ $((run += 1)) -le "$runs" ]; do
  { RUN=$run sh -c "$command" </dev/null >"$work/$run" 2>&1 || echo "$run" >>"$work/failed"; } &
  [ $((run % together)) -ne 0 ] || wait
done
wait

failed=$(($(wc -l <"$work/failed")))
awk -v failed="$failed" -v runs="$runs" 'BEGIN {
  print failed " of " runs " runs failed."
  if (failed == 0) printf "A failure rate of up to %.1f%% is still likely. Try more runs, several at once, or the whole suite.\n", 100 * (1 - 0.05 ^ (1 / runs))
  else if (failed == runs) print "It always fails, so this is no flake."
  else printf "After a fix, %d clean runs in a row make it 95%% sure.\n", int(log(0.05) / log(1 - failed / runs)) + 1
}'
[ "$failed" -gt 0 ] || exit 0

# Failures are alike if their error lines are, apart from numbers and addresses.
sort -n "$work/failed" | while read -r run; do
  echo "$(grep -iE 'error|fail|assert|panic|timeout|expected' "$work/$run" | sed -E 's/0x[0-9a-f]+|[0-9]+//g' | cksum | cut -d' ' -f1) $run"
done | awk '!count[$1]++ { first[$1] = $2 } END { for (kind in count) print count[kind], first[kind] }' | sort -rn | head -n 3 |
  while read -r count run; do
    printf '\n## %s like run %s\n' "$count" "$run"
    tail -n 30 "$work/$run"
  done
exit 1
