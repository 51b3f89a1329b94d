#include "store/results.h"

#include "store/sql.h"

static void bind_series(query_t *query, const series_t *series)
{
    query_bind_text(query, series->program);
    query_bind_text(query, series->board);
    query_bind_text(query, series->backend);
    query_bind_text(query, series->timing_model);
    query_bind_text(query, series->compiler);
    query_bind_text(query, series->source);
}

static digest_t key_of(const char *flags)
{
    g_autoptr(GChecksum) sum = digest_begin();
    digest_add_text(sum, flags);
    return digest_end(sum);
}

static bool insert_result(store_t *store, void *context, GError **error)
{
    const result_t *result = context;
    const measurement_t *measurement = &result->measurement;
    digest_t flags_key = key_of(result->flags);

    g_auto(query_t) series =
        query_begin(store, "INSERT OR IGNORE INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?)");
    bind_series(&series, &result->series);
    g_auto(query_t) configuration =
        query_begin(store, "INSERT OR IGNORE INTO configurations VALUES (NULL, ?, ?)");
    query_bind_text(&configuration, flags_key.text);
    query_bind_text(&configuration, result->flags);

    g_auto(query_t) row = query_begin(
        store, "INSERT OR REPLACE INTO results VALUES ("
               " (SELECT id FROM series WHERE (program, board, backend, timing_model, compiler,"
               "  source) = (?, ?, ?, ?, ?, ?)),"
               " (SELECT id FROM configurations WHERE key = ?),"
               " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    bind_series(&row, &result->series);
    query_bind_text(&row, flags_key.text);
    query_bind_outcome(&row, &measurement->outcome);
    query_bind_text(&row, check_names[measurement->check]);
    query_bind_number(&row, measurement->result);
    query_bind_number(&row, measurement->cycles);
    query_bind_number(&row, measurement->instructions);
    query_bind_number(&row, measurement->flash_bytes);
    query_bind_number(&row, measurement->own_bytes);
    query_bind_number(&row, measurement->ram_bytes);
    query_bind_number(&row, measurement->stack_bytes);
    query_bind_text(&row, measurement->image.text);
    query_bind_real(&row, result->seconds);
    return query_run(&series, error) && query_run(&configuration, error) && query_run(&row, error);
}

bool store_put_result(store_t *store, const result_t *result, GError **error)
{
    return store_transaction(store, insert_result, (void *)result, error);
}

bool store_has_result(store_t *store, const series_t *series, const char *flags, bool *has,
                      double *time, GError **error)
{
    digest_t flags_key = key_of(flags);
    g_auto(query_t) query = query_begin(
        store, "SELECT coalesce(cycles, instructions, seconds)"
               " FROM series s JOIN results r ON r.series = s.id"
               " JOIN configurations c ON c.id = r.configuration WHERE (program, board, backend,"
               " timing_model, compiler, source) = (?, ?, ?, ?, ?, ?) AND c.key = ?");
    bind_series(&query, series);
    query_bind_text(&query, flags_key.text);
    *has = query_step(&query);
    if (*has && time != NULL) {
        *time = query_real(&query);
    }
    return query_end(&query, error);
}

bool store_count_results(store_t *store, int64_t *count, GError **error)
{
    g_auto(query_t) query = query_begin(store, "SELECT count(*) FROM results");
    *count = query_step(&query) ? query_number(&query) : 0;
    return query_end(&query, error);
}

static result_t read_result(query_t *query)
{
    result_t result = {0};
    result.series.program = query_text(query);
    result.series.board = query_text(query);
    result.series.backend = query_text(query);
    result.series.timing_model = query_text(query);
    result.series.compiler = query_text(query);
    result.series.source = query_text(query);
    result.flags = query_text(query);
    measurement_t *measurement = &result.measurement;
    measurement->outcome = query_outcome(query);
    int check = measurement_name_index(check_names, query_text(query));
    measurement->check = check < 0 ? CHECK_UNCHECKED : (check_t)check;
    measurement->result = query_number(query);
    measurement->cycles = query_number(query);
    measurement->instructions = query_number(query);
    measurement->flash_bytes = query_number(query);
    measurement->own_bytes = query_number(query);
    measurement->ram_bytes = query_number(query);
    measurement->stack_bytes = query_number(query);
    measurement->image = query_digest(query);
    result.seconds = query_real(query);
    return result;
}

bool store_each_result(store_t *store,
                       bool (*visit)(void *context, const result_t *result, GError **error),
                       void *context, GError **error)
{
    g_auto(query_t) query = query_begin(
        store, "SELECT program, board, backend, timing_model, compiler, source, flags, status,"
               " message, checked, result, cycles, instructions, flash_bytes, own_bytes, ram_bytes,"
               " stack_bytes, image, seconds FROM series s CROSS JOIN results r ON r.series = s.id"
               " CROSS JOIN configurations c ON c.id = r.configuration"
               " ORDER BY program, board, backend, timing_model, compiler, source, c.key");
    while (query_step(&query)) {
        result_t result = read_result(&query);
        if (!visit(context, &result, error)) {
            return false;
        }
    }
    return query_end(&query, error);
}

bool store_put_features(store_t *store, const series_t *series, const char *json, GError **error)
{
    g_auto(query_t) query = query_begin(store, "INSERT OR REPLACE INTO features VALUES (?, ?, ?)");
    query_bind_text(&query, series->program);
    query_bind_text(&query, series->source);
    query_bind_text(&query, json);
    return query_run(&query, error);
}

bool store_find_features(store_t *store, const series_t *series, char **json, GError **error)
{
    g_auto(query_t) query =
        query_begin(store, "SELECT json FROM features WHERE program = ? AND source = ?");
    query_bind_text(&query, series->program);
    query_bind_text(&query, series->source);
    *json = query_step(&query) ? g_strdup(query_text(&query)) : NULL;
    return query_end(&query, error);
}
