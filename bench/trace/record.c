// SPDX-License-Identifier: MIT
/* `tlsf-trace record`: runs the command and empties the ring into the file. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "../common/environment.h"
#include "../common/launch.h"
#include "../common/locate.h"
#include "../common/obstacle.h"
#include "../common/scratch.h"
#include "../common/search.h"
#include "../common/supervisor.h"
#include "../common/testimony.h"
#include "../common/text.h"
#include "commands.h"
#include "json.h"
#include "load.h"
#include "writer.h"

/* As env(1) and timeout(1) have them. */
#define EXIT_NOT_RECORDED 125
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

struct session {
	struct ring *ring;
	struct writer writer;
	struct list environment;
	char *recorder;
	char *witness_log;
	struct child command;
	struct list warnings;
	struct gaps gaps;
	bool overwritten;
};

static void init_mutex(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t kind;

	pthread_mutexattr_init(&kind);
	pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
	pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
	errno = pthread_mutex_init(mutex, &kind);
	if (errno)
		err(EXIT_NOT_RECORDED, "cannot make a robust mutex");
}

static struct ring *create_ring(struct list *environment)
{
	char *path = scratch_file();
	int fd = open(path, O_RDWR | O_CLOEXEC);
	struct ring *ring = MAP_FAILED;

	/* Reserved now, since a full disk would be a SIGBUS in the command. */
	errno = fd < 0 ? errno : posix_fallocate(fd, 0, sizeof(*ring));
	if (!errno)
		ring = mmap(NULL, sizeof(*ring), PROT_READ | PROT_WRITE,
			    MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		err(EXIT_NOT_RECORDED, "cannot set up %s", path);
	close(fd);
	init_mutex(&ring->lock);
	init_mutex(&ring->listening);
	pthread_mutex_lock(&ring->listening);
	environment_put(environment, xasprintf(RING_VARIABLE "=%s", path));
	free(path);
	return ring;
}

/* The witness tells of programs that escape the recorder. */
static void prepare(struct session *session)
{
	session->environment = environment_inherit();
	session->ring = create_ring(&session->environment);
	session->recorder =
		locate_module("bench/trace/recorder", "recorder.so");
	environment_preload(&session->environment, session->recorder);
	session->witness_log = testimony_summon(&session->environment);
}

static void find_gaps(struct session *session)
{
	struct testimony testimony =
		testimony_read(session->witness_log, session->recorder);

	for (size_t i = 0; i < testimony.missed.count; i++)
		warning_add(&session->warnings, "malloc calls not recorded: %s",
			    testimony.missed.items[i]);
	if (session->ring->misses_new)
		warning_add(
			&session->warnings,
			"C++ new and delete not recorded: a program has an allocator that serves them without malloc");
	if (session->writer.unseen_pools)
		warning_add(&session->warnings, "pool calls not recorded: %s",
			    UNSEEN_POOL_ADVICE);
	session->gaps.missed_programs =
		testimony.missed.count + session->ring->misses_new;
	session->gaps.lost_calls = session->ring->lost;
	testimony_clear(&testimony);
}

static void start(struct session *session, char **command)
{
	struct launch launch = { .path = command[0],
				 .argv = command,
				 .environment = session->environment.items };
	int error;

	supervisor_start();
	error = launch_start(&session->command, &launch);
	if (error) {
		writer_discard(&session->writer);
		errx(EXIT_CANNOT_RUN, "cannot run %s: %s", command[0],
		     launch_strerror(&launch, error));
	}
	/* A failed write is reported once the command has ended. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

/* Returns how many entries there were. */
static uint32_t drain(struct session *session)
{
	struct ring *ring = session->ring;
	uint32_t first = ring->read, written = ring->progress;

	session->overwritten |= written - first > RING_ENTRIES;
	for (uint32_t i = first; i != written && !session->overwritten; i++) {
		struct ring_entry entry = ring->entries[i % RING_ENTRIES];

		if (!entry.process || entry.record.kind < RECORD_KINDS)
			writer_add(&session->writer, &entry);
		else
			session->overwritten = true;
	}
	ring->read = written;
	return written - first;
}

/* Until every descendant has ended, or the command has and we were told to. */
static void follow(struct session *session)
{
	const unsigned int notice_after = 1000;
	struct child *command = &session->command;
	unsigned int rounds_without_command = 0;
	bool interrupted = false;

	while (launch_reap(command, NULL) &&
	       !(command->has_ended && interrupted)) {
		bool busy = drain(session) > RING_ENTRIES / 2;

		interrupted |= launch_relay(command, busy ? 0 : 500e-6);
		if (command->has_ended &&
		    ++rounds_without_command == notice_after)
			warnx("the command has ended; still recording its background processes (Ctrl-C stops)");
	}
	drain(session);
	if (launch_reap(command, NULL))
		warning_add(
			&session->warnings,
			"background processes are still running; their later calls are not recorded");
	session->gaps.wait_status = command->status;
	pthread_mutex_unlock(&session->ring->listening);
}

/* Returns why the trace would mislead, or NULL. */
static const char *objection(const struct session *session, bool obstructed)
{
	if (session->overwritten)
		return "overwrote the recorder's memory";
	if (obstructed && !session->writer.encoder.records)
		return "could not be recorded";
	return session->ring->attached ? NULL : "did not load the recorder";
}

static int exit_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) :
					  WEXITSTATUS(wait_status);
}

static void print_json(const struct session *session, const char *output)
{
	json_open(NULL, '{');
	json_text("trace", output);
	json_number("calls", session->writer.calls);
	json_number("processes", session->writer.processes);
	json_number("status", exit_status(session->gaps.wait_status));
	json_texts("warnings", &session->warnings);
	json_close('}');
}

int command_record(const char *output, char **command, bool json)
{
	struct session session = { 0 };
	const char *problem;
	char path[PATH_MAX];
	char *obstacle;

	errno = search_program(command[0], path);
	if (errno)
		err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN,
		    "cannot run %s", command[0]);
	prepare(&session);
	if (writer_open(&session.writer, output))
		err(EXIT_NOT_RECORDED, "cannot write %s", output);
	/* It may yet start other programs, or call libtlsf.so. */
	obstacle = preload_obstacle(path);
	if (obstacle)
		warning_add(&session.warnings,
			    "%s %s: its malloc calls cannot be recorded",
			    command[0], obstacle);
	start(&session, command);
	follow(&session);
	find_gaps(&session);
	list_clear(&session.environment);
	free(session.recorder);

	problem = objection(&session, obstacle);
	free(obstacle);
	if (problem) {
		writer_discard(&session.writer);
		errx(EXIT_NOT_RECORDED, "%s %s; %s was not written", command[0],
		     problem, output);
	}
	if (writer_finish(&session.writer, &session.gaps))
		err(EXIT_NOT_RECORDED, "cannot write %s", output);
	warnx("wrote %s: %" PRIu64 " call%s by %" PRIu32 " %s", output,
	      session.writer.calls, plural(session.writer.calls),
	      session.writer.processes,
	      session.writer.processes == 1 ? "process" : "processes");
	warn_of_gaps(&session.warnings, &session.gaps);
	if (json)
		print_json(&session, output);
	list_clear(&session.warnings);
	return exit_status(session.gaps.wait_status);
}
