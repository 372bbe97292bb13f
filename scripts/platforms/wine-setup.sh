#!/bin/sh
# Makes a Debian 13 tree with Wine 10, the first Debian Wine that starts Bun.
# Needs root and debootstrap. Usage: wine-setup.sh FOLDER
set -eu
tree=${1:?usage: wine-setup.sh FOLDER}
# A mount namespace of its own takes debootstrap's mounts away afterwards.
unshare --mount debootstrap --variant=minbase trixie "$tree"
export DEBIAN_FRONTEND=noninteractive
chroot "$tree" apt-get update
chroot "$tree" apt-get install --yes --no-install-recommends wine wine64
chroot "$tree" apt-get clean
echo "Now set MINICODE_WINE_ROOT=$tree"
