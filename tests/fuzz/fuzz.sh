# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Usage: fuzz.sh TARGET [ARGUMENT...]
# Builds a libFuzzer target with ASan and UBSan, and makes a short seeded run
# from nothing. Arguments replace that run's, and go to libFuzzer:
#
#   make check-fuzz-pool FUZZ_ARGS='-max_total_time=600 /tmp/corpus'
#
# An input that fails is kept in the build tree; name it to run it again.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

cd "$top_srcdir" || exit
case $1 in
pool)
	# Under ASan every pool would otherwise be a checked one.
	sources=(-DTLSF_ASAN=0 tests/pool/model.c lib/*.c)
	short_run=(-runs=4000 -max_len=1024 -len_control=0)
	;;
settings)
	sources=(preload/os/size.c -lm)
	short_run=(-runs=400000 -max_len=96)
	;;
trace)
	sources=(bench/trace/{addresses,capture,encoder,pools,reader,refusals}.c)
	short_run=(-runs=100000 -max_len=512)
	;;
esac
clang -O1 -g -D_GNU_SOURCE -Ilib -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all "tests/fuzz/$1.c" "${sources[@]}" \
	-o "$scratch/fuzzer" || exit

cd "${top_builddir:?}" || exit
fuzzer=("$scratch/fuzzer" "-artifact_prefix=fuzz-$1-")
if [ $# -gt 1 ]; then
	"${fuzzer[@]}" "${@:2}"
	exit
fi
check "fuzzing $1 finds nothing with ${short_run[0]#-}" \
	"${fuzzer[@]}" -seed=1 -verbosity=0 "${short_run[@]}"
tap_done
