#!/bin/sh
# Usage: survey.sh. Gathers what a newcomer to this project needs to know. It writes nothing.
git() { command git -c core.quotePath=false "$@"; }
if top=$(git rev-parse --show-toplevel 2>/dev/null); then
  cd "$top" && files=$(git ls-files --cached --others --exclude-standard)
else
  files=$(find . \( -name node_modules -o -name .venv -o -name target \) -prune -o -type f -print | cut -c3-)
fi
# section TITLE MAX_LINES TEXT
section() { [ -z "$3" ] || printf '\n## %s\n%s\n' "$1" "$(printf '%s\n' "$3" | cut -c1-160 | awk -v max="$2" 'NR <= max; END { if (NR > max) print "... and " NR - max " more" }')"; }
named() { printf '%s\n' "$files" | grep -E "$1"; }
commonest() { sort | uniq -c | sort -rn | sed 's/^ *//'; }
shallowFirst() { awk -F/ '{ print NF, $0 }' | sort -n | cut -d' ' -f2-; }

section 'Instructions and guides' 20 "$(named '(^|/)(AGENTS|CLAUDE)[^/]*\.md$|^(README|CONTRIBUTING)|^\.(cursorrules|cursor/rules|claude/rules|github/(copilot-)?instructions)' | shallowFirst)"
section 'Files by ending' 8 "$(named '\.[A-Za-z]+$' | sed 's/.*\././' | commonest)"
section 'Files by folder' 20 "$(named / | awk -F/ '{ print (NF > 2 ? $1 "/" $2 : $1) "/" }' | commonest)"
section 'Manifests and lock files' 15 "$(named '(^|/)(package\.json|[a-z]*-lock\.(json|yaml)|[A-Za-z]*\.lock|pnpm-workspace\.yaml|pyproject\.toml|requirements[^/]*\.txt|Cargo\.toml|go\.(mod|work)|pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt|Gemfile|composer\.json|[^/]*\.sln)$' | shallowFirst)"
section 'Versions' 10 "$(grep -sHE '"(packageManager|node)":|^(requires-python|rust-version|go) ' package.json pyproject.toml Cargo.toml go.mod; grep -sH . .nvmrc .node-version .python-version .tool-versions)"
section 'Declared commands' 40 "$(
  [ ! -f package.json ] || awk '/"scripts" *:/ { inside = 1 } inside { sub(/^[ \t]+/, ""); print "package.json: " $0 } inside && /[}],?\r?$/ { exit }' package.json
  grep -sHoE '^[a-zA-Z][a-zA-Z0-9_-]*:( |$)' Makefile justfile
  grep -sHE '^\[(tool\.[a-z]+|testenv)' pyproject.toml tox.ini
)"
section 'What CI runs' 30 "$(
  named '^(\.github/workflows/[^/]*|\.gitlab-ci|\.circleci/config)\.ya?ml$' | while IFS= read -r file; do
    sed -nE 's/^[[:space:]-]*(run: *)?((npm|npx|pnpm|yarn|bun|make|just|cargo|go|pytest|python3?|uv|poetry|tox|ruff|mypy|mvn|dotnet|bundle|\.\/[a-z.\/-]+)( .*)?)$/\2/p' "$file"
  done | commonest
)"
section 'Formatters and linters' 12 "$(named '^(\.editorconfig|\.?(eslint|prettier|oxlint|oxfmt|biome|ruff|rustfmt|clippy|golangci|rubocop|clang-format|flake8|pre-commit)[^/]*)$')"
section 'Tests by folder' 8 "$(named '(^|/)test_[^/]*$|[._](test|spec)\.[a-z]+$|Tests?\.(java|cs|kt)$' | sed -E 's|[^/]*$||; s|^$|./|' | commonest)"
[ -n "$top" ] || exit 0
section 'Marked as generated' 10 "$(git grep -lIE '^.{0,8}(@generated|Code generated .* DO NOT EDIT|This file (is|was) (auto-?)?generated)' 2>/dev/null)"
section 'Changed most in the last 300 commits' 10 "$(git log -300 --no-renames --format= --name-only 2>/dev/null | grep -vE '^$|lock|CHANGELOG|package\.json' | commonest | head -n 10)"
