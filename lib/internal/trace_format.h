/* SPDX-License-Identifier: MIT */
/*
 * Trace records, as tlsf-trace(1) specifies them, for the tool and for the
 * recorder in ports/trace.c. A record is its kind and the fields that
 * record_fields() lists for that kind, each an unsigned LEB128 number.
 *
 * Users keep traces and captures. Any change that an older reader would
 * misread, a new kind included, needs a new version, and the old ones must stay
 * readable.
 */
#ifndef TLSF_TRACE_FORMAT_H
#define TLSF_TRACE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRACE_VERSION 2

enum record_kind {
	RECORD_END,
	RECORD_PROCESS,
	RECORD_SWITCH,
	RECORD_POOL,
	RECORD_HOOK,
	RECORD_REFUSED,
	RECORD_RENAME,
	RECORD_RECLAIM,
	RECORD_MALLOC,
	RECORD_CALLOC,
	RECORD_MEMALIGN,
	RECORD_REALLOC,
	RECORD_REALLOC_ALIGNED,
	RECORD_FREE,
	RECORD_FREE_DEFERRED,
	RECORD_DEFAULT_MALLOC,
	RECORD_DEFAULT_CALLOC,
	RECORD_DEFAULT_REALLOC,
	RECORD_DEFAULT_FREE,
	/* From version 2. */
	RECORD_TASK,
	RECORD_MODULE,
	RECORD_LOSS,
	RECORD_UNSEEN_POOL,
	RECORD_TRAITS,
	RECORD_AREA,
	RECORD_DESTROY,
	RECORD_KINDS
};

/* What RECORD_TRAITS adds to what is known of a pool, in its size field. */
enum pool_trait {
	TRAIT_CHECKED = 1,
	TRAIT_EMPTY = 2,  /* Its buffer has no room for blocks. */
	TRAIT_SHARED = 4, /* It lies in memory that processes share. */
	TRAIT_MAPPED = 8  /* To destroy it is to unmap it. */
};

/* In file order. Some kinds of record give the first fields other names. */
enum record_field {
	FIELD_POOL,
	FIELD_OLD, /* The block that the call was given. */
	FIELD_NEW, /* The block that it returned. */
	FIELD_SIZE,
	FIELD_SHIFT,  /* The alignment's logarithm. */
	FIELD_CALLER, /* A return address. */
	FIELD_TASK,
	FIELDS,

	END_RECORDS = 0,
	END_LOST,
	END_STATUS,
	END_MISSED,

	PROCESS_PID = 0,
	PROCESS_PARENT,
	PROCESS_INHERITED,

	SWITCH_PROCESS = 0,

	REFUSED_FREE = 1, /* One more than the free bytes; 0 if not known. */
	REFUSED_LARGEST,

	MODULE_START = 0,
	MODULE_END,
	MODULE_OFFSET,
	MODULE_MODIFIED,

	LOSS_RECORDS = 0
};

struct trace_record {
	uint64_t field[FIELDS];
	uint32_t kind;
};

/* A bit for each field that a record of this kind has in the newest version. */
static inline unsigned int record_fields(enum record_kind kind)
{
	enum {
		POOL = 1 << FIELD_POOL,
		OLD = 1 << FIELD_OLD,
		NEW = 1 << FIELD_NEW,
		SIZE = 1 << FIELD_SIZE,
		SHIFT = 1 << FIELD_SHIFT,
		TASK = 1 << FIELD_TASK,
		REQUEST = POOL | NEW | SIZE | 1 << FIELD_CALLER | TASK,
		FIRST_THREE = POOL | OLD | NEW
	};
	static const unsigned char fields[RECORD_KINDS] = {
		[RECORD_END] = FIRST_THREE | 1 << END_MISSED,
		[RECORD_PROCESS] = FIRST_THREE,
		[RECORD_SWITCH] = 1 << SWITCH_PROCESS,
		[RECORD_POOL] = POOL | SIZE,
		[RECORD_HOOK] = POOL,
		[RECORD_REFUSED] = REQUEST | 1 << REFUSED_FREE | SHIFT,
		[RECORD_RENAME] = POOL | OLD | NEW,
		[RECORD_RECLAIM] = POOL | SIZE,
		[RECORD_MALLOC] = REQUEST,
		[RECORD_CALLOC] = REQUEST,
		[RECORD_MEMALIGN] = REQUEST | SHIFT,
		[RECORD_REALLOC] = REQUEST | OLD,
		[RECORD_REALLOC_ALIGNED] = REQUEST | OLD | SHIFT,
		[RECORD_FREE] = POOL | OLD,
		[RECORD_FREE_DEFERRED] = POOL | OLD,
		[RECORD_DEFAULT_MALLOC] = REQUEST,
		[RECORD_DEFAULT_CALLOC] = REQUEST,
		[RECORD_DEFAULT_REALLOC] = REQUEST | OLD,
		[RECORD_DEFAULT_FREE] = POOL | OLD,
		[RECORD_TASK] = TASK,
		[RECORD_MODULE] = FIRST_THREE | 1 << MODULE_MODIFIED,
		[RECORD_LOSS] = 1 << LOSS_RECORDS,
		[RECORD_UNSEEN_POOL] = POOL | SIZE,
		[RECORD_TRAITS] = POOL | SIZE,
		[RECORD_AREA] = POOL | OLD | SIZE,
		[RECORD_DESTROY] = POOL,
	};

	return fields[kind];
}

/* A resize of NULL is written as an allocation. */
static inline enum record_kind kind_without_block(enum record_kind kind)
{
	if (kind == RECORD_DEFAULT_REALLOC)
		return RECORD_DEFAULT_MALLOC;
	if (kind == RECORD_REALLOC_ALIGNED)
		return RECORD_MEMALIGN;
	return kind == RECORD_REALLOC ? RECORD_MALLOC : kind;
}

/* Such a request fails whatever the pool has, so it is not a refusal. */
static inline bool alignment_is_invalid(enum record_kind kind, size_t align)
{
	return record_fields(kind) & 1u << FIELD_SHIFT &&
	       (!align || align & (align - 1));
}

/* The size of a calloc. One that overflows is written as the largest. */
static inline size_t product_or_max(size_t count, size_t size)
{
	size_t product;

	return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX :
							       product;
}

#define NUMBER_BYTES_MAX 10
#define RECORD_BYTES_MAX (1 + FIELDS * NUMBER_BYTES_MAX)

/* This and record_encode() return the end of what they wrote at @to. */
static inline unsigned char *number_encode(unsigned char *to, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*to++ = (unsigned char)(number | 0x80);
	*to++ = (unsigned char)number;
	return to;
}

static inline unsigned char *record_encode(unsigned char *to,
					   const struct trace_record *record)
{
	unsigned int fields = record_fields(record->kind);

	*to++ = (unsigned char)record->kind;
	for (int i = 0; i < FIELDS; i++)
		if (fields & 1u << i)
			to = number_encode(to, record->field[i]);
	return to;
}

/* Rounds up, as memalign() does. */
static inline unsigned int shift_of(size_t align)
{
	return align > 1 ? 8 * sizeof(long) - __builtin_clzl(align - 1) : 0;
}

/*
 * A capture is text, so that it survives terminals and shares a console. Each
 * record is a line of its own, which needs no other line to be understood:
 *
 *   ~ base64( target | sequence number | record | task's name | checksum )
 */
#define LINE_MARK '~'
#define LINE_DIGITS \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define LINE_TASK_MAX 16
#define LINE_CHECKSUM_BYTES 3
#define LINE_BYTES_MAX \
	(1 + 5 + RECORD_BYTES_MAX + LINE_TASK_MAX + LINE_CHECKSUM_BYTES)

/* The target's byte: the version, its word size, and its blocks' alignment. */
#define LINE_VERSION_SHIFT 4
#define LINE_64_BITS 8
#define LINE_ALIGN_MASK 7

/* OpenPGP's CRC-24. Sent high byte first, it makes that of the whole 0. */
static inline uint32_t line_checksum(const unsigned char *bytes, size_t count)
{
	uint32_t crc = 0xb704ce;

	while (count--) {
		crc ^= (uint32_t)*bytes++ << 16;
		for (int i = 0; i < 8; i++)
			crc = crc << 1 ^ (crc & 0x800000 ? 0x1864cfb : 0);
	}
	return crc;
}

/* Writes @count @bytes and their checksum as a line, and gives its length. */
static inline size_t line_encode(char *line, unsigned char *bytes, size_t count)
{
	uint32_t checksum = line_checksum(bytes, count);
	unsigned int bits = 0, held = 0;
	size_t length = 0;

	for (int i = LINE_CHECKSUM_BYTES; i--;)
		bytes[count++] = (unsigned char)(checksum >> 8 * i);
	line[length++] = LINE_MARK;
	for (size_t i = 0; i < count; i++) {
		bits = bits << 8 | bytes[i];
		for (held += 8; held >= 6; held -= 6)
			line[length++] = LINE_DIGITS[bits >> (held - 6) & 63];
	}
	if (held)
		line[length++] = LINE_DIGITS[bits << (6 - held) & 63];
	line[length++] = '\n';
	line[length] = '\0';
	return length;
}

#endif
