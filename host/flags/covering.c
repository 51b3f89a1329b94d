/* Two stages (Sarkar and Colbourn, 2019): random rows cover nearly every combination, and the few
 * that are left are packed into further rows, first fit. */
#include "flags/covering.h"

#include <math.h>

enum {
    WORDS = 4, /* of a set of first-stage rows, which holds up to 256 */
    /* Past about this many left a switch, packing takes more rows than it saves. */
    LEFT_A_SWITCH = 40,
};

typedef struct {
    uint64_t word[WORDS];
} rows_t;

typedef struct {
    const space_t *space;
    size_t strength;
    size_t switches[SPACE_MAX_OPTIONS];
    size_t count;
    rows_t with[SPACE_MAX_OPTIONS][2]; /* by switch: the rows that have it on, and off */
    GArray *packed;                    /* the second stage, with some switches still unset */
    size_t chosen[COVERING_MAX_STRENGTH];
} cover_t;

static bool has_conflict(const space_t *space, const config_t *config)
{
    for (guint i = 0; i < space->conflicts->len; i++) {
        const conflict_t *conflict = &g_array_index(space->conflicts, conflict_t, i);
        if (config->choice[conflict->first.option] == conflict->first.choice &&
            config->choice[conflict->second.option] == conflict->second.choice) {
            return true;
        }
    }
    return false;
}

/* Bit i of `pattern`, from the top, is set if the i-th chosen switch is off. */
static uint8_t choice_in(const cover_t *cover, unsigned pattern, size_t i)
{
    return (pattern >> (cover->strength - 1 - i) & 1) != 0 ? CHOICE_OFF : CHOICE_ON;
}

static bool fit(const cover_t *cover, unsigned pattern, config_t *row)
{
    for (size_t i = 0; i < cover->strength; i++) {
        uint8_t choice = row->choice[cover->chosen[i]];
        if (choice != CHOICE_UNSET && choice != choice_in(cover, pattern, i)) {
            return false;
        }
    }
    config_t fitted = *row;
    for (size_t i = 0; i < cover->strength; i++) {
        fitted.choice[cover->chosen[i]] = choice_in(cover, pattern, i);
    }
    if (has_conflict(cover->space, &fitted)) {
        return false;
    }
    *row = fitted;
    return true;
}

static void pack(cover_t *cover, unsigned pattern)
{
    config_t fresh = {0};
    if (!fit(cover, pattern, &fresh)) {
        return; /* GCC refuses it */
    }
    for (guint i = 0; i < cover->packed->len; i++) {
        if (fit(cover, pattern, &g_array_index(cover->packed, config_t, i))) {
            return;
        }
    }
    g_array_append_val(cover->packed, fresh);
}

static bool meet(const rows_t *left, const rows_t *right)
{
    for (size_t i = 0; i < WORDS; i++) {
        if ((left->word[i] & right->word[i]) != 0) {
            return true;
        }
    }
    return false;
}

/* `having` gives, for each pattern of the `depth` switches chosen so far, the rows that have it. */
static void pack_uncovered(cover_t *cover, size_t depth, size_t from, const rows_t *having)
{
    bool is_last = depth + 1 == cover->strength;
    for (size_t next = from; next < cover->count; next++) {
        rows_t narrower[1 << (COVERING_MAX_STRENGTH - 1)];
        cover->chosen[depth] = cover->switches[next];
        for (unsigned pattern = 0; pattern < 2U << depth; pattern++) {
            const rows_t *before = &having[pattern / 2];
            const rows_t *with = &cover->with[next][pattern % 2];
            if (is_last && !meet(before, with)) {
                pack(cover, pattern);
            }
            for (size_t i = 0; !is_last && i < WORDS; i++) {
                narrower[pattern].word[i] = before->word[i] & with->word[i];
            }
        }
        if (!is_last) {
            pack_uncovered(cover, depth + 1, next + 1, narrower);
        }
    }
}

static void fill(const cover_t *cover, GRand *random, config_t *row)
{
    for (size_t i = 0; i < cover->count; i++) {
        uint8_t *choice = &row->choice[cover->switches[i]];
        if (*choice == CHOICE_UNSET) {
            *choice = g_rand_boolean(random) ? CHOICE_ON : CHOICE_OFF;
            if (has_conflict(cover->space, row)) {
                *choice = *choice == CHOICE_ON ? CHOICE_OFF : CHOICE_ON;
            }
        }
    }
}

static void add_random_rows(const cover_t *cover, GRand *random, GArray *rows)
{
    double left = 1;
    for (size_t i = 0; i < cover->strength; i++) {
        left *= 2 * (double)(cover->count - i) / (double)(i + 1);
    }
    while (left > (double)(LEFT_A_SWITCH * cover->count) && rows->len < WORDS * 64) {
        config_t row = {0};
        fill(cover, random, &row);
        g_array_append_val(rows, row);
        left *= 1 - ldexp(1, -(int)cover->strength);
    }
}

/* Pairs have an exact answer (Kleitman and Spencer, 1973): each switch is on in its own six of
 * eleven rows, and off in a twelfth. */
static void add_rows_for_pairs(const cover_t *cover, GArray *rows)
{
    enum {
        ROWS = 12,
        ROWS_ON = 6
    };
    g_array_set_size(rows, ROWS);
    unsigned set = 0;
    for (size_t i = 0; i < cover->count; i++) {
        while (__builtin_popcount(++set) != ROWS_ON) {
        }
        for (guint row = 0; row < ROWS; row++) {
            g_array_index(rows, config_t, row).choice[cover->switches[i]] =
                (set >> row & 1) != 0 ? CHOICE_ON : CHOICE_OFF;
        }
    }
    for (guint row = 0; row < ROWS; row++) {
        config_repair(cover->space, &g_array_index(rows, config_t, row));
    }
}

GArray *covering_array(const space_t *space, size_t strength, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) packed = g_array_new(FALSE, FALSE, sizeof(config_t));
    cover_t cover = {.space = space, .packed = packed};
    for (size_t i = 0; i < space->count; i++) {
        if (space->options[i].kind == OPTION_SWITCH) { /* shuffled as they come */
            size_t place = (size_t)g_rand_int_range(random, 0, (gint32)cover.count + 1);
            cover.switches[cover.count++] = cover.switches[place];
            cover.switches[place] = i;
        }
    }
    cover.strength = MIN(strength, cover.count);
    GArray *rows = g_array_new(FALSE, TRUE, sizeof(config_t));
    if (cover.strength == 2) {
        add_rows_for_pairs(&cover, rows);
    } else {
        add_random_rows(&cover, random, rows);
    }
    for (guint row = 0; row < rows->len; row++) {
        for (size_t i = 0; i < cover.count; i++) {
            bool off = g_array_index(rows, config_t, row).choice[cover.switches[i]] == CHOICE_OFF;
            cover.with[i][off].word[row / 64] |= UINT64_C(1) << row % 64;
        }
    }
    pack_uncovered(&cover, 0, 0, &(rows_t){{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}});
    for (guint i = 0; i < packed->len; i++) {
        fill(&cover, random, &g_array_index(packed, config_t, i));
    }
    return g_array_append_vals(rows, packed->data, packed->len);
}
