#include "measure/data.h"

#include <string.h>

enum {
    WORD_BYTES = 4
};

typedef struct {
    const image_symbol_t *symbol;
    const uint8_t *bytes;
    bool *ignored; /* by word */
} variable_t;

struct expected_data {
    const build_target_t *target;
    const image_t *image;
    GArray *variables;
};

/* GCC numbers a function's statics and its copies of functions, as in "count.0". */
static int stem_length(const char *name)
{
    return (int)strcspn(name, ".");
}

static bool is_namesake(const image_symbol_t *left, const image_symbol_t *right)
{
    int length = stem_length(left->name);
    return left->kind == right->kind && length == stem_length(right->name) &&
           strncmp(left->name, right->name, (size_t)length) == 0;
}

/* The bytes of the only variable with the name and size of `wanted`, or NULL. */
static const uint8_t *find_variable(const image_t *image, GBytes *data,
                                    const image_symbol_t *wanted)
{
    const image_symbol_t *found = NULL;
    for (guint i = 0; i < image->symbols->len; i++) {
        const image_symbol_t *symbol = &g_array_index(image->symbols, image_symbol_t, i);
        if (symbol->bytes == wanted->bytes && is_namesake(symbol, wanted)) {
            if (found != NULL) {
                return NULL;
            }
            found = symbol;
        }
    }
    if (found == NULL) {
        return NULL;
    }
    uint32_t offset = found->address - image_address(image, "harness_own_data_start");
    return g_bytes_get_region(data, 1, offset, found->bytes);
}

static bool in_region(region_t region, uint32_t address)
{
    return address - region.base <= region.bytes;
}

static bool same_pointer(const expected_data_t *expected, uint32_t wanted, const image_t *image,
                         uint32_t got)
{
    const build_target_t *target = expected->target;
    if (!(in_region(target->flash, wanted) && in_region(target->flash, got)) &&
        !(in_region(target->ram, wanted) && in_region(target->ram, got))) {
        return false;
    }
    /* A pointer to a string literal, a label, the heap or the stack has no name to go by. */
    bool has_name = false;
    for (guint i = 0; i < expected->image->symbols->len; i++) {
        const image_symbol_t *symbol = &g_array_index(expected->image->symbols, image_symbol_t, i);
        uint32_t offset = wanted - symbol->address;
        /* One past an object's end counts, and a function's address has the Thumb bit. */
        bool points_here = symbol->kind == SYMBOL_OBJECT
                               ? offset <= symbol->bytes
                               : symbol->kind == SYMBOL_FUNCTION && offset == 1;
        for (guint j = 0; points_here && j < image->symbols->len; j++) {
            const image_symbol_t *other = &g_array_index(image->symbols, image_symbol_t, j);
            if (!is_namesake(symbol, other)) {
                continue;
            }
            if (got - other->address == offset) {
                return true;
            }
            has_name = has_name || offset < symbol->bytes;
        }
    }
    return !has_name;
}

static bool same_word(const expected_data_t *expected, const variable_t *variable, uint32_t offset,
                      const image_t *image, const uint8_t *bytes)
{
    uint32_t length = MIN(WORD_BYTES, variable->symbol->bytes - offset);
    guint32 wanted = 0;
    guint32 got = 0;
    memcpy(&wanted, variable->bytes + offset, length);
    memcpy(&got, bytes + offset, length);
    return wanted == got || (length == WORD_BYTES && same_pointer(expected, GUINT32_FROM_LE(wanted),
                                                                  image, GUINT32_FROM_LE(got)));
}

static void variable_clear(void *variable)
{
    g_free(((variable_t *)variable)->ignored);
}

expected_data_t *expected_data_new(const build_target_t *target, const image_t *image, GBytes *data)
{
    expected_data_t *expected = g_new(expected_data_t, 1);
    *expected = (expected_data_t){target, image, g_array_new(FALSE, FALSE, sizeof(variable_t))};
    g_array_set_clear_func(expected->variables, variable_clear);
    for (guint i = 0; i < image->symbols->len; i++) {
        const image_symbol_t *symbol = &g_array_index(image->symbols, image_symbol_t, i);
        bool is_object = symbol->kind == SYMBOL_OBJECT && symbol->bytes > 0;
        variable_t variable = {symbol, is_object ? find_variable(image, data, symbol) : NULL, NULL};
        if (variable.bytes != NULL) {
            variable.ignored = g_new0(bool, symbol->bytes / WORD_BYTES + 1);
            g_array_append_val(expected->variables, variable);
        }
    }
    return expected;
}

void expected_data_free(expected_data_t *expected)
{
    g_array_unref(expected->variables);
    g_free(expected);
}

void expected_data_narrow(expected_data_t *expected, const image_t *image, GBytes *data)
{
    for (guint i = 0; i < expected->variables->len; i++) {
        variable_t *variable = &g_array_index(expected->variables, variable_t, i);
        const uint8_t *bytes = find_variable(image, data, variable->symbol);
        for (uint32_t offset = 0; offset < variable->symbol->bytes; offset += WORD_BYTES) {
            if (bytes == NULL || !same_word(expected, variable, offset, image, bytes)) {
                variable->ignored[offset / WORD_BYTES] = true;
            }
        }
    }
}

char *expected_data_difference(const expected_data_t *expected, const image_t *image, GBytes *data)
{
    for (guint i = 0; i < expected->variables->len; i++) {
        const variable_t *variable = &g_array_index(expected->variables, variable_t, i);
        const image_symbol_t *symbol = variable->symbol;
        const uint8_t *bytes = find_variable(image, data, symbol);
        for (uint32_t offset = 0; bytes != NULL && offset < symbol->bytes; offset += WORD_BYTES) {
            if (!variable->ignored[offset / WORD_BYTES] &&
                !same_word(expected, variable, offset, image, bytes)) {
                return g_strdup_printf("%.*s+%u", stem_length(symbol->name), symbol->name, offset);
            }
        }
    }
    return NULL;
}
