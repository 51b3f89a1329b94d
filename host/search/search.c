#include "search/search.h"

bool search_run(const strategy_t *strategy, const problem_t *problem, size_t slice,
                evaluate_t evaluate, void *context, GError **error)
{
    void *state = strategy->start(problem);
    g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(config_t));
    bool going = true;
    bool stop = false;
    for (size_t left = problem->budget; going && !stop;) {
        g_array_set_size(batch, 0);
        strategy->propose(state, batch);
        size_t count = MIN(batch->len, left);
        g_autofree trial_t *trials = g_new0(trial_t, count);
        for (size_t i = 0; i < count; i++) {
            trials[i].config = g_array_index(batch, config_t, i);
            config_repair(problem->space, &trials[i].config);
        }
        for (size_t at = 0; going && !stop && at < count; at += slice) {
            going = evaluate(context, trials + at, MIN(slice, count - at), &stop, error);
        }
        left -= count;
        stop = stop || count == 0 || left == 0;
        if (going && !stop && strategy->observe != NULL) {
            strategy->observe(state, trials, count);
        }
    }
    strategy->finish(state);
    return going;
}
