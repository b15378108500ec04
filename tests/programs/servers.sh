# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# `make check-servers`: servers and runtimes under the preload. Each server is
# the test's own, on a socket in the scratch folder or a loopback port.

# shellcheck source=interposed.sh
. "${top_srcdir:?}/tests/programs/interposed.sh"

here=$top_srcdir/tests/programs
mib=$((1 << 20))
PATH=$PATH:/usr/sbin

# eventually COMMAND...: polls for as long as $server lives.
eventually() {
	until "$@"; do
		kill -0 "$server" 2>/dev/null || return
		sleep 0.05
	done
}

# start_server COMMAND...: it ends, at the latest, with the calling subshell.
start_server() {
	: >server.log
	timeout -k 5 80 "$@" >>server.log 2>&1 &
	server=$!
	trap 'kill $server 2>/dev/null; wait' EXIT
}

redis() {
	redis-cli -e -s redis.socket "$@"
}

redis_load() {
	redis-benchmark -s redis.socket -n 100000 -P 16 "$@" >/dev/null
}

# redis_says SECTION FIELD
redis_says() {
	redis info "$1" | sed -n "s/^$2:\(.*\)\r/\1/p"
}

redis_has_saved() {
	[ "$(redis_says persistence rdb_bgsave_in_progress)" = 0 ]
}

redis_work() {
	# Random keys, which a background thread then frees.
	redis_load -r 50000 -d 300 -t set,get,lpush,lpop,sadd,hset,zadd,mset &&
		redis flushall async &&
		redis debug populate 100000 key 400 &&
		redis_load -d 100 -t incr,rpush &&
		redis debug digest &&
		# A forked child saves while the parent goes on allocating.
		redis bgsave && redis_load -d 2000 -t set &&
		eventually redis_has_saved &&
		redis debug reload nosave && redis debug digest &&
		[ "$(redis get counter:__rand_int__)" -ge 100000 ]
}

redis_session() (
	start_server redis-server --port 0 --unixsocket redis.socket --save '' \
		--dbfilename "redis-$BASHPID.rdb" --enable-debug-command local \
		--io-threads 2 --set-proc-title no
	if ! { eventually test -S redis.socket && redis_work; }; then
		cat server.log
		exit 1
	fi
	redis_says memory allocator_allocated >linked-allocator-bytes
	redis shutdown nosave && wait "$server"
)

# Debian's Redis links jemalloc, which then must have had none of the data.
redis_on_tlsf() {
	same_output redis-server $((40 * mib)) redis_session &&
		if ldd "$(command -v redis-server)" | grep jemalloc; then
			[ "$(cat linked-allocator-bytes)" -lt $mib ]
		fi
}

sshd_prepare() {
	ssh-keygen -q -t ed25519 -N '' -f host-key
	ssh-keygen -q -t ed25519 -N '' -f user-key
	echo "test-host $(cat host-key.pub)" >known-hosts
	cat >sshd.conf <<-END
		ListenAddress 127.0.0.1
		HostKey $scratch/host-key
		AuthorizedKeysFile $scratch/user-key.pub
		AuthenticationMethods publickey
		PermitUserRC no
		PidFile none
		StrictModes no
		LogLevel DEBUG3
	END
	# As root, sshd confines its sandbox to this empty folder.
	[ "$EUID" -ne 0 ] || mkdir -p /run/sshd
}

# Sets $port to one on which our own sshd has said that it listens.
sshd_start() {
	local try

	for try in {1..10}; do
		port=$((20000 + (BASHPID + try * 997) % 10000))
		start_server "$(command -v sshd)" -D -e -f sshd.conf -p $port
		eventually grep -q '^Server listening on' server.log && return
	done
	return 1
}

# sshd_session REMOTE_COMMAND: its input is a few megabytes.
sshd_session() (
	sshd_start && seq 500000 |
		timeout 60 ssh -F none -C -p "$port" -i user-key \
			-o BatchMode=yes -o IdentitiesOnly=yes \
			-o IdentityAgent=none -o HostKeyAlias=test-host \
			-o UserKnownHostsFile=known-hosts 127.0.0.1 "$1" &&
		grep -q 'attaching seccomp filter' server.log && exit
	tail server.log
	exit 1
)

# With no settings, since the sandbox is promised only that much.
sshd_with_defaults() {
	# shellcheck disable=SC2016 # The remote shell's parent is sshd.
	LD_PRELOAD=$preload sshd_session \
		'cksum && grep libtlsf-preload /proc/$PPID/maps' >remote &&
		grep -x "$(seq 500000 | cksum)" remote && return
	cat remote
	return 1
}

check_with redis-server "Redis under redis-benchmark" redis_on_tlsf
check_with node "Node.js with workers and a child process" \
	same_output node $((16 * mib)) timeout 60 node "$here/workers.js"
check_with javac "a JVM with threads and native buffers" \
	same_output java $((16 * mib)) timeout 60 java "$here/Workers.java"
! command -v sshd >/dev/null || sshd_prepare
check_with sshd "an sshd login is served by the preload" \
	same_output sshd 100000 sshd_session cksum
check_with sshd "an sshd login passes its seccomp sandbox" sshd_with_defaults
tap_done
