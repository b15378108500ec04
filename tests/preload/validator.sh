#!/bin/bash
# SPDX-License-Identifier: MIT
# Runs the model tests and the soaks on the copy of the preload that checks its
# own invariants as they go.

export PRELOAD=${top_builddir:?}/tests/preload/.libs/libtlsf-preload-validated.so
exec bash "${top_srcdir:?}/tests/preload/cases.sh" \
	'match_a_model|^soak_of_(4|64|a|large)|validator|crowded|backlog_is|a_host'
