#!/bin/sh
# Usage: bisect.sh [-g GOOD] [-b BAD] [-k FILE]... COMMAND
# Bisects in a temporary clone. COMMAND exits 0 if good, and 125 if it cannot tell.
fail() { echo "$1" >&2; exit 2; }
top=$(git rev-parse --show-toplevel) || exit 2
prefix=$(git rev-parse --show-prefix)
work=$(mktemp -d) || exit 2
trap 'cd / && rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
mkdir "$work/kept"

good='' bad=HEAD
while getopts g:b:k: option; do
  case $option in
    g) good=$(git rev-parse --verify "$OPTARG^{commit}") || exit 2 ;;
    b) bad=$OPTARG ;;
    k)
      case $OPTARG in /* | *..*) fail "-k takes a path below the working folder." ;; esac
      mkdir -p "$work/kept/$prefix$(dirname "$OPTARG")" && cp "$OPTARG" "$work/kept/$prefix$OPTARG" || exit 2
      ;;
    *) exit 2 ;;
  esac
done
shift $((OPTIND - 1))
[ $# -eq 1 ] || fail "Usage: bisect.sh [-g GOOD] [-b BAD] [-k FILE]... 'COMMAND'"
bad=$(git rev-parse --verify "$bad^{commit}") || exit 2

git clone -q --shared --no-checkout "$top" "$work/clone" && cd "$work/clone" || exit 2
for name in node_modules .venv "${prefix}node_modules" "$prefix.venv"; do
  if [ -d "$top/$name" ] && [ ! -e "$name" ] && git -C "$top" check-ignore -q "$name"; then
    mkdir -p "$(dirname "$name")" && ln -s "$top/$name" "$name"
  fi
done

# One step. Git gives up at a code above 127, which a crash would give.
cat >"$work/step" <<'STEP'
cp -R "$BISECT_WORK/kept/." .
(cd "./$BISECT_PREFIX" || exit 125; PYTHONDONTWRITEBYTECODE=1 sh -c "$BISECT_COMMAND") </dev/null >"$BISECT_WORK/$(git rev-parse HEAD).log" 2>&1
code=$?
git reset -q --hard
(cd "$BISECT_WORK/kept" && find . -type f) | while IFS= read -r file; do git clean -qfx -- "$file"; done
case $code in 0 | 125) exit $code ;; *) exit 1 ;; esac
STEP
export BISECT_WORK="$work" BISECT_PREFIX="$prefix" BISECT_COMMAND="$1"
try() { git checkout -qf --detach "$1" || exit 2; sh "$work/step"; }

try "$bad"
[ $? -eq 1 ] || fail "The command does not fail at $bad, so there is nothing to find. Is the fault uncommitted?"
if [ -n "$good" ]; then
  try "$good" || fail "The command fails at the good commit too: $(tail -n 20 "$work/$good.log")"
else
  oldest=$(git rev-list --first-parent "$bad" | tail -n 1)
  back=1
  while good=$(git rev-parse -q --verify "$bad~$back" || echo "$oldest") && ! try "$good"; do
    [ "$good" != "$oldest" ] || fail "The command passed at no commit that was tried, back to the first: $(tail -n 20 "$work/$good.log")"
    back=$((back * 2))
  done
fi

git bisect start "$bad" "$good" >"$work/out" 2>&1 && git bisect run sh "$work/step" >>"$work/out" 2>&1 ||
  fail "No single commit was found: $(tail -n 20 "$work/out")"
found=$(git rev-parse refs/bisect/bad)
git show --stat --format='First bad commit: %H%n%an, %as%n%n%B' "$found" | head -n 60
printf '\nThe command printed there:\n'
tail -n 30 "$work/$found.log"
