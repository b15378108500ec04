// SPDX-License-Identifier: MIT
/* Stops a thread in mid-call, with the trap flag or else with a timer. */
#include <link.h>
#include <signal.h>
#include <time.h>
#include <ucontext.h>

#include "process.h"
#include "step.h"

static bool (*on_stop)(void);
static volatile unsigned int stops;
static volatile bool stopping;

static void make_stop(void)
{
	int saved = errno;

	stops++;
	stopping = on_stop();
	errno = saved;
}

unsigned int stops_made(void)
{
	return stops;
}

#if defined(__x86_64__) || defined(__i386__)

#ifdef __x86_64__
#define REG_IP REG_RIP
#define REG_SP REG_RSP
#define REG_RESULT REG_RAX
#else
#define REG_IP REG_EIP
#define REG_SP REG_ESP
#define REG_RESULT REG_EAX
#endif

#define TRAP_FLAG 0x100
#define ADDRESS_SLOTS (256 * KIB)
#define FEWEST_STOPS 500

static void (*on_step)(uintptr_t address);
static _Thread_local void (*on_own_step)(uintptr_t address);
static volatile bool stepping;
static bool skips_bulk_work;
static uintptr_t stack_pointer;
static unsigned char *visits;
static unsigned int most_visits;

static struct {
	uintptr_t base, start, end;
	unsigned int *visits;
	bool (*stop)(size_t offset);
} code;

/* An argument of the function that is about to run its first instruction. */
static uintptr_t argument(const greg_t *registers, size_t index)
{
#ifdef __x86_64__
	static const int places[] = { REG_RDI, REG_RSI, REG_RDX };

	return registers[places[index]];
#else
	return ((const uintptr_t *)registers[REG_SP])[1 + index];
#endif
}

/*
 * Stepping through a copy of many MiB would take minutes. So if libc is about
 * to copy or fill, do that here at full speed and return to its caller.
 */
static void skip_bulk_work(greg_t *registers)
{
	uintptr_t address = registers[REG_IP];
	const greg_t *stack = (const greg_t *)registers[REG_SP];
	bool fills = address == (uintptr_t)memset;
	uintptr_t source;
	size_t size;
	void *target;

	if (!fills && address != (uintptr_t)memcpy &&
	    address != (uintptr_t)memmove)
		return;
	target = (void *)argument(registers, 0);
	source = argument(registers, 1);
	size = argument(registers, 2);
	if (fills)
		memset(target, (int)source, size);
	else
		memmove(target, (const void *)source, size);
	registers[REG_RESULT] = (greg_t)target;
	registers[REG_IP] = *stack;
	registers[REG_SP] += sizeof(*stack);
}

static void trap(int number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	(void)number;
	(void)info;
	if (stepping && skips_bulk_work)
		skip_bulk_work(registers);
	stack_pointer = registers[REG_SP];
	if (stepping)
		(on_own_step ?: on_step)(registers[REG_IP]);
	if (stepping)
		registers[REG_EFL] |= TRAP_FLAG;
	else
		registers[REG_EFL] &= ~TRAP_FLAG;
}

void step_init(void (*visit)(uintptr_t address))
{
	struct sigaction action = { .sa_sigaction = trap,
				    .sa_flags = SA_SIGINFO };

	on_step = on_own_step = visit;
	expect(!sigaction(SIGTRAP, &action, NULL));
}

void step(bool on)
{
	stepping = on;
	if (on)
		__asm__ volatile("int3" ::: "memory");
}

uintptr_t step_stack(void)
{
	return stack_pointer;
}

void step_over_bulk_work(void)
{
	skips_bulk_work = true;
}

static int find_code(struct dl_phdr_info *object, size_t size, void *inside)
{
	(void)size;
	code.base = object->dlpi_addr;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		code.start = code.base + segment->p_vaddr;
		code.end = code.start + segment->p_memsz;
		if (segment->p_type == PT_LOAD &&
		    (uintptr_t)inside - code.start < segment->p_memsz)
			return 1;
	}
	return 0;
}

static void stop_in_code(uintptr_t address)
{
	unsigned int visit;
	int saved = errno;

	if (address < code.start || address >= code.end)
		return;
	visit = ++code.visits[address - code.start];
	if (visit & (visit - 1) ||
	    (unsigned int)__builtin_ctz(visit) >= most_visits)
		return;
	stops++;
	stepping = code.stop(address - code.base);
	errno = saved;
}

void step_init_stops(unsigned int times, bool (*stop)(size_t offset))
{
	expect(dl_iterate_phdr(find_code, (void *)malloc));
	code.visits = map_table(code.end - code.start, sizeof(*code.visits));
	code.stop = stop;
	most_visits = times;
	step_over_bulk_work();
	step_init(stop_in_code);
}

/*
 * Stopping every time would let the others beat each compare-and-swap for
 * ever. An address that repeats is a string instruction, copying or zeroing:
 * the rest of that call runs at full speed.
 */
static void stop_if_new(uintptr_t address)
{
	static uintptr_t previous;
	unsigned char *count = &visits[address % ADDRESS_SLOTS];

	if (!stopping || (address == previous && *count == most_visits))
		stepping = false;
	previous = address;
	if (stopping && *count < most_visits) {
		++*count;
		make_stop();
	}
}

static void step_while_stopping(bool inside)
{
	step(inside && stopping);
}

static void run_with_stops(struct traffic *traffic, unsigned int steps,
			   unsigned int times)
{
	visits = map_table(ADDRESS_SLOTS, sizeof(*visits));
	most_visits = times;
	step_init(stop_if_new);
	traffic_watcher = step_while_stopping;
	traffic_run(traffic, 1, steps);
	traffic_clear(traffic);
}

#else

#define FEWEST_STOPS 100

static timer_t timer;
static volatile bool is_inside;

void step_init(void (*visit)(uintptr_t address))
{
	(void)visit;
	skip(NO_STEPPING);
}

void step(bool on)
{
	(void)on;
}

uintptr_t step_stack(void)
{
	return 0;
}

void step_over_bulk_work(void)
{
}

void step_init_stops(unsigned int times, bool (*stop)(size_t offset))
{
	(void)times;
	(void)stop;
	skip(NO_STEPPING);
}

static void set_timer(void)
{
	static const struct itimerspec soon = { .it_value.tv_nsec = 200000 };

	timer_settime(timer, 0, &soon, NULL);
}

static void tick(int number)
{
	(void)number;
	if (stopping && is_inside)
		make_stop();
	if (stopping)
		set_timer();
}

static void note_inside(bool inside)
{
	is_inside = inside;
}

static void run_with_stops(struct traffic *traffic, unsigned int steps,
			   unsigned int times)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SIGALRM,
				  ._sigev_un._tid = gettid() };

	expect(signal(SIGALRM, tick) != SIG_ERR);
	expect(!timer_create(CLOCK_MONOTONIC, &event, &timer));
	traffic_watcher = note_inside;
	set_timer();
	for (uint64_t seed = 1; stopping && stops < times * FEWEST_STOPS;
	     seed++)
		traffic_run(traffic, seed, steps);
	traffic_clear(traffic);
}

#endif

void stop_everywhere(struct traffic *traffic, unsigned int steps,
		     unsigned int times, bool (*stop)(void))
{
	on_stop = stop;
	stopping = true;
	run_with_stops(traffic, steps, times);
	if (stopping)
		expect_le(FEWEST_STOPS, stops);
	stopping = false;
	traffic_watcher = NULL;
}
