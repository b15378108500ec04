# SPDX-License-Identifier: MIT
# Reports the mean ratio to glibc and the worst seeds, from the table of runs
# that run.sh keeps. Seeds in the variable `skip` are left out. If `suspects` is
# set, it only lists the seeds that look slowest but were timed just once.

function add_measure(column, title, unit, scale, floor) {
	columns[++measures] = column
	titles[column] = title
	units[column] = unit
	scales[column] = scale
	floors[column] = floor
}

function ours(seed, column) {
	return values[seed, "ours", column] / scales[column]
}

function glibc(seed, column) {
	return values[seed, "glibc", column] / scales[column]
}

# The floor keeps a small difference in a small figure out of the worst seeds.
function ratio(seed, column,  floor) {
	floor = floors[column]
	return (ours(seed, column) + floor) / (glibc(seed, column) + floor)
}

# Fills worst[1..] with seeds that do or do not drift, and returns how many.
function find_worst(column, drift, wanted,  found, taken, i, seed, best) {
	for (found = 0; found < wanted; found++) {
		best = ""
		for (i = 1; i <= count; i++) {
			seed = seeds[i]
			if (drifts[seed] != drift || (seed in taken))
				continue
			if (best == "" ||
			    ratio(seed, column) > ratio(best, column))
				best = seed
		}
		if (best == "")
			break
		taken[best] = 1
		worst[found + 1] = best
	}
	return found
}

function print_suspects(drift, wanted,  found, i) {
	found = find_worst("cpu_us", drift, wanted)
	for (i = 1; i <= found; i++)
		if (runs[worst[i], "ours"] < 3)
			print worst[i]
}

function print_worst(column, drift, wanted,  found, i, seed) {
	found = find_worst(column, drift, wanted)
	for (i = 1; i <= found; i++) {
		seed = worst[i]
		printf "%9s %7.2f %9.1f %9.1f %9.1f %8d%s\n", seed,
		       ratio(seed, column), ours(seed, column),
		       glibc(seed, column), live(seed, column) / 1048576,
		       values[seed, "ours", "threads"], drift ? "  drift" : ""
	}
}

function live(seed, column) {
	column = column == "idle_rss" ? "idle_live" : "peak_live"
	return values[seed, "ours", column]
}

function print_measure(column,  i, sum, logs) {
	for (i = 1; i <= count; i++) {
		sum += ratio(seeds[i], column)
		logs += log(ratio(seeds[i], column))
	}
	printf "\n%s in %s, floor %d: mean %.2f, geometric mean %.2f\n",
	       titles[column], units[column], floors[column], sum / count,
	       exp(logs / count)
	printf "%9s %7s %9s %9s %9s %8s\n", "seed", "ratio", "ours", "glibc",
	       "live MiB", "threads"
	print_worst(column, 0, SHOWN)
	print_worst(column, 1, SHOWN_DRIFTING)
}

BEGIN {
	SHOWN = 5
	SHOWN_DRIFTING = 2
	add_measure("peak_rss", "Peak RSS", "MiB", 1048576, 4)
	add_measure("idle_rss", "Idle RSS", "MiB", 1048576, 4)
	add_measure("address_space", "Address space", "MiB", 1048576, 4)
	add_measure("faults", "Page faults", "thousands", 1000, 1)
	add_measure("cpu_us", "CPU time", "ms", 1000, 10)
}

NR == 1 {
	for (i = 1; i <= NF; i++)
		field[$i] = i
	next
}

index(" " skip " ", " " $field["seed"] " ") {
	next
}

# Counts come from a seed's first run, and time from its best.
{
	seed = $field["seed"]
	if (!(seed in drifts)) {
		seeds[++count] = seed
		drifting += drifts[seed] = $field["drift"] + 0
	}
	if (!runs[seed, $1]++) {
		for (name in field)
			values[seed, $1, name] = $field[name] + 0
	} else if ($field["cpu_us"] + 0 < values[seed, $1, "cpu_us"]) {
		values[seed, $1, "cpu_us"] = $field["cpu_us"] + 0
	}
}

END {
	if (suspects) {
		print_suspects(0, SHOWN)
		print_suspects(1, SHOWN_DRIFTING)
	} else if (count) {
		printf "Seeds: %d, of which %d have size drift with survivors.",
		       count, drifting
		print " Those count in the\nmeans, but their worst are listed" \
		      " apart. The slowest were timed three more\ntimes," \
		      " and the best taken." \
		      " Ratio = (ours + floor) / (glibc + floor)."
		for (i = 1; i <= measures; i++)
			print_measure(columns[i])
	}
}
