#!/bin/bash
# SPDX-License-Identifier: MIT
# The cases that step through instructions. They take longer than all the rest.

exec bash "${top_srcdir:?}/tests/preload/cases.sh" 'any_point|within_the_bound'
