/* SPDX-License-Identifier: MIT */
/* The path under which ROS 2 programs include <tlsf.h>. */
#include "../tlsf.h"
