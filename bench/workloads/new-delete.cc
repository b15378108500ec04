// SPDX-License-Identifier: MIT
/*
 * C++ new and delete in their plain, sized, array and aligned forms. This is a
 * program of its own so that the other workloads do not load libstdc++.
 */
#include <cstdio>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/random.h"

namespace
{

struct alignas(64) pose {
	double values[7];
};

struct message {
	std::string topic;
	std::list<uint32_t> route;
	std::unique_ptr<char[]> payload;
	std::unique_ptr<pose> origin;
};

std::shared_ptr<message> message_new(uint64_t *seed)
{
	auto made = std::make_shared<message>();
	uint32_t size = random_size(seed, 4, 10);

	made->topic.assign(16 + size % 48, 't');
	made->route.assign(3, size);
	made->payload.reset(new char[size]);
	made->payload[0] = made->payload[size - 1] = 1;
	if (size % 8 == 0)
		made->origin = std::make_unique<pose>();
	return made;
}

} // namespace

int main()
{
	std::vector<std::shared_ptr<message>> queue(2000);
	uint64_t seed = 1;
	size_t sum = 0;

	for (int step = 0; step < 2000000; step++) {
		auto &slot = queue[random_below(&seed, queue.size())];

		if (slot)
			sum += slot->route.front() + slot->payload[0];
		slot = message_new(&seed);
	}
	std::printf("new-delete %zu\n", sum);
}
