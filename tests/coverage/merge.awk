# SPDX-License-Identifier: MIT
# Reads what gcov -bct prints for one object after another. Prints each branch
# under the folder "top" once, however many objects have a copy of it, as
# FILE:LINE:NUMBER and "taken" or "missed".

/^ *-: *0:Source:/ {
	sub(/^[^S]*Source:/, "")
	file = index($0, top "/") == 1 ? substr($0, length(top) + 2) : ""
	next
}

/^ *[-#=0-9*]+: *[0-9]+:/ {
	split($0, fields, ":")
	line = fields[2] + 0
	number = 0
}

/^branch/ && file {
	taken[file ":" line ":" number++] += $3 == "taken" && $4 > 0
}

END {
	for (branch in taken)
		print branch, taken[branch] ? "taken" : "missed"
}
