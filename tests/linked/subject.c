// SPDX-License-Identifier: MIT
/*
 * A program on libtlsf-malloc. Its argument names a scenario, and with none it
 * prints the state of its reserve. SETTINGS, if defined, is its tlsf_settings.
 */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <tlsf/malloc.h>

#define MIB ((size_t)1 << 20)
#define PAGE_MAX 65536

#define REQUIRE(condition) require(condition, #condition)

#ifdef SETTINGS
const char tlsf_settings[] = SETTINGS;
#endif

static void require(int holds, const char *text)
{
	if (!holds) {
		printf("not so: %s\n", text);
		exit(1);
	}
}

static struct tlsf_usage usage(void)
{
	struct tlsf_usage now;

	memset(&now, 0xff, sizeof(now));
	tlsf_usage(&now);
	return now;
}

static size_t status_mib(const char *name)
{
	FILE *file = fopen("/proc/self/status", "r");
	size_t kib = 0;
	char line[200];

	REQUIRE(file != NULL);
	while (fgets(line, sizeof(line), file)) {
		if (!strncmp(line, name, strlen(name)))
			kib = strtoul(line + strlen(name), NULL, 10);
	}
	fclose(file);
	return kib / 1024;
}

static size_t first_reserve;

static void call_first(void)
{
	free(malloc(1));
	first_reserve = usage().reserve;
}

/* This runs before every constructor, the allocator's too. */
static void (*const first)(void)
	__attribute__((used, section(".preinit_array"))) = call_first;

static void show(void)
{
	printf("first=%zu reserve=%zu locked=%zu\n", first_reserve / MIB,
	       usage().reserve / MIB, status_mib("VmLck:"));
}

/* The errors of a refused lock, which leaves the reserve in effect. */
static int reserve(size_t size, size_t limit)
{
	return !tlsf_reserve(size, limit) ||
	       ((errno == EPERM || errno == ENOMEM || errno == EAGAIN) &&
		usage().reserve >= size);
}

static void enlarge(void)
{
	void *block = malloc(MIB);

	REQUIRE(usage().reserve == 0 && usage().used >= MIB);
	REQUIRE(tlsf_reserve(2 * MIB, MIB) == -1 && errno == EINVAL);
	REQUIRE(tlsf_reserve(-MIB, 0) == -1 && errno == ENOMEM);
	REQUIRE(usage().reserve == 0);
	REQUIRE(reserve(4 * MIB, 4 * MIB) && usage().reserve == 4 * MIB);
	free(block);
	block = malloc(6 * MIB);
	REQUIRE(!block && errno == ENOMEM);
	REQUIRE(reserve(12 * MIB, 0) && usage().mapped >= 12 * MIB);
	REQUIRE(reserve(MIB, 0) && usage().reserve == 12 * MIB);
	block = malloc(6 * MIB);
	REQUIRE(block != NULL);
	free(block);
	REQUIRE(usage().used < 6 * MIB && usage().peak >= 6 * MIB);
	REQUIRE(usage().reserve_needed >= usage().peak);
	REQUIRE(!usage().spare[0] && !usage().spare[5]);
}

static size_t hook_calls, hook_size;
static enum tlsf_breach hook_kind;

/* Its own breach must not call it again. */
static void hook(enum tlsf_breach kind, size_t size)
{
	hook_calls++;
	hook_kind = kind;
	hook_size = size;
	free(malloc(64 * MIB));
}

static void breach(void)
{
	void *block;

	REQUIRE(reserve(4 * MIB, 0));
	REQUIRE(tlsf_set_breach_hook(hook) == NULL);
	free(malloc(MIB));
	REQUIRE(!hook_calls && !usage().breaches);
	block = malloc(8 * MIB);
	REQUIRE(hook_calls == 1 && usage().breaches > 1);
	REQUIRE(hook_kind == TLSF_BREACH_GROWTH && hook_size == 8 * MIB);
	REQUIRE(tlsf_set_breach_hook(NULL) == hook);
	free(block);
	REQUIRE(hook_calls == 1);
}

/* Its pool has one MiB. It leaves a block for another thread to free. */
static void *outgrow_pool(void)
{
	void *block = malloc(MIB / 2);

	REQUIRE(block && !hook_calls);
	free(malloc(2 * MIB));
	REQUIRE(hook_calls == 1 && hook_size == 2 * MIB);
	REQUIRE(hook_kind == TLSF_BREACH_THREAD_RESERVE);
	return block;
}

static void *ask_for_pool(void *unused)
{
	(void)unused;
	REQUIRE(tlsf_thread_reserve(-MIB) == -1 && errno == ENOMEM);
	REQUIRE(!tlsf_thread_reserve(MIB) || errno == EPERM ||
		errno == ENOMEM || errno == EAGAIN);
	return outgrow_pool();
}

static void *take_listed_name(void *unused)
{
	(void)unused;
	REQUIRE(!prctl(PR_SET_NAME, "control"));
	return outgrow_pool();
}

static void run_owner(void *(*work)(void *))
{
	pthread_t thread;
	void *block;

	tlsf_set_breach_hook(hook);
	REQUIRE(!pthread_create(&thread, NULL, work, NULL));
	REQUIRE(!pthread_join(thread, &block));
	free(block);
	free(malloc(2 * MIB));
	REQUIRE(hook_calls == 1);
}

static void pool_by_call(void)
{
	run_owner(ask_for_pool);
}

static void pool_by_name(void)
{
	run_owner(take_listed_name);
}

static void refused(void)
{
	REQUIRE(tlsf_reserve(4 * MIB, 0) == -1 && errno == EPERM);
	REQUIRE(usage().reserve == 4 * MIB && status_mib("RssAnon:") >= 4);
}

/* Touching the program's data would make it resident, or hit the guard. */
static void spare_data(void)
{
	static char data[256 * MIB] __attribute__((aligned(PAGE_MAX)));

	REQUIRE(!mprotect(data + MIB, PAGE_MAX, PROT_NONE));
	REQUIRE(reserve(2 * MIB, 0));
	REQUIRE(status_mib("RssAnon:") < 32 && status_mib("VmLck:") < 32);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "show", show },
		{ "enlarge", enlarge },
		{ "breach", breach },
		{ "pool_by_call", pool_by_call },
		{ "pool_by_name", pool_by_name },
		{ "refused", refused },
		{ "spare_data", spare_data },
	};

	for (size_t i = 0; i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (!strcmp(argc > 1 ? argv[1] : "show", scenarios[i].name)) {
			scenarios[i].run();
			return 0;
		}
	}
	return 2;
}
