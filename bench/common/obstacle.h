/* SPDX-License-Identifier: MIT */
#ifndef COMMON_OBSTACLE_H
#define COMMON_OBSTACLE_H

/**
 * preload_obstacle() - Say why a preloaded malloc cannot serve a program.
 * @path: The program's file. A script is judged by its interpreter.
 *
 * Knows static, setuid, setgid and setcap programs, those with a malloc of
 * their own, and those of another architecture. Privileges count only if the
 * calling user would gain them.
 *
 * Return: Words from malloc() that follow the program's name, such as "is
 * statically linked", or NULL if the file shows no obstacle.
 */
char *preload_obstacle(const char *path);

#endif
