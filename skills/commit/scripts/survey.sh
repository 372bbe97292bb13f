#!/bin/sh
# Usage: survey.sh. Shows what a commit here would hold and how it should read. It writes nothing.
top=$(git rev-parse --show-toplevel) && cd "$top" || exit 2
git() { command git -c core.quotePath=false "$@"; }
section() { [ -z "$2" ] || printf '\n## %s\n%s\n' "$1" "$(printf '%s\n' "$2" | awk 'NR <= 60; END { if (NR > 60) print "... and " NR - 60 " more" }')"; }

echo "Branch: $(git symbolic-ref -q --short HEAD || echo 'none, so a commit here is easily lost')"
for state in MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD rebase-merge rebase-apply; do
  [ ! -e "$(git rev-parse --git-path $state)" ] || echo "An operation is unfinished ($state). See git status."
done
[ -n "$(git config user.email)$GIT_AUTHOR_EMAIL" ] || echo 'No user.email is set. Ask the user who the author is.'

untracked=$(git ls-files --others --exclude-standard)
section Staged "$(git diff --staged --name-status)"
section 'Not staged' "$(git diff --name-status)"
section Untracked "$untracked"

keys='-----BEGIN [A-Z ]*PRIVATE KEY|AKIA[0-9A-Z]{16}|gh[pousr]_[A-Za-z0-9]{36}|xox[abp]-[0-9]{8}|sk-[A-Za-z0-9_-]{32}|AIza[A-Za-z0-9_-]{35}'
section 'Probably should stay out' "$(
  { git diff --staged --name-only; git diff --name-only; printf '%s\n' "$untracked"; } | sort -u | head -n 500 |
    while IFS= read -r file; do
      [ -f "$file" ] || continue
      case /$file in
        *.example | *.sample) ;;
        */.env | */.env.* | *.pem | *.p12 | *.key | */id_rsa | */id_ed25519) echo "$file: named like a secret"; continue ;;
        */node_modules/* | */__pycache__/* | */.DS_Store | *.log | *.orig | *.rej | *.swp) echo "$file: a by-product"; continue ;;
      esac
      [ -r "$file" ] || continue
      [ "$(wc -c <"$file")" -le 1048576 ] || { echo "$file: over 1 MiB"; continue; }
      grep -nIE -e "$keys" "./$file" | cut -d: -f1 | while read -r line; do echo "$file:$line: looks like a key"; done
      ! grep -qIE '^(<<<<<<<|>>>>>>>) ' "./$file" || echo "$file: has conflict markers"
    done
)"

section 'Message style' "$(
  git log -50 --no-merges --format=%s 2>/dev/null | awk '
    { size += length($0) }
    /^[a-z]+(\([^)]*\))?!?: / { typed++; prefix = $0; sub(/!?:.*/, "", prefix); if (!seen[prefix]++ && ++kinds <= 12) prefixes = prefixes " " prefix }
    /[A-Z][A-Z]+-[0-9]+/ { tickets++ }
    /^[A-Z]/ { capitals++ }
    NR <= 5 { latest = latest "\n  " $0 }
    END {
      if (!NR) exit
      printf "Of the last %d subjects, %d have a prefix, %d name a ticket and %d start with a capital. Their mean length is %d.\n", NR, typed, tickets, capitals, size / NR
      if (typed) print "Prefixes:" prefixes
      print "Latest:" latest
    }'
  signed=$(git log -10 --no-merges --format=%b 2>/dev/null | grep -c '^Signed-off-by:')
  [ "$signed" -lt 5 ] || echo 'Most are signed off: commit with -s.'
  [ ! -d .changeset ] || echo 'This repository uses changesets: a change for users needs a file in .changeset/.'
)"
hooks=$(git rev-parse --git-path hooks)
section 'Hooks and rules' "$(ls -d "$hooks/pre-commit" "$hooks/commit-msg" .pre-commit-config.yaml lefthook.yml .commitlintrc* commitlint.config.* .gitmessage CONTRIBUTING.md 2>/dev/null)"
