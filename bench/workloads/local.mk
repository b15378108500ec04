# SPDX-License-Identifier: MIT
EXTRA_DIST += bench/workloads/programs/index.pl
