// SPDX-License-Identifier: MIT
/* A trace's header, records and end, as bytes on a stream. */
#include "encoder.h"

#include <errno.h>

static void put_bytes(struct encoder *encoder, const void *bytes, size_t count)
{
	if (fwrite_unlocked(bytes, 1, count, encoder->file) != count &&
	    !encoder->error)
		encoder->error = errno;
}

void encoder_start(struct encoder *encoder, FILE *file)
{
	const unsigned char version = TRACE_VERSION;

	*encoder = (struct encoder){ .file = file };
	put_bytes(encoder, TRACE_MAGIC, TRACE_MAGIC_SIZE);
	put_bytes(encoder, &version, 1);
}

void encoder_put(struct encoder *encoder, const struct trace_record *record,
		 struct text text)
{
	unsigned char bytes[RECORD_BYTES_MAX + NUMBER_BYTES_MAX];
	unsigned char *end = record_encode(bytes, record);

	if (record_text_max(record->kind))
		end = number_encode(end, text.length);
	put_bytes(encoder, bytes, end - bytes);
	if (record_text_max(record->kind))
		put_bytes(encoder, text.bytes, text.length);
	encoder->records++;
}

int encoder_finish(struct encoder *encoder, const struct gaps *gaps)
{
	struct trace_record end = { .kind = RECORD_END };

	end.field[END_RECORDS] = encoder->records;
	end.field[END_LOST] = gaps->lost_calls;
	end.field[END_STATUS] = gaps->wait_status;
	end.field[END_MISSED] = gaps->missed_programs;
	encoder_put(encoder, &end, (struct text){ "", 0 });
	if (fclose(encoder->file) && !encoder->error)
		encoder->error = errno;
	return encoder->error;
}
