/* Reads one pool's settings from YAML, for tests of the hardware readers and the step-time model. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "sim/input/hardware/catalog.h"
#include "sim/input/text/yaml.h"

struct fixture {
    struct fc_arena arena;
    struct fc_error error;
    struct fc_reader reader;
    struct fc_node *pool;
    struct fc_hardware hardware;
    const char *path; /* of the temporary file, if any */
};

static inline int set_up(void **state)
{
    struct fixture *f = *state = fc_alloc(1, sizeof *f);
    f->reader = (struct fc_reader){.arena = &f->arena, .error = &f->error};
    return 0;
}

static inline int tear_down(void **state)
{
    struct fixture *f = *state;
    if (f->path)
        unlink(f->path);
    fc_arena_free(&f->arena);
    free(f);
    return 0;
}

#define HARDWARE_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

/* Replaces the fixture's one temporary file. */
static inline const char *write_file(struct fixture *f, const char *suffix, const char *text)
{
    if (f->path)
        unlink(f->path);
    char *path = fc_arena_printf(&f->arena, "%s/fleetcast-XXXXXX%s", P_tmpdir, suffix);
    int descriptor = mkstemps(path, (int)strlen(suffix));
    assert_int_equal(write(descriptor, text, strlen(text)), strlen(text));
    close(descriptor);
    return f->path = path;
}

static inline bool try_pool(struct fixture *f, const char *yaml)
{
    f->reader.warnings = (struct fc_notes){0};
    f->pool = fc_yaml_parse(&f->reader, yaml, "pool.yaml");
    const struct fc_catalog *catalog =
        f->pool ? fc_catalog_load(&f->reader, fc_node_get(f->pool, "catalog")) : NULL;
    struct fc_node *name = fc_node_get(f->pool, "model");
    const struct fc_model *model = catalog && name ? fc_read_model(&f->reader, catalog, name) : NULL;
    return catalog && (model || !name) && fc_read_hardware(&f->reader, catalog, model, f->pool, &f->hardware);
}

static inline struct fc_engine engine_of(struct fixture *f, const char *yaml)
{
    if (!try_pool(f, yaml)) {
        fail_msg("%s", f->error.text);
        abort();
    }
    return f->hardware.engine;
}

static inline void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text ? text : "(nothing)");
}

static inline void assert_refused(struct fixture *f, const char *yaml, const char *message)
{
    assert_false(try_pool(f, yaml));
    assert_contains(f->error.text, message);
}

static inline const char *first_warning(const struct fixture *f)
{
    return f->reader.warnings.first ? f->reader.warnings.first->text : NULL;
}

static inline void assert_within(double value, double expected, double share)
{
    if (!(fabs(value - expected) <= share * fabs(expected)))
        fail_msg("%.9g is not within %g of %.9g", value, share, expected);
}
