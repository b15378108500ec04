// SPDX-License-Identifier: MIT
/*
 * The controller of tlsf-realtime(7): a 1 kHz SCHED_FIFO loop follows the paths
 * of a planner, and reports to a logger. All three use C++ containers freely,
 * and free each other's memory. Nothing here knows which malloc it runs on.
 *
 * Usage: controller [CYCLES]
 */
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <pthread.h>
#include <string>
#include <thread>
#include <vector>

using std::chrono::milliseconds;

/* Passes one object between two threads, so that neither waits. */
template <class T> class mailbox
{
	std::atomic<T *> slot{ nullptr };

public:
	~mailbox()
	{
		take();
	}

	bool is_empty() const
	{
		return !slot.load();
	}

	void put(std::unique_ptr<T> letter)
	{
		delete slot.exchange(letter.release());
	}

	std::unique_ptr<T> take()
	{
		return std::unique_ptr<T>(slot.exchange(nullptr));
	}
};

using path = std::deque<double>;
using records = std::vector<std::string>;

static mailbox<path> paths;
static mailbox<records> reports;
static std::atomic<bool> running{ true };

/* Each plan works on a cost map of 2 MB, which it then throws away. */
static void plan()
{
	pthread_setname_np(pthread_self(), "planner");
	for (size_t round = 0; running; round++) {
		std::vector<std::vector<float>> costs(
			500, std::vector<float>(1000, 1));
		auto next = std::make_unique<path>();

		for (const auto &row : costs)
			next->push_back(row[round % row.size()] *
					std::sin((double)next->size() / 80));
		paths.put(std::move(next));
		std::this_thread::sleep_for(milliseconds(50));
	}
}

static void keep_log()
{
	std::deque<std::string> recent;

	pthread_setname_np(pthread_self(), "logger");
	while (running) {
		if (auto batch = reports.take())
			recent.insert(recent.end(), batch->begin(),
				      batch->end());
		while (recent.size() > 500)
			recent.pop_front();
		std::this_thread::sleep_for(milliseconds(20));
	}
}

static void become_real_time()
{
	sched_param priority{};

	priority.sched_priority = 80;
	pthread_setname_np(pthread_self(), "control");
	if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority))
		std::fputs("controller: SCHED_FIFO was refused\n", stderr);
}

static void control(long cycles)
{
	auto route = std::make_unique<path>();
	auto batch = std::make_unique<records>();
	std::map<long, double> errors;
	double position = 0;

	become_real_time();
	auto deadline = std::chrono::steady_clock::now();
	for (long cycle = 0; cycle < cycles; cycle++) {
		if (auto fresh = paths.take())
			route = std::move(fresh);
		if (!route->empty()) {
			errors[cycle] = route->front() - position;
			position += errors[cycle] / 10;
			route->pop_front();
		}
		errors.erase(cycle - 100);

		/* To bound memory, a logger that lags loses records. */
		if (batch->size() < 1000)
			batch->push_back("position " +
					 std::to_string(position));
		if (reports.is_empty()) {
			reports.put(std::move(batch));
			batch = std::make_unique<records>();
		}
		std::this_thread::sleep_until(deadline += milliseconds(1));
	}
}

int main(int argc, char **argv)
{
	long cycles = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 500;
	std::thread planner(plan), logger(keep_log);

	std::thread(control, cycles).join();
	running = false;
	planner.join();
	logger.join();
}
