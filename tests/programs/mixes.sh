# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Runs a few seeded workloads on glibc and on the preload, and compares their
# counts. No time is asserted. `mix --describe SEED` tells what a seed does.

# shellcheck source=interposed.sh
. "${top_srcdir:?}/tests/programs/interposed.sh"

preload=${PRELOAD:-$preload}
mix=${top_builddir:?}/bench/mixes/mix
mixes=$top_srcdir/bench/mixes
mib=$((1 << 20))

# The allowance of free pages, and what is left of the last huge page.
idle_slack=$(((32 + 2) * mib))

seeds=(7 13 18 29 37 43 49)
# Survivors pin its slabs, and then the sizes change: the price of slabs.
pinning_seed=26
one_thread_seed=6
threaded_seed=5
large_seed=14

# figure FILE NAME
figure() {
	grep -oP "\\b$2=\\K\\S+" "$1"
}

# runs_alike SEED: leaves the figures in glibc.SEED and ours.SEED.
runs_alike() {
	"$mix" "$1" | tee "glibc.$1" &&
		LD_PRELOAD=$preload "$mix" "$1" | tee "ours.$1" &&
		[ "$(figure "ours.$1" malloc)" = "$preload" ] &&
		[ "$(figure "ours.$1" checksum)" = \
			"$(figure "glibc.$1" checksum)" ]
}

# within SEED NAME PERCENT SLACK: at most PERCENT of glibc's, plus SLACK.
within() {
	local ours glibc

	ours=$(figure "ours.$1" "$2") && glibc=$(figure "glibc.$1" "$2") ||
		return
	echo "$2: ours $ours, glibc's $glibc"
	"$mix" --describe "$1"
	((ours <= glibc * $3 / 100 + $4))
}

# Picks out the figures that neither malloc nor the scheduler may change.
own_figures() {
	grep -oP '\b(threads|drift|calls|peak_live|idle_live|checksum)=\S+'
}

repeats() {
	"$mix" "$1" | own_figures >first &&
		LD_PRELOAD=$preload "$mix" "$1" | own_figures >second &&
		diff first second
}

# table_has PATTERN: a line of the report, with its runs of spaces squeezed.
table_has() {
	awk -f "$mixes/table.awk" <<-END | tr -s ' ' | tee table
		malloc seed threads drift peak_live peak_rss cpu_us
		glibc 1 1 0 $mib $((4 * mib)) 90000
		ours 1 1 0 $mib $((12 * mib)) 990000
		glibc 2 9 1 $mib $((4 * mib)) 10000
		ours 2 9 1 $mib $((60 * mib)) 10000
		glibc 1 1 0 $mib $((4 * mib)) 95000
		ours 1 1 0 $mib $((12 * mib)) 40000
	END
	grep -qx "$1" table
}

# fails_with MESSAGE COMMAND...
fails_with() {
	! "${@:2}" 2>errors && grep -F "$1" errors
}

starved() {
	ulimit -v 16384 && "$mix" "$1"
}

for seed in "${seeds[@]}"; do
	check "seed $seed: the blocks hold what they do on glibc" \
		runs_alike "$seed"
	check "seed $seed: peak RSS" within "$seed" peak_rss 150 $((4 * mib))
	check "seed $seed: idle RSS" within "$seed" idle_rss 150 $idle_slack
	check "seed $seed: page faults" within "$seed" faults 200 1000
done
check "seed $pinning_seed: the blocks hold what they do on glibc" \
	runs_alike $pinning_seed
check "seed $pinning_seed: peak RSS" within $pinning_seed peak_rss 200 0
check "the seeds rerun in the fixed heap that each suggests" \
	env SEEDS="${seeds[*]} $threaded_seed" bash "$mixes/reserve.sh"
if chrt -f 1 true 2>/dev/null; then
	check "and in the thread's own pool that each suggests" \
		env SEEDS="$one_thread_seed 13 18" bash "$mixes/thread-reserve.sh"
else
	skip "and in the thread's own pool that each suggests" 'no SCHED_FIFO'
fi
check "a seed of one thread repeats" repeats $one_thread_seed
check "a seed of many threads repeats" repeats $threaded_seed
check "a failed allocation ends the run" \
	fails_with 'cannot allocate' starved $large_seed
check "seeds with drift count in the mean" \
	table_has 'Peak RSS in MiB, floor 4: mean 5.00, geometric mean 4.00'
check "seeds with drift are marked" table_has ' 2 8.00 60.0 4.0 1.0 9 drift'
check "a seed's best time counts" table_has ' 1 0.50 40.0 90.0 1.0 1'
check "a bad list of seeds is refused" \
	fails_with "not '9-3'" env SEEDS='1 9-3' bash "$mixes/run.sh"
tap_done
