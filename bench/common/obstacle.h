/* SPDX-License-Identifier: MIT */
/* What a program's file says about whether a preload can reach it. */
#ifndef COMMON_OBSTACLE_H
#define COMMON_OBSTACLE_H

#include <stdbool.h>

/**
 * preload_obstacle() - Say why a preloaded malloc cannot serve a program.
 * @path: The program's file. A script is judged by its interpreter.
 *
 * Knows static, setuid, setgid and setcap programs, those with a malloc of
 * their own, and those of another architecture. Privileges count only if the
 * calling user would gain them. The loader has none: all depends on the program
 * that it is given.
 *
 * Return: Words from malloc() that follow the program's name, such as "is
 * statically linked", or NULL if the file shows no obstacle.
 */
char *preload_obstacle(const char *path);

/* Whether @path is ld.so, under any name. */
bool is_dynamic_loader(const char *path);

#endif
