# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # The variables are for the tests.
# Sourced by tests of the installed package. "run_make install" fills a fresh
# prefix, which the compiler, pkg-config, the loader and the shell then search.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

prefix=$scratch/prefix
libdir=$prefix/lib
mandir=$prefix/share/man
docdir=$prefix/share/doc/libtlsf
read -ra cc <<<"$CC"
read -ra cxx <<<"$CXX"
strict=(-Wall -Wextra -pedantic -Werror "-I$prefix/include")

unset MAKEFLAGS MAKELEVEL
export LD_LIBRARY_PATH=$libdir PKG_CONFIG_PATH=$libdir/pkgconfig
PATH=$prefix/bin:$PATH
cd "$scratch" || exit

# The loader's cache is a private one, for a loader that searches $libdir.
echo "$libdir" >ld.so.conf
ldconfig="/sbin/ldconfig -X -f $scratch/ld.so.conf -C $scratch/ld.so.cache"

# Every folder is named, in case configure was given some of them.
run_make() {
	"$MAKE" -s -C "$top_builddir" "$1" DESTDIR= prefix="$prefix" \
		exec_prefix="$prefix" bindir="$prefix/bin" libdir="$libdir" \
		includedir="$prefix/include" mandir="$mandir" \
		docdir="$docdir" LDCONFIG="$ldconfig"
}

# unescape: turns a display of a manual page into what the reader sees.
unescape() {
	sed 's/\\f[BIP]//g; s/\\-/-/g; s/\\&//g; s/\\\[aq]/'"'"'/g; s/\\e/\\/g'
}
