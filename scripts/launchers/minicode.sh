#!/bin/sh
# Starts minicode, also where its run bits were lost or the drive is mounted
# noexec: sh minicode.sh [arguments]

# These act before minicode's own code can.
unset BUN_OPTIONS BUN_BE_BUN
export DO_NOT_TRACK=1 BUN_RUNTIME_TRANSPILER_CACHE_PATH=0

fail() {
  printf 'minicode: %s\n' "$1" >&2
  exit 1
}

own_folder() {
  case $0 in */*) self=$0 ;; *) self=./$0 ;; esac
  while [ -L "$self" ]; do
    link=$(readlink "$self")
    case $link in /*) self=$link ;; *) self=${self%/*}/$link ;; esac
  done
  CDPATH='' cd -P -- "${self%/*}/" && pwd -P
}

on_musl() {
  [ -e /lib/ld-musl-x86_64.so.1 ] && grep -qs ld-musl "/proc/$$/maps"
}

platform() {
  system=$(uname -sm)
  case $system in
    'Linux x86_64') if on_musl; then echo linux-x64-musl; else echo linux-x64; fi ;;
    'Linux aarch64' | 'Linux arm64') echo linux-arm64 ;;
    'Darwin x86_64') echo darwin-x64 ;;
    'Darwin arm64') echo darwin-arm64 ;;
    *) echo "$system" ;;
  esac
}

can_run() {
  [ -x "$1" ] || return 1
  on_musl || return 0
  # BusyBox's test sees the run bits, but not a noexec mount.
  "$1" --version >/dev/null 2>&1
  [ $? -ne 126 ]
}

# Removing the mark is the user's choice. One that was approved in System Settings stays, with bit 0x40 set.
explain_quarantine() {
  case $OSTYPE in darwin*) ;; *) return ;; esac
  mark=$(xattr -p com.apple.quarantine "$program" 2>/dev/null) || return
  case $mark in ??[4-7c-f]?\;*) return ;; esac
  quoted=$(printf '%s' "$root" | sed "s/'/'\\\\''/g")
  printf '%s\n' >&2 \
    'minicode: macOS has marked this folder as downloaded, and Gatekeeper may refuse' \
    'to run it, as it is not notarised. If you trust it, remove the mark once:' \
    "  xattr -dr com.apple.quarantine '$quoted'"
}

# Sets $copy to a private folder that holds a program that can run.
make_copy() {
  for parent in "${TMPDIR:-/tmp}" "$XDG_RUNTIME_DIR" /var/tmp /dev/shm; do
    [ -d "$parent" ] || continue
    copy=$(mktemp -d "$parent/minicode-run-XXXXXX" 2>/dev/null) || continue
    cp "$program" "$copy/minicode" && chmod 700 "$copy/minicode" &&
      can_run "$copy/minicode" && return
    rm -rf "$copy"
  done
  fail 'no temp folder allows programs to run. Set TMPDIR to one that does.'
}

forward() {
  [ -n "$child" ] || exit "$2"
  interrupted=1
  # A terminal sends Ctrl-C to the child itself.
  if [ "$1" = INT ] && { [ -t 0 ] || [ -t 2 ]; }; then return; fi
  kill -s "$1" "$child" 2>/dev/null
}

run_copy() {
  copy='' child=''
  trap '[ -z "$copy" ] || rm -rf "$copy"' EXIT
  trap 'forward HUP 129' HUP
  trap 'forward INT 130' INT
  trap 'forward TERM 143' TERM
  make_copy
  if [ -f "$ripgrep" ]; then
    cp "$ripgrep" "$copy/rg" && chmod 700 "$copy/rg"
  fi
  if [ -d "${program%/*}/native" ]; then
    cp -R "${program%/*}/native" "$copy/" && chmod -R u+w "$copy"
  fi

  # In the background, since a shell runs no trap during a foreground command.
  exec 3<&0
  MINICODE_ROOT=$root "$copy/minicode" "$@" <&3 3<&- &
  child=$!
  interrupted=1
  while [ -n "$interrupted" ]; do
    interrupted=''
    wait "$child"
    code=$?
  done
  exit "$code"
}

root=$(own_folder) || exit 1
if [ -f "$root/minicode" ]; then
  program=$root/minicode ripgrep=$root/vendor/ripgrep/rg
else
  target=$(platform)
  program=$root/bin/$target/minicode ripgrep=$root/vendor/ripgrep/$target/rg
  [ -f "$program" ] || fail "$root holds no build for $target."
fi

explain_quarantine
if can_run "$program"; then exec "$program" "$@"; fi
run_copy "$@"
