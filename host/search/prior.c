#include "search/prior.h"

#include "learn/numbers.h"
#include "learn/portfolio.h"

enum {
    ANCHORS_A_PROGRAM = 3
};

/* Of size_t: the places in the model of the programs that have a say. */
static GArray *find_speakers(const json_t *programs, const char *left_out)
{
    GArray *speakers = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t p = 0; p < json_array_size(programs); p++) {
        const char *name = json_string_value(json_object_get(json_array_get(programs, p), "name"));
        if (left_out == NULL || g_strcmp0(name, left_out) != 0) {
            g_array_append_val(speakers, p);
        }
    }
    return speakers;
}

static void copy_speakers(const GArray *speakers, const double *by_program, double *to)
{
    for (guint i = 0; i < speakers->len; i++) {
        to[i] = by_program[g_array_index(speakers, size_t, i)];
    }
}

static void set_changes(const prior_t *prior, const space_t *space, const char *flag,
                        const GArray *speakers, const double *by_program, size_t first_witness)
{
    setting_t setting;
    if (space_find(space, flag, &setting)) {
        size_t move = prior_move(prior, setting.option, setting.choice);
        copy_speakers(speakers, by_program,
                      prior->changes + move * prior->witnesses + first_witness);
    }
}

static bool read_changes(const prior_t *prior, const space_t *space, json_t *alone,
                         const portfolio_t *portfolio, const GArray *speakers, GError **error)
{
    g_autofree double *by_program = g_new(double, portfolio->programs);
    for (void *at = json_object_iter(alone); at != NULL; at = json_object_iter_next(alone, at)) {
        if (!numbers_from_json(json_object_iter_value(at), by_program, portfolio->programs, error)) {
            return false;
        }
        set_changes(prior, space, json_object_iter_key(at), speakers, by_program, 0);
        set_changes(prior, space, json_object_iter_key(at), speakers, by_program, prior->programs);
    }
    for (size_t f = 0; f < portfolio->flag_count; f++) {
        set_changes(prior, space, portfolio->flags[f], speakers,
                    portfolio->changes + f * portfolio->programs, prior->programs);
    }
    return true;
}

/* The model has anchors that only the program left out would have kept. */
static bool has_backer(const portfolio_t *portfolio, size_t anchor, const GArray *speakers)
{
    for (guint i = 0; i < speakers->len; i++) {
        const double *changes = portfolio->anchor_changes + g_array_index(speakers, size_t, i);
        size_t better = 0;
        for (size_t other = 0; other < portfolio->anchor_count; other++) {
            better += changes[other * portfolio->programs] < changes[anchor * portfolio->programs];
        }
        if (better < ANCHORS_A_PROGRAM) {
            return true;
        }
    }
    return false;
}

static void read_anchors(prior_t *prior, const space_t *space, const portfolio_t *portfolio,
                         const GArray *speakers)
{
    prior->anchor_changes = g_new(double, portfolio->anchor_count * prior->programs + 1);
    for (size_t a = 0; a < portfolio->anchor_count; a++) {
        if (!has_backer(portfolio, a, speakers)) {
            continue;
        }
        config_t config = {0};
        for (size_t f = 0; f < portfolio->flag_count; f++) {
            if (portfolio->anchor_flags[a * portfolio->flag_count + f]) {
                config_apply(space, (const char *[]){portfolio->flags[f], NULL}, &config);
            }
        }
        config_repair(space, &config);
        copy_speakers(speakers, portfolio->anchor_changes + a * portfolio->programs,
                      prior->anchor_changes + prior->anchors->len * prior->programs);
        g_array_append_val(prior->anchors, config);
    }
}

prior_t *prior_new(json_t *learnt, const space_t *space, const char *left_out, GError **error)
{
    const json_t *programs = json_object_get(learnt, "programs");
    g_autoptr(GArray) speakers = find_speakers(programs, left_out);
    g_autoptr(prior_t) prior = g_new0(prior_t, 1);
    prior->programs = speakers->len;
    prior->witnesses = 2 * prior->programs;
    prior->anchors = g_array_new(FALSE, FALSE, sizeof(config_t));
    for (size_t i = 0; i < space->count; i++) {
        prior->first_move[i + 1] = prior->first_move[i] + space->options[i].choices;
    }
    g_auto(portfolio_t) portfolio = {0};
    if (learnt != NULL && !portfolio_read(learnt, json_array_size(programs), &portfolio, error)) {
        return NULL;
    }
    prior->changes = g_new0(double, prior->first_move[space->count] * prior->witnesses + 1);
    read_anchors(prior, space, &portfolio, speakers);
    return read_changes(prior, space, json_object_get(learnt, "alone"), &portfolio, speakers, error)
               ? g_steal_pointer(&prior)
               : NULL;
}

void prior_free(prior_t *prior)
{
    g_free(prior->changes);
    g_array_unref(prior->anchors);
    g_free(prior->anchor_changes);
    g_free(prior);
}
