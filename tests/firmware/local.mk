# SPDX-License-Identifier: MIT

EXTRA_DIST += \
	tests/firmware/bench.sh \
	tests/firmware/capacity.c \
	tests/firmware/count.c \
	tests/firmware/cross.sh \
	tests/firmware/figures.sh \
	tests/firmware/footprint.c \
	tests/firmware/systick.h

.PHONY: bench-firmware
bench-firmware:
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/firmware/bench.sh
