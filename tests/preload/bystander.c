// SPDX-License-Identifier: MIT
#include "bystander.h"
#include "process.h"

static int orders[2], replies[2];

static void *obey(void *unused)
{
	void (*work)(void);

	while (read(orders[0], &work, sizeof(work)) == sizeof(work)) {
		work();
		expect(write(replies[1], "", 1) == 1);
	}
	return unused;
}

void bystander_start(void)
{
	expect(!pipe(orders) && !pipe(replies));
	thread_start(obey, NULL);
}

void bystander_do(void (*work)(void))
{
	char reply;

	expect(write(orders[1], &work, sizeof(work)) == sizeof(work));
	expect(read(replies[0], &reply, 1) == 1);
}
