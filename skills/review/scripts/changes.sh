#!/bin/sh
# Usage: changes.sh [BASE]. Maps a change for its reviewer, and writes nothing.
top=$(git rev-parse --show-toplevel) && cd "$top" || exit 2
git() { command git -c core.quotePath=false "$@"; }
section() { [ -z "$2" ] || printf '\n## %s\n%s\n' "$1" "$(printf '%s\n' "$2" | cut -c1-200 | awk 'NR <= 60; END { if (NR > 60) print "... and " NR - 60 " more" }')"; }

base=$1
if [ -z "$base" ] && [ -n "$(git status --porcelain)" ]; then base=HEAD; fi
if [ -z "$base" ]; then
  base=HEAD~
  for name in origin/HEAD origin/main origin/master main master; do
    fork=$(git merge-base "$name" HEAD 2>/dev/null) || continue
    if [ "$fork" != "$(git rev-parse HEAD)" ]; then base=$name; break; fi
  done
fi
from=$(git merge-base "$base" HEAD 2>/dev/null) || {
  echo "No commit in common with $base. Name the base; a shallow clone may lack it." >&2
  exit 2
}
echo "Against $base. Read it with: git diff $(git rev-parse --short "$from") -- FILE"

changes() { git diff --no-ext-diff --no-color -M --src-prefix=a/ --dst-prefix=b/ "$@" "$from" -- . ':!*.lock' ':!*-lock.*' ':!*.min.*' ':!*go.sum'; }
untracked=$(git ls-files --others --exclude-standard)
# Every changed line as SIGN, FILE, LINE and TEXT, between tabs.
lines=$(
  changes -U0 | awk '
    /^diff --git/ { inHead = 1 }
    inHead && /^(--- a|\+\+\+ b)\// { file = substr($0, 7); sub(/\t$/, "", file) }
    /^@@/ { inHead = 0; old = -$2; new = $3 + 0; next }
    !inHead && /^\+/ { print "+\t" file "\t" new++ "\t" substr($0, 2) }
    !inHead && /^-/ { print "-\t" file "\t" old++ "\t" substr($0, 2) }'
  printf '%s\n' "$untracked" | head -n 200 | while IFS= read -r file; do
    grep -Iq . "./$file" 2>/dev/null && awk 'NR <= 5000 { print "+\t" substr(FILENAME, 3) "\t" NR "\t" $0 }' "./$file"
  done
)
# matching SIGN FILE_PATTERN TEXT_PATTERN
matching() {
  printf '%s\n' "$lines" | SIGN=$1 FILES=$2 TEXT=$3 awk -F '\t' '
    { text = $0; sub(/^[^\t]*\t[^\t]*\t[^\t]*\t[ \t]*/, "", text) }
    $1 == ENVIRON["SIGN"] && tolower($2) ~ ENVIRON["FILES"] && text ~ ENVIRON["TEXT"] { print $2 ":" $3 ": " text }'
}
kinds='(function|def|class|func|fn|interface|struct|enum|export const|export type)'
# A declaration opens its line, which the same words in a comment do not.
removed=$(
  matching - . "^((export|default|async|pub|public|private|abstract) )*$kinds +[A-Za-z_]" | grep -v '^[^:]*\.md:' |
    sed -nE "s/^[^:]*:[0-9]+: ([a-z]+ )*$kinds +([A-Za-z_][A-Za-z0-9_]{3,}).*/\3/p" | sort -u | head -n 100
)

section Commits "$(git log --format='%h %s' "$from"..HEAD)"
section 'Files (lines added, lines removed)' "$(git diff -M --numstat "$from")"
section 'New and untracked, so not in the diff' "$untracked"
section 'No longer declared, but still used' "$(
  for name in $removed; do
    git grep --untracked -qIE "$kinds +$name([^A-Za-z0-9_]|\$)" || git grep --untracked -nIwF "$name" -- ':!*CHANGELOG*' | head -n 5
  done
)"
section 'Assertions removed or changed' "$(matching - 'test|spec' 'assert|expect[(]|should|require[.]')"
section 'Tests skipped or singled out' "$(matching + 'test|spec' '[.](only|skip|todo)[(]|^[xf](it|describe)[(]|mark[.](skip|xfail)|unittest[.]skip|t[.]Skip|@Disabled|@Ignore|#[[]ignore')"
section 'Checks silenced' "$(matching + . 'ts-ignore|ts-nocheck|eslint-disable|biome-ignore|noqa|type: ignore|nolint|SuppressWarnings|except: *(pass)?$|catch *([(][a-z]*[)])? *[{] *[}]')"
section Leftovers "$(matching + . '^(<<<<<<<|>>>>>>>) |^debugger|console[.]log[(]|breakpoint[(][)]|pdb[.]set_trace|dbg![(]|binding[.]pry|TODO|FIXME')"
