// SPDX-License-Identifier: MIT
/* Loads each TLSF, and finds out which interface it has. */
#include "contender.h"

#include <dlfcn.h>
#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "../common/locate.h"

/* Masmano's largest class ends at 1 GiB, less one step for rounding up. */
#define MASMANO_MOST_POOL (((size_t)1 << 30) - ((size_t)1 << 24))
#define CONTE_MOST_POOL (SIZE_MAX > UINT32_MAX ? UINT32_MAX : (size_t)1 << 30)
/* Beyond the control block, enough for the first area's headers. */
#define LEAST_AREA 128

static void *need(void *library, const char *path, const char *name)
{
	void *symbol = dlsym(library, name);

	if (!symbol)
		errx(EXIT_FAILURE, "%s lacks %s()", path, name);
	return symbol;
}

static void bind_classic(struct libtlsf_calls *call, void *library,
			 const char *path)
{
	call->init = need(library, path, "init_memory_pool");
	call->add_area = need(library, path, "add_new_area");
	call->malloc = need(library, path, "malloc_ex");
	call->calloc = need(library, path, "calloc_ex");
	call->realloc = need(library, path, "realloc_ex");
	call->free = need(library, path, "free_ex");
}

static void bind_libtlsf(struct contender *contender, void *library,
			 const char *path)
{
	struct libtlsf_calls *call = &contender->call;

	bind_classic(call, library, path);
	call->memalign = need(library, path, "memalign_ex");
	call->realloc_aligned = need(library, path, "realloc_aligned_ex");
	call->free_deferred = need(library, path, "tlsf_pool_free_deferred");
	call->reclaim = need(library, path, "tlsf_pool_reclaim");
	call->default_malloc = need(library, path, "tlsf_malloc");
	call->default_calloc = need(library, path, "tlsf_calloc");
	call->default_realloc = need(library, path, "tlsf_realloc");
	call->default_free = need(library, path, "tlsf_free");
	call->set_default = need(library, path, "tlsf_pool_set_default");
	call->set_failure_hook =
		need(library, path, "tlsf_pool_set_failure_hook");
	call->stats = need(library, path, "tlsf_pool_stats");
	call->largest = need(library, path, "tlsf_pool_largest");
	call->create = need(library, path, "tlsf_pool_create");
	call->destroy = need(library, path, "destroy_memory_pool");
	call->set_checked = need(library, path, "tlsf_pool_set_checked");
	call->init_empty = dlsym(library, "tlsf_pool_init_empty");
	contender->interface = INTERFACE_LIBTLSF;
	contender->most_pool = SIZE_MAX;
}

static void bind_masmano(struct contender *contender, void *library,
			 const char *path)
{
	static max_align_t trial_pool[65536 / sizeof(max_align_t)];
	size_t largest;

	bind_classic(&contender->call, library, path);
	contender->interface = INTERFACE_MASMANO;
	memset(trial_pool, 0, sizeof(trial_pool));
	largest = contender->call.init(sizeof(trial_pool), trial_pool);
	if (largest > sizeof(trial_pool))
		errx(EXIT_FAILURE, "%s cannot make a pool of 64 KiB", path);
	contender->least_pool = sizeof(trial_pool) - largest + LEAST_AREA;
	contender->most_pool = MASMANO_MOST_POOL;
}

static void bind_conte(struct contender *contender, void *library,
		       const char *path)
{
	size_t (*control_size)(void) = need(library, path, "tlsf_size");
	struct conte_calls *conte = &contender->conte;

	conte->create = need(library, path, "tlsf_create_with_pool");
	conte->add_pool = need(library, path, "tlsf_add_pool");
	conte->malloc = need(library, path, "tlsf_malloc");
	conte->memalign = need(library, path, "tlsf_memalign");
	conte->realloc = need(library, path, "tlsf_realloc");
	conte->free = need(library, path, "tlsf_free");
	contender->interface = INTERFACE_CONTE;
	contender->least_pool = control_size() + LEAST_AREA;
	contender->most_pool = CONTE_MOST_POOL;
}

/* A bare name is a file in the current folder before it is a library's name. */
static void *open_library(const char *path)
{
	char *file = realpath(path, NULL);
	void *library = dlopen(file ? file : path, RTLD_NOW | RTLD_LOCAL);

	free(file);
	if (!library)
		errx(EXIT_FAILURE, "cannot load %s", dlerror());
	return library;
}

static void load(struct contender *contender, const char *path)
{
	void *library = open_library(path);

	if (dlsym(library, "tlsf_pool_init"))
		bind_libtlsf(contender, library, path);
	else if (dlsym(library, "init_memory_pool"))
		bind_masmano(contender, library, path);
	else if (dlsym(library, "tlsf_create_with_pool"))
		bind_conte(contender, library, path);
	else
		errx(EXIT_FAILURE,
		     "%s is no TLSF that we know: it exports neither init_memory_pool() nor tlsf_create_with_pool()",
		     path);
}

/* The file's name, or its whole path if another has the same name. */
static const char *name_of(char **paths, size_t count, size_t index)
{
	for (size_t i = 0; i < count; i++)
		if (i != index &&
		    !strcmp(basename(paths[i]), basename(paths[index])))
			return paths[index];
	return basename(paths[index]);
}

void contenders_load(struct contenders *contenders, char **paths, size_t count)
{
	char *ours = locate_library("lib", "libtlsf.so.0");

	contenders->count = count + 1;
	contenders->all = xcalloc(count + 1, sizeof(*contenders->all));
	contenders->name_width = 0;
	for (size_t i = 0; i <= count; i++) {
		struct contender *contender = &contenders->all[i];

		load(contender, i ? paths[i - 1] : ours);
		contender->name = i ? name_of(paths, count, i - 1) : "libtlsf";
		if ((int)strlen(contender->name) > contenders->name_width)
			contenders->name_width = strlen(contender->name);
	}
	free(ours);
}

void *contender_make_pool(const struct contender *contender, void *buffer,
			  size_t size)
{
	if (size < contender->least_pool || size > contender->most_pool)
		return NULL;
	if (contender->interface == INTERFACE_CONTE)
		return contender->conte.create(buffer, size);
	/* It would keep the old pool if it found its signature there. */
	if (contender->interface == INTERFACE_MASMANO)
		memset(buffer, 0, LEAST_AREA);
	return contender->call.init(size, buffer) == (size_t)-1 ? NULL : buffer;
}

void contender_drop_pool(const struct contender *contender)
{
	if (contender->interface == INTERFACE_LIBTLSF)
		contender->call.set_default(NULL);
}

bool contender_add_area(const struct contender *contender, void *pool,
			void *area, size_t size)
{
	if (contender->interface == INTERFACE_CONTE)
		return contender->conte.add_pool(pool, area, size);
	return contender->call.add_area(area, size, pool) != (size_t)-1;
}
