// SPDX-License-Identifier: MIT
/* Misuse of a pool's blocks stops the program, whichever thread commits it. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "blocks.h"
#include "bystander.h"
#include "owner.h"

#define SIZE 200

enum role {
	OWNER,
	ORDINARY_THREAD,
	OTHER_OWNER,
	ROLES
};

static char *volatile block;
static enum role role;

static void become_owner(void)
{
	own_a_pool(256 * KIB);
}

static void act(void (*deed)(void))
{
	if (role == OWNER)
		deed();
	else
		bystander_do(deed);
}

/* The neighbours keep the block from merging when it is freed. */
static void set_the_scene(void)
{
	expect(!setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }));
	bystander_start();
	if (role == OTHER_OWNER)
		bystander_do(become_owner);
	become_owner();
	take(SIZE);
	block = take(SIZE);
	take(SIZE);
}

static void expect_stop(void (*misuse)(void), const char *message)
{
	char text[1024] = "";
	int ends[2], status;
	pid_t child;

	expect(!pipe(ends));
	child = fork();
	if (!child) {
		expect(dup2(ends[1], STDERR_FILENO) >= 0);
		set_the_scene();
		misuse();
		_exit(EXIT_SUCCESS);
	}
	close(ends[1]);
	expect(waitpid(child, &status, 0) == child);
	expect(read(ends[0], text, sizeof(text) - 1) >= 0);
	close(ends[0]);
	say("role %d: %s\n", role, text);
	expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
	expect(strstr(text, message));
}

static void expect_stop_in_each_role(void (*misuse)(void), const char *message)
{
	for (role = OWNER; role < ROLES; role++)
		expect_stop(misuse, message);
}

static void free_block(void)
{
	free(block);
}

static void resize_block(void)
{
	block = realloc(block, 2 * SIZE);
}

static void free_twice(void)
{
	act(free_block);
	act(free_block);
}

static void free_before_the_owner(void)
{
	act(free_block);
	free_block();
}

static void free_after_the_owner(void)
{
	free_block();
	act(free_block);
}

CASE(a_double_free_in_a_pool_is_caught)
{
	expect_stop_in_each_role(free_twice, "double free");
	expect_stop_in_each_role(free_before_the_owner, "double free");
	expect_stop_in_each_role(free_after_the_owner, "double free");
}

static void resize_after_free(void)
{
	act(free_block);
	act(resize_block);
}

CASE(realloc_of_a_freed_block_in_a_pool_is_caught)
{
	expect_stop_in_each_role(resize_after_free, "realloc of a freed block");
}

static void free_the_middle(void)
{
	block += 64;
	act(free_block);
}

static void free_an_odd_address(void)
{
	block++;
	act(free_block);
}

static void free_a_variable(void)
{
	static _Alignas(64) char variable[128];

	block = variable + 64;
	act(free_block);
}

CASE(a_bad_pointer_near_a_pool_is_caught)
{
	expect_stop_in_each_role(free_the_middle, "not the start");
	expect_stop_in_each_role(free_an_odd_address, "not the start");
	expect_stop_in_each_role(free_a_variable, "not the start");
}

/* What the owner frees gets its links only in the owner's next call. */
static void write_after_free(void)
{
	act(free_block);
	if (role == OWNER)
		take(2 * SIZE);
	memset(block, 'x', 16);
	take(SIZE);
}

/* With 32 bits, the links of what the owner frees lie before the block. */
CASE(a_damaged_link_in_a_pool_is_caught)
{
	role = sizeof(void *) == 8 ? OWNER : ORDINARY_THREAD;
	for (; role < ROLES; role++)
		expect_stop(write_after_free, "damaged free-list link");
}

static void take_block(void)
{
	block = take(SIZE);
}

static void free_a_shared_block_twice(void)
{
	act(take_block);
	free_block();
	free_block();
}

static void trim(void)
{
	malloc_trim(0);
}

static void write_to_a_shared_block_after_free(void)
{
	act(take_block);
	free_block();
	memset(block, 'x', 16);
	act(trim);
}

CASE(an_owners_misuse_of_a_shared_block_is_caught, .settings = { "", PLAIN })
{
	role = ORDINARY_THREAD;
	expect_stop(free_a_shared_block_twice, "double free");
	expect_stop(write_to_a_shared_block_after_free,
		    "damaged free-list link");
}

static void overrun(void)
{
	block[SIZE] ^= 1;
	act(free_block);
}

CASE(checked_mode_catches_an_owners_overrun, .settings = { "TLSF_CHECK=1" })
{
	expect_stop_in_each_role(overrun, "overrun");
}
