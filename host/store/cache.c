#include "store/cache.h"

#include "store/sql.h"

bool store_find_file(store_t *store, const digest_t *key, GBytes **content, GError **error)
{
    g_auto(query_t) query = query_begin(store, "SELECT content FROM files WHERE key = ?");
    query_bind_text(&query, key->text);
    *content = query_step(&query) ? query_compressed(&query) : NULL;
    return query_end(&query, error);
}

bool store_put_file(store_t *store, const digest_t *key, GBytes *content, GError **error)
{
    g_auto(query_t) query = query_begin(store, "INSERT OR IGNORE INTO files VALUES (?, ?)");
    query_bind_text(&query, key->text);
    query_bind_compressed(&query, content);
    return query_run(&query, error);
}

bool store_find_build(store_t *store, const digest_t *key, stored_build_t *build, bool *found,
                      GError **error)
{
    g_auto(query_t) query = query_begin(
        store, "SELECT status, message, image, compile_microseconds, link_microseconds FROM builds"
               " WHERE key = ?");
    query_bind_text(&query, key->text);
    *found = query_step(&query);
    if (*found) {
        build->outcome = query_outcome(&query);
        build->image = query_digest(&query);
        build->compile_microseconds = query_number(&query);
        build->link_microseconds = query_number(&query);
    }
    return query_end(&query, error);
}

bool store_put_build(store_t *store, const digest_t *key, const stored_build_t *build,
                     GError **error)
{
    g_auto(query_t) query =
        query_begin(store, "INSERT OR REPLACE INTO builds VALUES (?, ?, ?, ?, ?, ?)");
    query_bind_text(&query, key->text);
    query_bind_outcome(&query, &build->outcome);
    query_bind_text(&query, build->image.text);
    query_bind_number(&query, build->compile_microseconds);
    query_bind_number(&query, build->link_microseconds);
    return query_run(&query, error);
}

bool store_find_run(store_t *store, const digest_t *key, run_t *run, bool *found, GError **error)
{
    g_auto(query_t) query = query_begin(
        store, "SELECT status, message, result, verdict, cycles, instructions, stack_bytes, effort,"
               " microseconds, (SELECT content FROM files WHERE files.key = data)"
               " FROM runs WHERE key = ?");
    query_bind_text(&query, key->text);
    *found = query_step(&query);
    if (*found) {
        run->outcome = query_outcome(&query);
        run->result = query_number(&query);
        run->verdict = query_number(&query);
        run->cycles = query_number(&query);
        run->instructions = query_number(&query);
        run->stack_bytes = query_number(&query);
        run->effort = query_number(&query);
        run->microseconds = query_number(&query);
        run->data = query_compressed(&query);
    }
    return query_end(&query, error);
}

bool store_put_run(store_t *store, const digest_t *key, const run_t *run, GError **error)
{
    /* Most builds of a program leave the same data, which is then kept once. */
    digest_t data = {""};
    if (run->data != NULL) {
        g_autoptr(GChecksum) sum = digest_begin();
        digest_add(sum, g_bytes_get_data(run->data, NULL), g_bytes_get_size(run->data));
        data = digest_end(sum);
        if (!store_put_file(store, &data, run->data, error)) {
            return false;
        }
    }
    g_auto(query_t) query =
        query_begin(store, "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    query_bind_text(&query, key->text);
    query_bind_outcome(&query, &run->outcome);
    query_bind_number(&query, run->result);
    query_bind_number(&query, run->verdict);
    query_bind_number(&query, run->cycles);
    query_bind_number(&query, run->instructions);
    query_bind_number(&query, run->stack_bytes);
    query_bind_number(&query, run->effort);
    query_bind_text(&query, data.text);
    query_bind_number(&query, run->microseconds);
    return query_run(&query, error);
}
