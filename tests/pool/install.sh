# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Installs under a fresh prefix, and uses only what is there, as a user would.
# shellcheck source=../support/prefix.sh
. "${top_srcdir:?}/tests/support/prefix.sh"

is_cached() {
	$ldconfig -p | grep -F "$1 (" | grep -F "=> $libdir/"
}

stands_alone() {
	! grep -rIF -e "$top_builddir/" -e "$top_srcdir/" "$prefix" &&
		readelf -d "$libdir"/{*.so.0,*-preload.so} "$prefix"/bin/* \
			>dynamic &&
		! grep -F "$top_builddir/" dynamic
}

exported() {
	nm -D --defined-only "$libdir/libtlsf.so" |
		awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort
}

# Leaves out what only the firmware ports define.
declared() {
	find "$prefix/include" -name '*.h' ! -name malloc.h -exec sed -En \
		'/^(static|typedef|inline)/d; s/^[a-z][^(]*[ *]([a-z_]+)\(.*/\1/p' \
		{} + | grep -vE '^tlsf_(lwip_|heap_new|trace_)' | sort -u
}

exports_match_headers() {
	exported | grep -x malloc_ex && diff <(declared) <(exported)
}

# program LINE...: prints a program that starts with these lines.
program() {
	printf '%s\n' "$@" 'int main(void) { return !tlsf_malloc(1); }'
}

# builds_and_runs COMMAND...: the source is on standard input.
builds_and_runs() {
	"$@" -o program && ./program
}

with_header() {
	program "#include <$1>" |
		builds_and_runs "${cc[@]}" -std=c99 "${strict[@]}" -xc - \
			-L"$libdir" -ltlsf
}

inside_extern_c() {
	program 'extern "C" {' '#include <tlsf/tlsf.h>' '}' |
		builds_and_runs "${cxx[@]}" "${strict[@]}" -xc++ - -L"$libdir" -ltlsf
}

with_cxx_header() {
	program '#include <tlsf/allocator.hpp>' 'template class tlsf::allocator<int>;' |
		"${cxx[@]}" "$@" "${strict[@]}" -fsyntax-only -xc++ -
}

# with_pkg_config [--static]
with_pkg_config() {
	local flags

	read -ra flags < <(pkg-config "$@" --cflags --libs 'tlsf >= 0.1') &&
		program '#include <tlsf.h>' |
		builds_and_runs "${cc[@]}" -xc - "${flags[@]}" ${1:+-static}
}

# From a copy, since the package has to work wherever its tree is put.
with_cmake() {
	cp -a "$prefix" moved &&
		cmake -S "$top_srcdir/tests/pool/consumer" -B consumer \
			-DCMAKE_PREFIX_PATH="$scratch/moved" &&
		cmake --build consumer && consumer/host && consumer/conte &&
		! grep -rIF "$prefix/" consumer --include='*.make' --include=link.txt &&
		! nm -D consumer/libone.so | grep -v ' w tlsf_recorder_pool_made$' |
		grep -E 'tlsf_|_ex$'
}

without_archive() {
	cp -a "$prefix" lean && rm lean/lib/libtlsf.a &&
		cmake -S "$top_srcdir/tests/pool/consumer" -B lean/consumer \
			-DCMAKE_PREFIX_PATH="$scratch/lean" &&
		cmake --build lean/consumer --target conte && lean/consumer/conte
}

# for_conte COMPILER...
for_conte() {
	local flags

	read -ra flags < <(pkg-config --cflags --libs tlsf-conte) &&
		builds_and_runs "$@" -Wall -Wextra -Wshadow -Werror - "${flags[@]}" \
			<"$top_srcdir/tests/pool/consumer/conte.c"
}

compares() {
	tlsf-compare --runs 2 -- ls / | grep -i tlsf
}

traces() {
	tlsf-trace record -o ls.trace -- ls / && tlsf-trace size ls.trace
}

bound_tool_runs() {
	tlsf-bound --help | grep tlsf-bound
}

preloads_by_name() {
	LD_PRELOAD=libtlsf-preload.so \
		grep -F "$libdir/libtlsf-preload.so" /proc/self/maps
}

all_have_pages() {
	local name

	for name in $(exported) tlsf::allocator tlsf::memory_resource \
		tlsf_{reserve,usage,set_breach_hook,settings}; do
		test -s "$mandir/man3/$name.3" || echo "no page for $name"
	done | diff /dev/null -
}

pages_are_clean() {
	find "$mandir" -type f -exec mandoc -Tlint -Wwarning {} +
}

# example PAGE NUMBER: the text of that display under EXAMPLES.
example() {
	awk -v wanted="$2" '
		/^\.SH/ { inside = /EXAMPLES/ }
		/^\.EE/ { copying = 0 }
		copying { print }
		/^\.EX/ && inside { copying = ++seen == wanted }' "$1" | unescape
}

# The first display is a program, and the second is what it prints.
example_works() {
	local compiler=("${cc[@]}" -xc) library=tlsf

	! example "$1" 1 | grep -q '<tlsf/malloc\.h>' || library=tlsf-malloc
	! example "$1" 1 | grep -q '\.hpp>' || compiler=("${cxx[@]}" -std=c++17 -xc++)
	example "$1" 1 |
		"${compiler[@]}" "${strict[@]}" - -L"$libdir" -l$library \
			-pthread -o example &&
		./example >printed && example "$1" 2 | diff - printed
}

uninstalls() {
	run_make uninstall && ! find "$prefix" ! -type d | grep . &&
		! is_cached libtlsf.so.0
}

check 'make install' run_make install
check "the loader's cache has the library" is_cached libtlsf.so.0
check "and libtlsf-malloc" is_cached libtlsf-malloc.so.0
check 'nothing refers to the checkout' stands_alone
check 'the exported names are those of the headers' exports_match_headers
check '<tlsf.h> and -ltlsf' with_header tlsf.h
check '<tlsf/tlsf.h>' with_header tlsf/tlsf.h
check 'inside extern "C"' inside_extern_c
check '<tlsf/allocator.hpp> in C++11' with_cxx_header -std=c++11
check 'the same without exceptions or RTTI' \
	with_cxx_header -std=c++17 -fno-exceptions -fno-rtti
check_with pkg-config 'pkg-config' with_pkg_config
check_with pkg-config 'pkg-config --static' with_pkg_config --static
check_with cmake 'CMake: each plug-in has its own default pool' with_cmake
check_with cmake 'CMake: tlsf::tlsf without the archive' without_archive
check_with pkg-config "Conte's interface in C" for_conte "${cc[@]}" -std=gnu89 -xc
check_with pkg-config 'and in C++' for_conte "${cxx[@]}" -xc++
check "the loader's cache has the preload" is_cached libtlsf-preload.so
check 'LD_PRELOAD by bare name' preloads_by_name
check 'tlsf-compare' compares
check 'tlsf-trace' traces
check 'tlsf-bound' bound_tool_runs
check 'every exported name has a manual page' all_have_pages
check_with mandoc 'the pages are well-formed' pages_are_clean
while read -r page; do
	check "the example in ${page##*/}" example_works "$page"
done < <(find "$mandir/man3" -type f -exec grep -l '^The program prints:' {} + | sort)
check 'make uninstall' uninstalls
tap_done
