// SPDX-License-Identifier: MIT
#include "reserve.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double size_in_bytes(const char *size)
{
	static const char units[] = "KMGT";
	char *suffix;
	double number = strtod(size, &suffix);
	const char *unit = *suffix ? strchr(units, *suffix) : NULL;

	return unit ? number * pow(1024, (double)(unit - units + 1)) : number;
}

struct reserve reserve_read(const char *path)
{
	struct reserve largest = { "", "" }, each;
	FILE *file = fopen(path, "re");
	char line[1024];

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	while (fgets(line, sizeof(line), file)) {
		const char *advice = strstr(line, " TLSF_RESERVE=");

		if (advice &&
		    sscanf(advice, " TLSF_RESERVE=%31s", each.size) == 1 &&
		    sscanf(line, "tlsf: %255[^[]", each.program) == 1 &&
		    size_in_bytes(each.size) > size_in_bytes(largest.size))
			largest = each;
	}
	fclose(file);
	return largest;
}
