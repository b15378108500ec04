#!/bin/bash
# SPDX-License-Identifier: MIT
# The cases that step through instructions. lives.sh has two more.

exec bash "${top_srcdir:?}/tests/preload/cases.sh" \
	'any_point|within_the_bound!of_its_life'
