#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: cross.sh TARGET
# Builds the preload for another machine, in cross/ under the build folder, and
# runs its tests there. Debian's packages for each target are in .ci/stages.
set -eu -o pipefail
: "${top_srcdir:?run this through make check-cross}" "${top_builddir:?}"

target=$1
compiler=
export EMULATOR=

case $target in
aarch64 | aarch64-64k)
	host=aarch64-linux-gnu
	EMULATOR="qemu-aarch64 -L /usr/$host -E LD_LIBRARY_PATH=/usr/$host/lib"
	[ "$target" = aarch64 ] || EMULATOR+=" -p 65536"
	;;
armhf)
	host=arm-linux-gnueabihf
	EMULATOR="qemu-arm -L /usr/$host -E LD_LIBRARY_PATH=/usr/$host/lib"
	;;
i386)
	host=i686-linux-gnu
	compiler='gcc -m32 -idirafter /usr/include/x86_64-linux-gnu'
	;;
*)
	echo "No target '$target': aarch64, aarch64-64k, armhf or i386." >&2
	exit 2
	;;
esac

export top_builddir=$top_builddir/cross/$target
mkdir -p "$top_builddir"
cd "$top_builddir"
[ -f Makefile ] || "$top_srcdir/configure" -q --host=$host --disable-static \
	CC="${compiler:-$host-gcc}" CXX=no
"${MAKE:-make}" -s preload/libtlsf-preload.la tests/preload/cases

status=0
for script in symbols settings stepped unstepped; do
	bash "$top_srcdir/tests/preload/$script.sh" |
		sed -u "s/^\(\(not \)\?ok [0-9]* - \)/\1$target: /" || status=1
done
exit $status
