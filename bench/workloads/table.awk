# SPDX-License-Identifier: MIT
# Lays out lines of: group, workload, glibc's seconds and peak bytes, then the
# name, relative speed and relative peak RSS of each contender, ours first.

function print_row(name, seconds, mib,  i, best) {
	printf "%-16s %5s", name, seconds
	for (i = 1; i <= count; i++) {
		printf " %5.2f", speed[i]
		if (i > 1 && speed[i] > best)
			best = speed[i]
	}
	printf " %5.2f  %5s", speed[1] / best, mib
	for (i = 1; i <= count; i++)
		printf " %5.2f", rss[i]
	print ""
}

function print_heading(  i, names) {
	for (i = 1; i <= count; i++)
		names = names sprintf(" %5.4s", contender[i])
	print "\"/best\" is the speed of " contender[1] " over that of the row's fastest peer.\n"
	printf "%-16s %5s  %-29s %5s  %s\n", "", "glibc", "speed (higher is better)",
	       "glibc", "peak RSS (lower is better)"
	printf "%-16s %5s%s %5s  %5s%s\n", "", "s", names, "/best", "MiB", names
}

function add_to(group,  i) {
	rows[group]++
	for (i = 1; i <= count; i++) {
		log_speed[group, i] += log(speed[i])
		log_rss[group, i] += log(rss[i])
	}
}

function print_mean(group,  i) {
	if (!rows[group])
		return
	for (i = 1; i <= count; i++) {
		speed[i] = exp(log_speed[group, i] / rows[group])
		rss[i] = exp(log_rss[group, i] / rows[group])
	}
	print_row(group, "", "")
}

{
	count = (NF - 4) / 3
	for (i = 1; i <= count; i++) {
		contender[i] = $(3 * i + 2)
		speed[i] = $(3 * i + 3)
		rss[i] = $(3 * i + 4)
	}
	if (NR == 1)
		print_heading()
}

$1 == "start-up" {
	for (i = 1; i <= count; i++)
		start_up = start_up sprintf("%s %s %+.0f%%", i > 1 ? "," : "",
					    contender[i], 100 / speed[i] - 100)
	next
}

{
	if ($1 != group)
		print ""
	group = $1
	print_row($2, sprintf("%.2f", $3), sprintf("%.0f", $4 / 1048576))
	add_to(group)
	add_to("all")
	if (!slowest || speed[1] < lowest) {
		slowest = $2
		lowest = speed[1]
	}
}

END {
	if (slowest) {
		print "\nGeometric means"
		print_mean("allocation-bound")
		print_mean("programs")
		if (rows["all"] > rows[group])
			print_mean("all")
		printf "\nLowest speed of %s: %.2f, on %s\n", contender[1], lowest,
		       slowest
	}
	if (start_up)
		print "Time to start a trivial program:" start_up
}
