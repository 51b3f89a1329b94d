/* Field-oriented control. Currents, voltages and duties are Q15; an angle has 65536 to a turn. */
#ifndef PID_MOTOR_DRIVE_H
#define PID_MOTOR_DRIVE_H

#include <stdint.h>

#define Q15_MULTIPLY(a, b) ((a) * (b) >> 15)
#define INVERSE_ROOT_3 18919
#define HALF_ROOT_3 28378

/* Alpha and beta in the stator's frame, or direct and quadrature in the rotor's. */
struct vector {
    int32_t x, y;
};

struct phases {
    int32_t a, b, c;
};

struct pid {
    int32_t kp, ki, kd; /* Q8 */
    int32_t limit;      /* on the output's size */
    int32_t integral;   /* Q8 */
    int32_t last_measured;
};

int32_t pid_update(struct pid *pid, int32_t wanted, int32_t measured);

/* The cosine and sine of an angle, to about 0.1%. */
struct vector unit_vector(uint16_t angle);
struct vector clarke(const struct phases *phases);
struct vector park(struct vector stator, struct vector rotor_axis);
struct vector inverse_park(struct vector rotor, struct vector rotor_axis);
void inverse_clarke(struct phases *phases, struct vector stator);

/* Space-vector modulation: three duties about zero that give the voltage. */
void modulate(struct phases *duties, struct vector voltage);

#endif
