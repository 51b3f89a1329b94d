/* Spins a modelled motor up to speed under fixed-point field-oriented control with three PIDs. */
#include "drive.h"
#include "support.h"

#define PERIODS 128
#define SPEED_LOOP_DIVIDER 2

static struct {
    struct vector current; /* in the rotor's frame */
    int32_t speed;         /* angle a period */
    int32_t load;
    uint32_t angle;
    struct phases sensed;
} motor;

static struct {
    struct pid speed, flux, torque;
    int32_t wanted_speed;
    int32_t wanted_torque;
} control;

static void control_period(int period, struct phases *duties)
{
    if (period % SPEED_LOOP_DIVIDER == 0) {
        control.wanted_torque = pid_update(&control.speed, control.wanted_speed, motor.speed);
    }
    struct vector axis = unit_vector((uint16_t)motor.angle);
    struct vector current = park(clarke(&motor.sensed), axis);
    struct vector voltage;
    voltage.x = pid_update(&control.flux, 0, current.x);
    voltage.y = pid_update(&control.torque, control.wanted_torque, current.y);
    modulate(duties, inverse_park(voltage, axis));
}

/* Resistance, inductance, coupling of the axes, back EMF and inertia, a period at a time. */
static void motor_period(const struct phases *duties)
{
    struct vector voltage = park(clarke(duties), unit_vector((uint16_t)motor.angle));
    struct vector i = motor.current;
    motor.current.x += (voltage.x - i.x / 2) / 4 + i.y * motor.speed / 10430;
    motor.current.y += (voltage.y - i.y / 2 - 4 * motor.speed) / 4 - i.x * motor.speed / 10430;
    motor.speed += (motor.current.y - motor.load) / 128;
    motor.angle += (uint32_t)motor.speed;
    inverse_clarke(&motor.sensed, inverse_park(motor.current, unit_vector((uint16_t)motor.angle)));
}

void initialise_benchmark(void)
{
    control.speed = (struct pid){.kp = 5000, .ki = 400, .kd = 600, .limit = 12000};
    control.flux = (struct pid){.kp = 500, .ki = 70, .limit = 8000};
    control.torque = (struct pid){.kp = 500, .ki = 70, .limit = 16000};
    control.wanted_speed = 2000;
    motor.load = 1500;
    hide_from_compiler(&control);
    hide_from_compiler(&motor);
}

int benchmark(void)
{
    uint32_t digest = 0;
    for (int period = 0; period < PERIODS; period++) {
        struct phases duties;
        control_period(period, &duties);
        motor_period(&duties);
        digest = digest * 13 + (uint32_t)(duties.a + 3 * duties.b + 9 * duties.c);
    }
    return (int)(digest & 0x7fffffff);
}

/* The motor must settle within 1% of the speed asked for. The digest of the duties is from a
 * Python model of the same equations. */
int verify_benchmark(int result)
{
    int32_t error = motor.speed - control.wanted_speed;
    return error >= -20 && error <= 20 && result == 0x673816ba;
}
