# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Part of `make check-servers`: the real-time threads of JACK and of FluidSynth
# get pools, and stay within them. The server is the test's own, with no device.

# shellcheck source=interposed.sh
. "${top_srcdir:?}/tests/programs/interposed.sh"

font=/usr/share/sounds/sf2/TimGM6mb.sf2
export JACK_DEFAULT_SERVER=tlsf-test-$$ JACK_NO_START_SERVER=1 \
	JACK_NO_AUDIO_RESERVATION=1
preloaded=(timeout -k 5 60 env LD_PRELOAD="$preload" TLSF_THREAD_RESERVE=2M
	TLSF_STATS="$scratch/stats")

# FluidSynth's commands: a chord for each of some instruments.
score() {
	local instrument key

	for instrument in 0 19 40 56 73; do
		echo "prog 0 $instrument"
		for key in 48 60 64 67; do
			echo "noteon 0 $key 100"
		done
		printf '%s\n' 'sleep 200' voice_count 'cc 0 123 0'
	done
	echo quit
}

play() {
	jack_wait -w -t 20 &&
		score | "${preloaded[@]}" fluidsynth -n -f /dev/null -a jack -j \
			"$font" 2>&1 | tee played &&
		grep -E 'voice_count: [1-9]' played
}

session() {
	"${preloaded[@]}" jackd -n "$JACK_DEFAULT_SERVER" -R -P 10 \
		-d dummy -r 48000 -p 1024 &
	server=$!
	trap 'kill $server 2>/dev/null; wait' EXIT
	play
}

stays_in_its_pools() {
	grep "^tlsf: $1\[.* thread=" stats >threads && cat threads &&
		! grep -v ' breaches=0 pool=[1-9]' threads
}

if ! command -v jackd >/dev/null ||
	! command -v fluidsynth >/dev/null || [ ! -e $font ]; then
	echo '1..0 # SKIP no jackd, fluidsynth or sound font'
	exit
fi
if ! chrt -f 60 true 2>/dev/null; then
	echo '1..0 # SKIP SCHED_FIFO is refused'
	exit
fi

check "FluidSynth plays through JACK" session
for program in jackd fluidsynth; do
	check "$program has pools, and no breach" stays_in_its_pools $program
done
sed -n 's/ *$//; /thread=/s/^/# /p' stats
tap_done
