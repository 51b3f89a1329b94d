#include "measure/turns.h"

claim_t claim_take(pipeline_t *pipeline, const char *kind, const digest_t *owner,
                   const char *const *words)
{
    g_autoptr(GChecksum) sum = digest_begin();
    digest_add_text(sum, kind);
    digest_add_text(sum, owner->text);
    digest_add_words(sum, words);
    claim_t claim = {pipeline, digest_end(sum)};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pipeline->lock);
    while (!g_hash_table_add(pipeline->claimed, g_strdup(claim.key.text))) {
        g_cond_wait(&pipeline->changed, &pipeline->lock);
    }
    return claim;
}

void claim_release(claim_t *claim)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&claim->pipeline->lock);
    g_hash_table_remove(claim->pipeline->claimed, claim->key.text);
    g_cond_broadcast(&claim->pipeline->changed);
}

slot_t *slot_take(pipeline_t *pipeline)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pipeline->lock);
    while (pipeline->busy == pipeline->jobs) {
        g_cond_wait(&pipeline->changed, &pipeline->lock);
    }
    pipeline->busy++;
    return pipeline;
}

void slot_release(slot_t *pipeline)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pipeline->lock);
    pipeline->busy--;
    g_cond_broadcast(&pipeline->changed);
}
