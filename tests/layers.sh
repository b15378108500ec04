#!/bin/bash
# SPDX-License-Identifier: MIT
# Includes point one way: down the layers of the preload and of the library,
# and never in a circle. A module is a .c file with its header.

# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

# From the top. Those joined by a comma may use each other.
declare -A layers_of=(
	[preload]='. thread blocks pages os'
	[lib]='ports,packaging . internal,linux core tlsf'
)

# list_includes FOLDER: "module module" for each include within the folder.
list_includes() {
	local file name

	cd "$1" || return
	shopt -s globstar
	for file in **/*.[ch]; do
		while read -r name; do
			name=$(dirname "$file")/$name
			[ ! -f "$name" ] ||
				echo "${file%.?} $(realpath --relative-to=. "${name%.h}")"
		done < <(sed -n 's/^#include "\(.*\)"/\1/p' "$file")
	done
}

# points_down PART FOLDER
points_down() {
	list_includes "$2" | awk -v layers="${layers_of[$1]}" '
		function depth(module,  folder) {
			if (module == "tlsf")
				module = "tlsf/"
			folder = sub("/.*", "", module) ? module : "."
			return depths[folder]
		}
		BEGIN {
			for (layer = split(layers, names); layer; layer--) {
				split(names[layer], folders, ",")
				for (i in folders)
					depths[folders[i]] = layer
			}
		}
		!depth($1) || ($2 !~ /^\.\./ && depth($2) < depth($1)) { print; wrong = 1 }
		END { exit wrong || NR < 50 }'
}

has_no_circle() {
	list_includes "$2" | tsort >/dev/null
}

# notices TEST PART FILE HEADER: TEST fails once FILE includes HEADER.
notices() {
	local copy=$scratch/$1-$2

	cp -r "$top_srcdir/$2" "$copy" && chmod -R u+w "$copy" &&
		echo "#include \"$4\"" >>"$copy/$3" && ! "$1" "$2" "$copy"
}

for part in preload lib; do
	check "$part: each layer includes only those below it" \
		points_down $part "$top_srcdir/$part"
	check "$part: no modules include each other" \
		has_no_circle $part "$top_srcdir/$part"
done
check "an include that points up is noticed" \
	notices points_down preload pages/map.c ../blocks/bins.h
check "and one out of the core" \
	notices points_down lib core/pool.h ../internal/area.h
check "a circle is noticed" notices has_no_circle preload pages/bitmap.c pages.h
tap_done
