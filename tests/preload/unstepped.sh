#!/bin/bash
# SPDX-License-Identifier: MIT
# The cases that do not step, apart so that make can run them beside the rest.

exec bash "${top_srcdir:?}/tests/preload/cases.sh" '!any_point|within_the_bound'
