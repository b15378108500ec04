# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # The variables are for the caller.
# Real programs on generated input, for the benchmark and the tests.
# prepare_NAME writes any input into the current folder and sets $command.

programs=(python perl g++ git sqlite lua jq z3 sort xz)
# Never profile or tune with these: they show how well the tuning carries over.
held_out_programs=(tcl xmllint clang-format cmake)

inputs=$(realpath "$(dirname "${BASH_SOURCE[0]}")/programs")

# The system's own builds, without version-manager shims or personal settings.
export PATH=/usr/bin:$PATH LC_ALL=C
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export PYTHONMALLOC=malloc PYTHONHASHSEED=1 PERL_HASH_SEED=1

# generate KIND COUNT
generate() {
	awk -v kind="$1" -v count="$2" -f "$inputs/generate.awk"
}

prepare_python() {
	command=(python3 "$inputs/orders.py")
}

prepare_perl() {
	command=(perl "$inputs/index.pl")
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
	command=(sqlite3 -init /dev/null :memory: ".read '$inputs/sales.sql'")
}

prepare_lua() {
	command=(lua5.4 "$inputs/routes.lua")
}

prepare_jq() {
	generate json 25000 >input.json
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
	command=(tclsh "$inputs/ledger.tcl")
}

prepare_xmllint() {
	generate xml 80000 >input.xml
	command=(xmllint --format input.xml)
}

prepare_clang-format() {
	generate c++ 1200 >layout.cc
	command=(clang-format --style=LLVM layout.cc)
}

prepare_cmake() {
	command=(cmake -P "$inputs/paths.cmake")
}
