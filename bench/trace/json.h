/* SPDX-License-Identifier: MIT */
/* Prints JSON on one line. A @key is NULL outside an object. */
#ifndef TRACE_JSON_H
#define TRACE_JSON_H

#include <stdint.h>

#include "../common/list.h"

void json_open(const char *key, char bracket);
void json_close(char bracket);

void json_number(const char *key, uint64_t number);
void json_real(const char *key, double number);
void json_flag(const char *key, bool flag);

/* As a string, since many readers round numbers past 2^53. */
void json_address(const char *key, uint64_t address);

/* null for NULL. */
void json_text(const char *key, const char *text);
void json_texts(const char *key, const struct list *texts);

#endif
