#include "measure/pipeline.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "measure/turns.h"
#include "store/cache.h"

static bool provide_harness(const builder_t *builder, store_t *store, GError **error)
{
    g_autoptr(GBytes) object = NULL;
    if (!store_find_file(store, &builder->key, &object, error)) {
        return false;
    }
    if (object == NULL) {
        object = builder_compile_harness(builder, error);
        if (object == NULL || !store_put_file(store, &builder->key, object, error)) {
            return false;
        }
    }
    return builder_set_harness(builder, object, error);
}

pipeline_t *pipeline_new(const builder_t *builder, store_t *store, size_t jobs, GError **error)
{
    if (!provide_harness(builder, store, error)) {
        return NULL;
    }
    pipeline_t *pipeline = g_new0(pipeline_t, 1);
    pipeline->builder = builder;
    pipeline->store = store;
    pipeline->jobs = jobs;
    pipeline->claimed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&pipeline->lock);
    g_cond_init(&pipeline->changed);
    return pipeline;
}

void pipeline_free(pipeline_t *pipeline)
{
    g_hash_table_unref(pipeline->claimed);
    g_mutex_clear(&pipeline->lock);
    g_cond_clear(&pipeline->changed);
    g_free(pipeline);
}

void product_clear(product_t *product)
{
    g_clear_pointer(&product->image, image_free);
    run_clear(&product->run);
}

typedef struct {
    pipeline_t *pipeline;
    const program_t *program;
    const fingerprint_t *fingerprint;
    const char *const *flags;
    bool storable; /* its key covers all that the build depends on */
} order_t;

static bool find_build(const order_t *order, const digest_t *key, product_t *product, bool *found,
                       GError **error)
{
    store_t *store = order->pipeline->store;
    stored_build_t stored;
    *found = false;
    if (order->storable && !store_find_build(store, key, &stored, found, error)) {
        return false;
    }
    if (!*found) {
        return true;
    }
    product->outcome = stored.outcome;
    product->key = stored.image;
    product->compile_microseconds = stored.compile_microseconds;
    product->link_microseconds = stored.link_microseconds;
    if (stored.outcome.status == STATUS_OK) {
        g_autoptr(GBytes) elf = NULL;
        if (!store_find_file(store, &stored.image, &elf, error)) {
            return false;
        }
        /* Users may empty `files` to win back disk space. */
        product->image = elf != NULL ? image_parse(elf, NULL) : NULL;
        *found = product->image != NULL;
    }
    return true;
}

static bool keep_build(const order_t *order, const digest_t *key, const product_t *product,
                       GError **error)
{
    stored_build_t stored = {product->outcome, product->key, product->compile_microseconds,
                             product->link_microseconds};
    return !order->storable || (fingerprint_check_fresh(order->fingerprint, error) &&
                                store_put_build(order->pipeline->store, key, &stored, error));
}

/* Most flags leave the assembly as it was, and then there is nothing to link. */
static bool link_once(const order_t *order, build_t *build, product_t *product, GError **error)
{
    pipeline_t *pipeline = order->pipeline;
    g_auto(claim_t) claim = claim_take(pipeline, "code", &order->fingerprint->key,
                                       (const char *[]){build->code.text, NULL});
    bool found = false;
    if (!find_build(order, &claim.key, product, &found, error)) {
        return false;
    }
    if (found) {
        return true;
    }
    if (!builder_link(pipeline->builder, order->program, order->flags, build, error)) {
        return false;
    }
    pipeline->work.links++;
    pipeline->work.link_microseconds += build->link_microseconds;
    product->link_microseconds = build->link_microseconds;
    product->outcome = build->outcome;
    if (build->outcome.status == STATUS_OK) {
        product->image = g_steal_pointer(&build->image);
        product->key = builder_image_key(product->image);
        if (!store_put_file(pipeline->store, &product->key, product->image->elf, error)) {
            return false;
        }
    }
    return keep_build(order, &claim.key, product, error);
}

bool pipeline_build(pipeline_t *pipeline, const program_t *program,
                    const fingerprint_t *fingerprint, const char *const *flags, product_t *product,
                    GError **error)
{
    order_t order = {pipeline, program, fingerprint, flags,
                     fingerprint->complete && builder_flags_self_contained(flags)};
    product->run = run_empty();
    g_auto(claim_t) claim = claim_take(pipeline, "build", &fingerprint->key, flags);
    bool found = false;
    if (!interrupt_check(error) || !find_build(&order, &claim.key, product, &found, error)) {
        return false;
    }
    if (found) {
        return true;
    }
    g_autoptr(slot_t) slot = slot_take(pipeline);
    g_auto(build_t) build = {0};
    if (!builder_compile(pipeline->builder, program, flags, &build, error)) {
        return false;
    }
    pipeline->work.compiles++;
    pipeline->work.compile_microseconds += build.compile_microseconds;
    product->compiled = true;
    product->outcome = build.outcome;
    if (build.outcome.status == STATUS_OK && !link_once(&order, &build, product, error)) {
        return false;
    }
    product->compile_microseconds = build.compile_microseconds;
    return keep_build(&order, &claim.key, product, error);
}

bool pipeline_link(pipeline_t *pipeline, const program_t *program, const fingerprint_t *fingerprint,
                   build_t *build, product_t *product, GError **error)
{
    order_t order = {pipeline, program, fingerprint, (const char *[]){NULL}, fingerprint->complete};
    int64_t compiling = product->compile_microseconds;
    g_autoptr(slot_t) slot = slot_take(pipeline);
    bool linked = link_once(&order, build, product, error);
    product->compile_microseconds = compiling;
    return linked;
}

bool pipeline_time_compile(pipeline_t *pipeline, const program_t *program, const char *const *flags,
                           int64_t *microseconds, GError **error)
{
    g_autoptr(slot_t) slot = slot_take(pipeline);
    g_auto(build_t) build = {0};
    bool compiled = builder_compile(pipeline->builder, program, flags, &build, error);
    pipeline->work.compiles++;
    pipeline->work.compile_microseconds += build.compile_microseconds;
    *microseconds = build.compile_microseconds;
    return compiled;
}

bool pipeline_run(pipeline_t *pipeline, backend_t *backend, int64_t limit, product_t *product,
                  GError **error)
{
    run_t *run = &product->run;
    g_auto(claim_t) claim = claim_take(
        pipeline, "run", &product->key,
        (const char *[]){pipeline->builder->key.text, backend->name, backend->model, NULL});
    bool found = false;
    run_clear(run);
    if (!store_find_run(pipeline->store, &claim.key, run, &found, error)) {
        return false;
    }
    if (!found || (run->outcome.status == STATUS_TIMEOUT && run->effort < limit)) {
        g_autoptr(slot_t) slot = slot_take(pipeline);
        int64_t start = parallel_thread_microseconds();
        int64_t start_by_clock = g_get_monotonic_time();
        run_clear(run);
        if (!backend->run(backend, product->image, limit, run, error)) {
            return false;
        }
        run->microseconds = g_get_monotonic_time() - start_by_clock;
        pipeline->work.runs++;
        pipeline->work.run_microseconds += parallel_thread_microseconds() - start;
        if (!store_put_run(pipeline->store, &claim.key, run, error)) {
            return false;
        }
    }
    /* What a higher limit once let it do, this one would have cut short. */
    if (run->effort > limit && run->effort != RUN_NEVER_ENDS) {
        run_time_out(run, limit, backend->unit);
    }
    return true;
}
