#!/bin/bash
# SPDX-License-Identifier: MIT
# The preload's includes point one way: down its layers, and never in a circle.
# A module is a .c file with its header.

# shellcheck source=tests/tap.sh
. "${top_srcdir:?}/tests/tap.sh"

layers='. thread blocks pages os'

# list_includes FOLDER: "module module" for each include within the folder.
list_includes() {
	local file name

	cd "$1" || return
	for file in *.[ch] */*.[ch]; do
		while read -r name; do
			name=$(dirname "$file")/$name
			[ ! -f "$name" ] ||
				echo "${file%.?} $(realpath --relative-to=. "${name%.h}")"
		done < <(sed -n 's/^#include "\(.*\)"/\1/p' "$file")
	done
}

points_down() {
	list_includes "$1" | awk -v layers="$layers" '
		function depth(module,  folder) {
			folder = sub("/.*", "", module) ? module : "."
			return index(" " layers " ", " " folder " ")
		}
		!depth($1) || depth($2) < depth($1) { print; wrong = 1 }
		END { exit wrong || NR < 50 }'
}

has_no_circle() {
	list_includes "$1" | tsort >/dev/null
}

# notices TEST FILE HEADER: TEST fails once FILE includes HEADER.
notices() {
	local copy=$scratch/$1

	cp -r "$top_srcdir/preload" "$copy" && chmod -R u+w "$copy" &&
		echo "#include \"$3\"" >>"$copy/$2" && ! "$1" "$copy"
}

check "each layer includes only those below it" \
	points_down "$top_srcdir/preload"
check "no modules include each other" has_no_circle "$top_srcdir/preload"
check "an include that points up is noticed" \
	notices points_down pages/map.c ../blocks/bins.h
check "a circle is noticed" notices has_no_circle pages/bitmap.c pages.h
tap_done
