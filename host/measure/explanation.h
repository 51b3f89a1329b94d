/* Why one program's best build is better: what each flag is worth, and where the cycles went. */
#ifndef MEASURE_EXPLANATION_H
#define MEASURE_EXPLANATION_H

#include "measure/profile.h"
#include "measure/tuning.h"

typedef struct {
    size_t place; /* among the best's flags */
    double ratio; /* the objective without it, over that with it; NAN if that build fails */
} worth_t;

/* Zero it first. What could not be taken stays NULL. */
typedef struct {
    GArray *worths; /* of worth_t */
    profile_t before;
    profile_t after;
} explanation_t;

/* Of a shortened tuning of one program. It spares a board, and so needs the simulator or QEMU. */
bool explanation_take(tuning_t *tuning, explanation_t *explanation, GError **error);
void explanation_clear(explanation_t *explanation);

#endif
