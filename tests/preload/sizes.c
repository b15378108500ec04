// SPDX-License-Identifier: MIT
/* The rarer spellings of the preload's settings. */
#include <stdint.h>

#include "../../preload/os/size.h"
#include "../support/tap.h"

static bool means(const char *text, size_t expected)
{
	size_t size;

	return parse_size(text, &size) && size == expected;
}

static void test_sizes(void)
{
	size_t size;

	require(means("100B", 100) && means("100 b ", 100));
	require(means("3Ki", 3072) && means(".5kib", 512));
	require(!parse_size("1.000", &size) && !parse_size("1.5B", &size));
	require(!parse_size("16777216T", &size));
}

static void test_lists(void)
{
	require(list_has_name("sh, /usr/bin/make ,cc", "./make"));
	require(!list_has_name("/usr/bin/make", "bin"));
	require(!list_has_name("a,,b/", "") && !list_has_name("a,", "dir/"));
}

int main(void)
{
	tap_run("units and points", test_sizes);
	tap_run("folders and empty names in a list", test_lists);
	return tap_done();
}
