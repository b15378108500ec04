// SPDX-License-Identifier: MIT
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "case.h"
#include "confine.h"

#ifdef SYS_mmap2
#define MMAP_NUMBER SYS_mmap2
#else
#define MMAP_NUMBER SYS_mmap
#endif

#define LOW_HALF (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0)
#define RULE_LENGTH 6

/* Matches a call whose @argument, under @mask, has @value. */
struct rule {
	unsigned int allowance;
	unsigned int number;
	unsigned int argument;
	unsigned int mask;
	unsigned int value;
	unsigned int error;
};

static const struct rule rules[] = {
	{ .number = SYS_read },
	{ .number = SYS_write },
	{ .number = SYS_getrusage },
	{ .number = SYS_rt_sigprocmask },
	{ .number = SYS_exit },
	{ .number = SYS_exit_group },
	{ ALLOW_MAPPING, MMAP_NUMBER, 3, ~0U, MAP_PRIVATE | MAP_ANONYMOUS, 0 },
	{ ALLOW_MAPPING, SYS_munmap, 0, 0, 0, 0 },
	{ ALLOW_MAPPING, SYS_mprotect, 0, 0, 0, 0 },
	{ ALLOW_MAPPING, SYS_madvise, 2, ~0U, MADV_DONTNEED, 0 },
	{ ALLOW_MAPPING, SYS_madvise, 0, 0, 0, EINVAL },
	{ ALLOW_MAPPING, SYS_clock_gettime, 0, 0, 0, 0 },
	{ ALLOW_MAPPING, SYS_mremap, 0, 0, 0, EPERM },
	{ ALLOW_WAITING, SYS_futex, 1, ~FUTEX_PRIVATE_FLAG, FUTEX_WAIT, 0 },
	{ ALLOW_WAITING, SYS_futex, 1, ~FUTEX_PRIVATE_FLAG, FUTEX_WAKE, 0 },
};

static void rule_compile(const struct rule *rule, struct sock_filter *code)
{
	const struct sock_filter steps[RULE_LENGTH] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule->number, 0, 4),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, args) +
				 rule->argument * sizeof(uint64_t) + LOW_HALF),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, rule->mask),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule->value, 0, 1),
		BPF_STMT(BPF_RET | BPF_K,
			 rule->error ? SECCOMP_RET_ERRNO | rule->error :
				       SECCOMP_RET_ALLOW),
	};

	memcpy(code, steps, sizeof(steps));
}

static void report_call(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)context;
	say("forbidden system call %d\n", info->si_syscall);
	_exit(EXIT_FAILURE);
}

void confine(unsigned int allowances)
{
	struct sock_filter code[ARRAY_SIZE(rules) * RULE_LENGTH + 1];
	struct sock_fprog filter = { .filter = code };
	struct sigaction action = { .sa_sigaction = report_call,
				    .sa_flags = SA_SIGINFO };

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (rules[i].allowance & ~allowances)
			continue;
		rule_compile(&rules[i], code + filter.len);
		filter.len += RULE_LENGTH;
	}
	code[filter.len++] =
		(struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP);
	expect(!sigaction(SIGSYS, &action, NULL));
	if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) ||
	    prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter))
		skip("this kernel refuses seccomp filters");
}
