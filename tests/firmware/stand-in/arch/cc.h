/* SPDX-License-Identifier: MIT */
/* lwIP's defaults suit the test; this hides the Unix port's header. */
