# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# `make check-servers`: servers and runtimes under the preload and under
# tlsf-compare. Each server is the test's own, on a socket in the scratch folder
# or a loopback port.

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

# free_port: one below the kernel's own range that no socket is using.
free_port() {
	local port=$((20000 + BASHPID % 10000))

	while grep -qs ":$(printf %04X $port) " /proc/net/tcp{,6}; do
		port=$((port + 1))
	done
	echo $port
}

# compares FILTER ARGUMENT...: tlsf-compare's report satisfies the jq filter.
compares() {
	local report

	report=$(timeout 80 "$top_builddir/bench/tlsf-compare" --json --runs 1 \
		"${@:2}" </dev/null) && echo "$report" && jq -e "$1" <<<"$report"
}

# Only the server holds the 30 MB of values, and only until they are flushed.
redis_compared() {
	local port baseline=glibc

	port=$(free_port)
	! ldd "$(command -v redis-server)" | grep jemalloc || baseline=jemalloc
	compares ".contenders[0].name == \"$baseline\""' and
		.reserve_for == "redis-server" and .higher_is_better and
		all(.contenders[]; .programs == ["redis-server"] and
		    .metric.typical > 1 and .peak_rss_bytes.typical > 30e6 and
		    .kept_rss_bytes.typical > 1e6) and
		(.contenders[0] | .name == "glibc" or
		    .kept_rss_bytes.typical < 0.8 * .peak_rss_bytes.typical)' \
		--ready "redis-cli -e -p $port ping" \
		--load "redis-benchmark -p $port -q -t set -P 16 -n 40000 \
			-r 10000000 -d 800 && redis-cli -p $port flushall &&
			redis-cli -p $port memory purge" \
		--metric '([0-9.]+) requests per second' -- \
		redis-server --bind 127.0.0.1 --port "$port" --save '' &&
		! redis-cli -p "$port" ping
}

# As it is by default: a daemon, with workers.
nginx_compared() {
	local port url

	port=$(free_port)
	url=http://127.0.0.1:$port/
	cat >nginx.conf <<-END
		pid nginx.pid;
		worker_processes 2;
		events {}
		http {
			access_log off;
			$(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
			server { listen 127.0.0.1:$port; return 200 hello; }
		}
	END
	# nginx removes its pid file only if it is stopped in order.
	compares '.contenders[0].name == "glibc" and .reserve_for == "nginx" and
		all(.contenders[]; .programs == ["nginx"] and .metric.typical > 0 and
		    .kept_rss_bytes.typical > 1e6)' \
		--ready "curl -sf --noproxy '*' $url" --load "wrk -t1 -c4 -d1 $url" \
		--metric Requests/sec --settle 0 -- \
		nginx -p "$scratch" -c nginx.conf -e stderr &&
		[ ! -e nginx.pid ] && ! curl -s --noproxy '*' "$url"
}

# Its first run ignores SIGTERM. That takes ten idle seconds, beside the others.
compares '.notes | any(contains("outlasted SIGTERM"))' --settle 0 \
	--prepare 'rm -f listening' --ready 'test -e listening' --load true -- \
	sh -c 'mkdir deaf && trap "" TERM; touch listening; exec sleep 600' \
	>deaf.log 2>&1 &
deaf=$!

check_with redis-server "Redis under redis-benchmark" redis_on_tlsf
check_with node "Node.js with workers and a child process" \
	same_output node $((16 * mib)) timeout 60 node "$here/workers.js"
check_with javac "a JVM with threads and native buffers" \
	same_output java $((16 * mib)) timeout 60 java "$here/Workers.java"
! command -v sshd >/dev/null || sshd_prepare
check_with sshd "an sshd login is served by the preload" \
	same_output sshd 100000 sshd_session cksum
check_with sshd "an sshd login passes its seccomp sandbox" sshd_with_defaults
check_with redis-server "tlsf-compare on Redis" redis_compared
check_with nginx "tlsf-compare on nginx" nginx_compared
wait $deaf || cat deaf.log
check "tlsf-compare kills a server that ignores SIGTERM" grep -x true deaf.log
tap_done
