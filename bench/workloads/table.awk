# SPDX-License-Identifier: MIT
# Lays out lines of: group, workload, glibc's seconds and peak bytes, then the
# name, relative speed and relative peak RSS of each contender. Ours is first,
# and the floor is last, in the rows that it can run.

function short_name(name) {
	sub(/.*\//, "", name)
	sub(/^lib/, "", name)
	sub(/\.so.*/, "", name)
	sub(/alloc/, "", name)
	return name
}

function add_row(name, seconds, mib, over_floor,  i, best) {
	speeds = speeds sprintf("%-16s %5s", name, seconds)
	sizes = sizes sprintf("%-16s %5s", name, mib)
	for (i = 1; i <= count; i++) {
		speeds = speeds sprintf(" %5.2f", speed[i])
		sizes = sizes sprintf(" %5.2f", rss[i])
		if (i > 1 && speed[i] > best)
			best = speed[i]
	}
	speeds = speeds sprintf(" %5.2f", speed[1] / best)
	speeds = speeds (over_floor ? sprintf(" %6.2f", over_floor) : "") "\n"
	sizes = sizes "\n"
}

function add_text(text) {
	speeds = speeds text "\n"
	sizes = sizes text "\n"
}

function add_to(group, over_floor,  i) {
	rows[group]++
	for (i = 1; i <= count; i++) {
		log_speed[group, i] += log(speed[i])
		log_rss[group, i] += log(rss[i])
	}
	if (over_floor) {
		floor_rows[group]++
		log_floor[group] += log(over_floor)
	}
}

function add_mean(group,  i) {
	if (!rows[group])
		return
	for (i = 1; i <= count; i++) {
		speed[i] = exp(log_speed[group, i] / rows[group])
		rss[i] = exp(log_rss[group, i] / rows[group])
	}
	add_row(group, "", "",
		floor_rows[group] ? exp(log_floor[group] / floor_rows[group]) : 0)
}

{
	count = (NF - 4) / 3
	for (i = 1; i <= count; i++) {
		contender[i] = short_name($(3 * i + 2))
		speed[i] = $(3 * i + 3)
		rss[i] = $(3 * i + 4)
	}
	over_floor = contender[count] == "floor" ? speed[1] / speed[count--] : 0
}

$1 == "start-up" {
	for (i = 1; i <= count; i++)
		start_up = start_up sprintf("%s %s %+.0f%%", i > 1 ? "," : "",
					    contender[i], 100 / speed[i] - 100)
	next
}

{
	if ($1 != group)
		add_text("")
	group = $1
	add_row($2, sprintf("%.2f", $3), sprintf("%.0f", $4 / 1048576), over_floor)
	add_to(group, over_floor)
	add_to("all", over_floor)
	if (!slowest || speed[1] < lowest) {
		slowest = $2
		lowest = speed[1]
	}
}

END {
	for (i = 1; i <= count; i++)
		names = names sprintf(" %5.5s", contender[i])
	if (slowest) {
		add_text("\nGeometric means")
		add_mean("allocation-bound")
		add_mean("programs")
		if (rows["all"] > rows[group])
			add_mean("all")
		print "\"/best\" is the speed of " contender[1] " over that of the row's fastest peer,"
		print "and \"/floor\" over that of an allocator that does nothing.\n"
		printf "%-16s %5s%s /best /floor\n%s\n", "Speed", "s", names, speeds
		printf "%-16s %5s%s\n%s\n", "Peak RSS", "MiB", names, sizes
		printf "Lowest speed of %s: %.2f, on %s\n", contender[1], lowest, slowest
	}
	if (start_up)
		print "Time to start a trivial program:" start_up
}
