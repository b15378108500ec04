# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # The variables are for the caller.
# Real programs on generated input, for the benchmark and the tests.
# prepare_NAME writes any input into the current folder and sets $command.

programs=(python perl lua tcl jq xmllint sqlite g++ clang-format gringo z3 cmake
	git sort xz)
# Never profile or tune with these: they show how well the tuning carries over.
held_out_programs=(gawk xsltproc ruby protoc cppcheck)

inputs=$(realpath "$(dirname "${BASH_SOURCE[0]}")/programs")

# The system's own builds, without version-manager shims or personal settings.
export PATH=/usr/bin:$PATH LC_ALL=C
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export PYTHONMALLOC=malloc PYTHONHASHSEED=1 PERL_HASH_SEED=1

# amount SMALL FULL: tests and traces take the first, and make bench the second.
amount() {
	if [ "${full_size-}" ]; then echo "$2"; else echo "$1"; fi
}

# generate KIND COUNT
generate() {
	awk -v kind="$1" -v count="$2" -f "$inputs/generate.awk"
}

prepare_python() {
	command=(python3 "$inputs/orders.py" "$(amount 12000 30000)")
}

prepare_perl() {
	command=(perl "$inputs/index.pl" "$(amount 2500 4500)")
}

prepare_g++() {
	generate c++ 2 >input.cc
	command=(g++ -O1 -S -o - input.cc)
}

prepare_git() {
	command=(git --git-dir=history.git log --patch --stat main)
	git init -q --bare history.git &&
		generate history 1200 |
		git --git-dir=history.git fast-import --quiet
}

prepare_sqlite() {
	command=(sqlite3 -init /dev/null :memory:
		".parameter set @sales $(amount 80000 200000)"
		".read '$inputs/sales.sql'")
}

prepare_lua() {
	command=(lua5.4 "$inputs/routes.lua" "$(amount 30000 50000)")
}

prepare_jq() {
	generate json "$(amount 25000 60000)" >input.json
	command=(jq -c 'group_by(.owner)[] | { owner: .[0].owner,
		total: map(.price) | add, tags: map(.tags[]) | unique }'
		input.json)
}

prepare_z3() {
	generate smt 130 >input.smt2
	command=(z3 input.smt2)
}

prepare_sort() {
	generate text 600000 >lines.txt
	command=(sort --parallel=2 -k2 lines.txt)
}

prepare_xz() {
	generate text 100000 >text.txt
	command=(xz -T2 -2 --block-size=512KiB -c text.txt)
}

prepare_tcl() {
	command=(tclsh "$inputs/ledger.tcl" 200000)
}

prepare_xmllint() {
	generate xml 150000 >input.xml
	command=(xmllint --format input.xml)
}

prepare_clang-format() {
	generate c++ 1200 >layout.cc
	command=(clang-format --style=LLVM layout.cc)
}

prepare_cmake() {
	command=(cmake -P "$inputs/paths.cmake")
}

prepare_gringo() {
	command=(gringo -c n=20000 "$inputs/reach.lp")
}

prepare_gawk() {
	generate text 100000 >words.txt
	command=(gawk -f "$inputs/words.awk" words.txt)
}

prepare_xsltproc() {
	generate xml 50000 >items.xml
	command=(xsltproc "$inputs/owners.xsl" items.xml)
}

prepare_ruby() {
	command=(ruby "$inputs/mail.rb" 100000)
}

prepare_protoc() {
	generate proto 6000 >records.proto
	command=(protoc --include_source_info -o /dev/null records.proto)
}

prepare_cppcheck() {
	generate c 700 >sums.c
	command=(cppcheck --quiet sums.c)
}
