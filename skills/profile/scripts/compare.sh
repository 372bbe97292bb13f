#!/bin/bash
# Usage: compare.sh COMMAND [OTHER] [RUNS]
# Times commands in turn, so that a busy machine slows both alike.
commands=("$1")
runs=7
for given in "${@:2}"; do
  if [[ $given =~ ^[1-9][0-9]*$ ]]; then runs=$given; else commands+=("$given"); fi
done
if [ -z "$1" ] || [ ${#commands[@]} -gt 2 ]; then
  echo "Usage: compare.sh 'COMMAND' ['OTHER'] [RUNS]" >&2
  exit 2
fi
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%3R %3U %3S'

# Run 0 warms the caches, and does not count.
for ((run = 0; run <= runs; run++)); do
  for at in "${!commands[@]}"; do
    if ! { time bash -c "${commands[at]}" </dev/null >"$work/out$at" 2>"$work/errors"; } 2>"$work/time"; then
      echo "It failed: ${commands[at]}" >&2
      tail -n 20 "$work/errors" >&2
      exit 1
    fi
    ((run == 0)) || echo "$at $(tr , . <"$work/time")" >>"$work/times"
  done
done

LC_ALL=C sort -k1,1n -k2,2n "$work/times" | LC_ALL=C awk -v runs="$runs" '
  { wall[$1, ++count[$1]] = $2; cpu[$1] += $3 + $4 }
  END {
    middle = int((runs + 1) / 2)
    for (at = 0; at in count; at++)
      printf "%s: median %.3f s, from %.3f to %.3f; mean CPU %.3f s\n", at ? "B" : "A", wall[at, middle], wall[at, 1], wall[at, runs], cpu[at] / runs
    if (!(1 in count)) exit
    if (wall[0, middle] < 0.01 && wall[1, middle] < 0.01) print "Both are too quick to compare. Use a larger workload."
    else if (runs < 3) print "Three runs or more are needed to tell a difference from noise."
    else if (wall[0, runs] >= wall[1, 1] && wall[1, runs] >= wall[0, 1]) print "The ranges overlap, so the difference may be noise."
    else printf "B takes %.2f times as long as A.\n", wall[1, middle] / (wall[0, middle] > 0 ? wall[0, middle] : 0.001)
  }'
if [ ${#commands[@]} -eq 2 ]; then
  if cmp -s "$work/out0" "$work/out1"; then echo 'Their output is the same.'; else echo 'Their output DIFFERS.'; fi
fi
