#!/bin/sh
# Usage: scan.sh [PATH]. Lists the lines that match patterns.txt, and the places of keys.
patterns="$(cd "$(dirname "$0")" && pwd)/patterns.txt"
path=${1:-.}
[ -e "$path" ] || { echo "There is no $path." >&2; exit 2; }
if git rev-parse --git-dir >/dev/null 2>&1; then where=--untracked; else where=--no-index; fi
git --version >/dev/null || exit 2
search() { git -c core.quotePath=false grep $where --exclude-standard -nI "$@" ':!*.min.*' ':!*.lock' ':!*-lock.*' ':!*node_modules/*' 2>/dev/null; }
section() { [ -z "$2" ] || printf '\n## %s\n%s\n' "$1" "$(printf '%s\n' "$2" | cut -c1-180 | awk 'NR <= 15; END { if (NR > 15) print "... and " NR - 15 " more: scan one folder at a time" }')"; }

echo "Leads in $path. Calls in tests and documents are left out."
grep -v '^#' "$patterns" | while IFS= read -r title && IFS= read -r pattern; do
  section "$title" "$(search -E -e "$pattern" -- "$path" ':!*.md' | grep -viE '^([^:]*[/._-])?(tests?|specs?|fixtures?)[/._-]' | sed -E 's/:[[:space:]]+/: /')"
done

keys='-----BEGIN [A-Z ]*PRIVATE KEY|AKIA[0-9A-Z]{16}|gh[pousr]_[A-Za-z0-9]{36}|xox[abp]-[0-9]{8}|sk[-_](live_)?[A-Za-z0-9_-]{32}|AIza[A-Za-z0-9_-]{35}'
section 'CWE-798 Keys in files' "$(search -E -e "$keys" -e '://[^/:@ ]+:[^/@$<{ ]{8,}@' -e "(password|PASSWORD|secret|SECRET|api_?[kK]ey|API_KEY)[\"']? *[:=] *[\"'][^\"' \$<{]{12,}[\"']" -- "$path" | cut -d: -f1,2)"
[ $where = --no-index ] || section 'CWE-798 Of the last 300 commits, those that added or removed a key' "$(git log -300 --format=%H 2>/dev/null | git log --stdin --no-walk -G"$keys" --format='%h %as' --name-only -- "$path" 2>/dev/null | grep .)"
