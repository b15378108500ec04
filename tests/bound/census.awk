# SPDX-License-Identifier: MIT
# Usage: awk -f census.awk preload.rules SOURCE...
# A rule names a function, and so would also cover a loop that is added there
# later. This fails if a function has more loops in its source than its rules
# stand for: one for a "loop", and two for a "nest".

FNR == NR {
	if ($1 != "loop" && $1 != "nest")
		next
	sub(/.*\//, "", $2)
	sub(/\+.*/, "", $2)
	gsub(/\*/, ".*", $2)
	if ($1 == "nest" || !($2 in known))
		known[$2] = $1 == "nest" ? 2 : 1
	next
}

/^[A-Za-z].*\(/ {
	name = $0
	sub(/\(.*/, "", name)
	sub(/.*[ *]/, "", name)
}

/^\{/ { loops = 0 }
/^\t+(\} )?(for|while) \(/ { loops++ }

/^\}/ {
	most = 0
	for (names in known) {
		if (name ~ "^(" names ")$" && known[names] > most)
			most = known[names]
	}
	if (most && loops > most) {
		print FILENAME ": " name "() has " loops " loops, not " most
		failed = 1
	}
}

END { exit failed }
