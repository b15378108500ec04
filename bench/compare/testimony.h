/* SPDX-License-Identifier: MIT */
/* The old name, which bench/trace/record.c still includes. */
#include "../common/testimony.h"
