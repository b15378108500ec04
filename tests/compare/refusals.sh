#!/bin/bash
# SPDX-License-Identifier: MIT
# When a comparison would mislead, tlsf-compare names the cause instead.
# shellcheck disable=SC2016 # Commands are expanded by the shell that runs them.
# shellcheck source=tests/compare/common.sh
. "${top_srcdir:?}/tests/compare/common.sh"

compile -fno-pie -c -o subject.o "$sources/subject.c"
compile -no-pie -o non-pie subject.o
compile -no-pie -o own subject.o "$sources/forwarding-malloc.c"
compile -static -o static subject.o
printf '#!%s touch\n' "$PWD/static" >script
printf '#!/no/such/shell\n' >orphan
printf 'exit 0\n' >bare
chmod +x script orphan bare

launch_is_watched() {
	reports '.contenders[1].programs == ["subject", "non-pie"] or
		.contenders[1].programs == ["non-pie", "subject"]' \
		"$subject" "$1" ./non-pie &&
		refuses '/static is statically linked' "$subject" "$1" ./static
}

# privileged PATTERN COMMAND...: a program that COMMAND marks, run by nobody.
privileged() {
	mkdir -p tree/bench && cp "$tool" tree/bench && tool=tree/bench/tlsf-compare
	rm -f marked && cp non-pie marked && chmod -R a+rX "$scratch" &&
		"${@:2}" marked || return
	compare() {
		setpriv --reuid=65534 --regid=65534 --clear-groups "$tool" "$@"
	}
	refuses "$1" ./marked touch
}

# Each line: the message, a bar, and the arguments.
while IFS='|' read -r message arguments; do
	eval "set -- $arguments"
	check "$message" refuses "$message" "$@" </dev/null
done <<'EOF'
no command to run|
unrecognized option|--fast true
--runs takes a whole number from 1 to|--runs 0 true
not '3x'|--runs 3x true
--stop-after takes a time|--stop-after soon true
--budget takes a time|--budget -1 true
--settle takes a time|--load true --settle '' true
--ready needs --load|--ready true true
--load-timeout needs --load|--load-timeout 1 true
--metric needs --load|--metric x true
--lower-is-better needs --metric|--load true --lower-is-better true
--stop-after does not go with --load|--load true --stop-after 1 true
--load was given twice|--load true --load true true
--load takes a shell command|--load ' ' true
--metric takes an extended regular expression, not '('|--load true --metric '(' true
no-such-program: command not found|no-such-program
put sh -c before|'ls -l'
put env before|A=1 true
subject.o: Permission denied|./subject.o
Is a directory|/
its interpreter is missing|./orphan
unknown allocator 'hoard'|--with hoard true
gone.so: No such file|--with ./gone.so true
libgone.so.1.*cannot be preloaded|--with libgone.so.1 true
bare.*cannot be preloaded|--with ./bare true
libm.so.6: it does not define malloc|--with libm.so.6 true
libc.so.6 is glibc|--with libc.so.6 true
LD_PRELOAD is not a setting|--with glibc,LD_PRELOAD=x.so true
TLSF_RESERVE=banana, true exited|--with TLSF_RESERVE=banana true
ends in .svg|--plot picture.png true
cannot write gone/a.svg|--plot gone/a.svg true
own has its own malloc|./own touch
/own has its own malloc|sh -c './own touch; true'
subject was started with LD_PRELOAD removed|env -i "$subject" touch
subject was started with LD_PRELOAD replaced|env LD_PRELOAD=libm.so.6 "$subject" touch
on the baseline, false exited with status 1|false
last words|sh -c 'echo last words >&2; exit 1'
killed by signal 9|sh -c 'kill -9 $$'
on tlsf, .* status 3, but .* status 0|sh -c 'case $LD_PRELOAD in *libtlsf-preload*) exit 3; esac'
status 4, but in its first run|--runs 3 sh -c 'echo >>count; [ $(wc -l <count) -lt 6 ] || exit 4'
--prepare command exited with status 5|--prepare 'exit 5' true
EOF

check "a non-PIE program's stub is not a malloc" compare ./non-pie touch
check "a script needs no interpreter line" compare env ./bare
check "a failed exec is no missed program" compare sh -c './orphan; true'
check "--status accepts another status" compare --status 1 false
check "--partial names what it left out" \
	reports '.contenders[1].missed[0] | endswith("/own has its own malloc")' \
	--partial sh -c './own touch; true'
check "--partial still needs one program on TLSF" \
	refuses 'no program of this command' --partial ./own touch

loader=$(ldd non-pie | awk '$1 ~ /^\/.*\/ld/ { print $1 }')
check "a program that is run through ld.so is compared, and named" \
	reports 'all(.contenders[]; .programs == ["non-pie"] and .missed == [])' \
	"$loader" --library-path . ./non-pie touch
check "so is one that a script runs that way" \
	reports '.contenders[1].programs == ["sh", "non-pie"]' \
	sh -c '"$0" ./non-pie touch' "$loader"
check "ld.so does not hide a program's own malloc" \
	refuses '/own has its own malloc' "$loader" ./own touch

if [ -x static ]; then
	check "nor a static program" \
		refuses 'ran a program that never loaded the preload' \
		sh -c '"$0" ./static touch; true' "$loader"
	check "static" refuses 'static is statically linked' ./static touch
	check "static interpreter" refuses 'run by .*static, which is stat' ./script
	for function in execl execle execlp execv execve execvp execvpe \
		posix_spawn posix_spawnp; do
		check "$function is watched" launch_is_watched "$function"
	done
else
	skip "static programs" "no static C library"
fi

if compile -fPIE -static-pie -o static-pie "$sources/subject.c"; then
	check "a static PIE is not taken for ld.so" \
		refuses 'static-pie is statically linked' ./static-pie touch
else
	skip "a static PIE is not taken for ld.so" "cannot link one"
fi

if setpriv --reuid=65534 true 2>/dev/null && [ "$EUID" = 0 ]; then
	check "setuid" privileged 'is setuid' chmod u+s
	check "setgid" privileged 'is setgid' chmod g+s
	check_with setcap "setcap" privileged 'file capabilities' \
		setcap cap_net_bind_service=p
else
	skip "setuid, setgid and setcap programs" "cannot change user"
fi
tap_done
