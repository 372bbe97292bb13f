#!/bin/sh
# Usage: conflicts.sh [--check]. Explains the conflicts, or checks that none is left. It changes no file.
top=$(git rev-parse --show-toplevel) && cd "$top" || exit 2
git() { command git -c core.quotePath=false --literal-pathspecs "$@"; }
has() { [ -e "$(git rev-parse --git-path "$1")" ]; }

ours='the current branch'
if has rebase-merge || has rebase-apply; then
  operation=rebase other=REBASE_HEAD ours='the branch being rebased ONTO' theirs="the user's own commit"
elif has MERGE_HEAD; then operation=merge other=MERGE_HEAD theirs='the branch being merged in'
elif has CHERRY_PICK_HEAD; then operation=cherry-pick other=CHERRY_PICK_HEAD theirs='the commit being picked'
elif has REVERT_HEAD; then operation=revert other=REVERT_HEAD theirs='the undoing of a commit'
else operation='' other='' theirs='a stash or a patch'
fi
files=$(git diff --name-only --diff-filter=U)

if [ "$1" = --check ]; then
  left=$(git diff --cached --check | grep 'conflict marker')
  [ -z "$files" ] || printf 'Not staged as resolved:\n%s\n' "$files"
  [ -z "$left" ] || printf '%s\n' "$left"
  [ -z "$files$left" ] || exit 1
  echo "No conflict is left.${operation:+ Run the tests, then: git -c core.editor=true $operation --continue}"
  exit
fi
[ -n "$files" ] || { echo 'There are no conflicts.'; exit; }

work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
echo "${operation:-No operation}: ours is $ours; theirs is $theirs."
printf '%s\n' "$files" | while IFS= read -r file; do
  printf '\n## %s\n' "$file"
  if [ -n "$other" ]; then
    git log -3 --format='ours:   %h %s' "$other..HEAD" -- "$file"
    if [ "$operation" = merge ]; then git log -3 --format='theirs: %h %s' "HEAD..$other" -- "$file"
    else git log -1 --format='theirs: %h %s' "$other"
    fi
  fi
  git cat-file blob ":1:$file" >"$work/base" 2>/dev/null
  git cat-file blob ":2:$file" >"$work/ours" 2>/dev/null || { echo 'Ours deleted or moved it.'; continue; }
  git cat-file blob ":3:$file" >"$work/theirs" 2>/dev/null || { echo 'Theirs deleted or moved it.'; continue; }
  case $file in *.lock | *-lock.* | *go.sum | *.snap) echo 'It is generated: make it again.'; continue ;; esac
  git merge-file -p --diff3 -L ours -L base -L theirs "$work/ours" "$work/base" "$work/theirs" 2>&1 |
    awk '/^<<<<<<< / { inside = 1 } (inside || /^error: /) && ++shown <= 150; /^>>>>>>> / { inside = 0 } END { if (shown > 150) print "... and " shown - 150 " more lines" }'
done
