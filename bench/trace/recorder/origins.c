// SPDX-License-Identifier: MIT
/* Tells the trace about callers, tasks and pools, when they first appear. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../modified.h"
#include "mappings.h"
#include "recorder.h"

#define MODULES_REMEMBERED 512

static struct {
	uintptr_t start;
	uintptr_t end;
} known[MODULES_REMEMBERED];
static size_t known_count;
static atomic_bool may_be_stale;

/* Too large for a small stack, and used only under the ring's lock. */
static struct mapping mapping;

static THREAD_LOCAL struct {
	uint32_t process; /* In which @id was true: a fork changes it. */
	pid_t id;
	uint64_t requests;
} thread;

/* Another library may then come to have the same addresses. */
EXPORT int dlclose(void *library)
{
	typeof(&dlclose) next = dlsym(RTLD_NEXT, "dlclose");
	int result = next(library);

	may_be_stale = true;
	return result;
}

static void describe_module(uintptr_t caller)
{
	struct trace_record record = { .kind = RECORD_MODULE };
	int saved_errno = errno;
	struct stat status;

	mapping_find(&mapping, caller);
	record.field[MODULE_START] = known[known_count].start = mapping.start;
	record.field[MODULE_END] = known[known_count++].end = mapping.end;
	record.field[MODULE_OFFSET] = mapping.offset;
	if (!stat(mapping.path, &status))
		record.field[MODULE_MODIFIED] = modified_time(&status);
	record_append(&record, mapping.path);
	errno = saved_errno;
}

static void know_module(uintptr_t caller)
{
	if (known_count == MODULES_REMEMBERED || may_be_stale) {
		may_be_stale = false;
		known_count = 0;
	}
	for (size_t i = 0; i < known_count; i++)
		if (caller >= known[i].start && caller < known[i].end)
			return;
	describe_module(caller);
}

/* A thread may name itself late, so we ask again, ever more seldom. */
static pid_t know_thread(uint32_t process)
{
	struct trace_record record = { .kind = RECORD_TASK };
	char name[TRACE_NAME_MAX + 1] = "";

	if (thread.process != process) {
		thread.process = process;
		thread.id = gettid();
		thread.requests = 0;
	}
	if (thread.requests & (thread.requests + 1)) {
		thread.requests++;
		return thread.id;
	}
	thread.requests++;
	prctl(PR_GET_NAME, name);
	record.field[FIELD_TASK] = thread.id;
	record_append(&record, name);
	return thread.id;
}

void origin_describe(struct trace_record *record, uint32_t process)
{
	know_module(record->field[FIELD_CALLER]);
	record->field[FIELD_TASK] = know_thread(process);
}

/* A program may make its pool anew for each frame, so the answer is kept. */
bool pool_is_shared(const struct trace_record *made)
{
	static struct trace_record last;
	static bool is_shared;
	int saved_errno = errno;

	if (memcmp(made->field, last.field, sizeof(last.field)) != 0) {
		mapping_find(&mapping, made->field[FIELD_POOL]);
		is_shared = mapping.is_shared;
		last = *made;
	}
	errno = saved_errno;
	return is_shared;
}
