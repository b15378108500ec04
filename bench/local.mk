# SPDX-License-Identifier: MIT
include bench/bound/local.mk
include bench/common/local.mk
include bench/compare/local.mk
include bench/latency/local.mk
include bench/mixes/local.mk
include bench/pool/local.mk
include bench/sharing/local.mk
include bench/trace/local.mk
include bench/workloads/local.mk

EXTRA_DIST += bench/README bench/choose.sh bench/perl.svg
