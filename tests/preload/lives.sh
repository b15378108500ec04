#!/bin/bash
# SPDX-License-Identifier: MIT
# The cases that step through a thread's whole life, which take the longest.

exec bash "${top_srcdir:?}/tests/preload/cases.sh" of_its_life
