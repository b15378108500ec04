# SPDX-License-Identifier: MIT
AC_PREREQ([2.69])
AC_INIT([libtlsf], [0.1.0])
AC_CONFIG_SRCDIR([lib/tlsf.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([pic-only])
AM_CONDITIONAL([STATIC], [test "$enable_static" = yes])

# The compiler knows which objcopy reads its objects. LLVM's reads any target's,
# and only Clang answers with a path to it.
AC_ARG_VAR([OBJCOPY], [objcopy for the host, to make the static malloc])
AC_MSG_CHECKING([for objcopy])
AS_IF([test -z "$OBJCOPY"], [
	OBJCOPY=`$CC $CFLAGS -print-prog-name=llvm-objcopy`
	AS_CASE([$OBJCOPY], [/*], [],
		[OBJCOPY=`$CC $CFLAGS -print-prog-name=objcopy`])])
AC_MSG_RESULT([$OBJCOPY])

# From 2.34, libc itself has the calls of libpthread and libdl.
AC_MSG_CHECKING([for glibc 2.34 or later])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
	#include <features.h>
	#if !__GLIBC_PREREQ(2, 34)
	#error too old
	#endif
	int enough;]])], [preload=yes], [preload=no])
AC_MSG_RESULT([$preload])
AM_CONDITIONAL([PRELOAD], [test $preload = yes])

# tlsf-trace answers for firmware by running the library as a 32-bit program.
# On x86 that brings its own runtime, so it needs no 32-bit C library.
AC_ARG_VAR([CC32], [C compiler for static 32-bit programs that run on the host])
AS_CASE([$CC32/$host_cpu], [/x86_64|/i?86], [
	CC32="$CC -m32"
	PLAYER_RUNTIME='$(bare_runtime)'],
	[/arm*], [CC32=$CC])
AC_SUBST([PLAYER_RUNTIME])
AC_SUBST([HAVE_PLAYER], [`test -n "$CC32" && echo 1 || echo 0`])
AM_CONDITIONAL([PLAYER], [test -n "$CC32"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test $preload = no], [AC_MSG_WARN([only the pool library will be built: \
the preload, libtlsf-malloc and the tools need glibc 2.34])])
