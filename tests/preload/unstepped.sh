#!/bin/bash
# SPDX-License-Identifier: MIT
# The cases that stepped.sh leaves, so that make can run the two side by side.

exec bash "${top_srcdir:?}/tests/preload/cases.sh" '!any_point|within_the_bound'
