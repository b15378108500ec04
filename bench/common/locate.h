/* SPDX-License-Identifier: MIT */
/*
 * Finds the shared objects that belong with the running tool, whether it runs
 * from bench/ in the build tree, installed, or from a prefix that was moved.
 *
 * Both calls return an absolute path from malloc(), or exit with a message.
 * Pass it through scratch_preload_name() before it goes into LD_PRELOAD.
 */
#ifndef COMMON_LOCATE_H
#define COMMON_LOCATE_H

/* A file of libdir, such as locate_library("preload", "libtlsf-preload.so"). */
char *locate_library(const char *source_folder, const char *name);

/* A file of pkglibdir, such as locate_module("bench/common", "witness.so"). */
char *locate_module(const char *source_folder, const char *name);

#endif
