/* Runs a sweep's shards as a Slurm job array. Slurm does the scheduling. */
#ifndef SWEEP_SLURM_H
#define SWEEP_SLURM_H

#include "sweep/sweep.h"

#define SLURM_MAX_SHARDS 10000

typedef struct {
    const char *store_path;     /* the shards' files go in a folder beside it */
    const char *const *command; /* the tool and the sweep's arguments */
    const char *const *sbatch;  /* the user's options for sbatch */
    size_t shards;
    bool may_fall_short; /* the shards have a time limit of their own */
    void (*say)(const char *line);
} slurm_job_t;

/* Waits for any array of an earlier run, submits the shards that the store still lacks, waits, and
 * merges their files into the store. An interrupt leaves the array running. Fails, naming a log,
 * if a shard did not finish. `sweep` must have been started. */
bool slurm_sweep(const sweep_t *sweep, const slurm_job_t *job, GError **error);

#endif
