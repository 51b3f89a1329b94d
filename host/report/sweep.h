/* What a sweep found, on standard output. Programs whose -O3 was never measured are left out. */
#ifndef REPORT_SWEEP_H
#define REPORT_SWEEP_H

#include "sweep/sweep.h"

/* A table, then the failures by cause. */
void report_sweep(const sweep_t *sweep);

/* One object a program. */
void report_sweep_json(const sweep_t *sweep);

#endif
