#include "drive.h"

/* The derivative acts on the measurement, so a new set point gives no kick. The integral stops
 * while the output is at its limit. */
int32_t pid_update(struct pid *pid, int32_t wanted, int32_t measured)
{
    int32_t error = wanted - measured;
    int32_t integral = pid->integral + pid->ki * error;
    int32_t output = (pid->kp * error + integral - pid->kd * (measured - pid->last_measured)) >> 8;
    pid->last_measured = measured;

    if (output > pid->limit) {
        return pid->limit;
    }
    if (output < -pid->limit) {
        return -pid->limit;
    }
    pid->integral = integral;
    return output;
}
