#!/bin/bash
# SPDX-License-Identifier: MIT
# The correct programs of correct.c, with every pool checked.
TLSF_CHECK=1 exec "${top_builddir:?}/tests/debug/correct"
