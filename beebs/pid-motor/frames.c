#include "drive.h"

/* A parabola through each half wave, then a second one that corrects it. */
static int32_t sine(uint16_t angle)
{
    int32_t within = angle & 0x7fff;
    int32_t y = within * (0x8000 - within) >> 13;
    y -= Q15_MULTIPLY(7373, y - Q15_MULTIPLY(y, y));
    return angle & 0x8000 ? -y : y;
}

struct vector unit_vector(uint16_t angle)
{
    return (struct vector){sine((uint16_t)(angle + 0x4000)), sine(angle)};
}

struct vector clarke(const struct phases *phases)
{
    return (struct vector){(2 * phases->a - phases->b - phases->c) / 3,
                           Q15_MULTIPLY(phases->b - phases->c, INVERSE_ROOT_3)};
}

void inverse_clarke(struct phases *phases, struct vector stator)
{
    phases->a = stator.x;
    phases->b = Q15_MULTIPLY(stator.y, HALF_ROOT_3) - stator.x / 2;
    phases->c = -phases->a - phases->b;
}

struct vector inverse_park(struct vector rotor, struct vector rotor_axis)
{
    return (struct vector){(rotor.x * rotor_axis.x - rotor.y * rotor_axis.y) >> 15,
                           (rotor.x * rotor_axis.y + rotor.y * rotor_axis.x) >> 15};
}

struct vector park(struct vector stator, struct vector rotor_axis)
{
    rotor_axis.y = -rotor_axis.y;
    return inverse_park(stator, rotor_axis);
}

void modulate(struct phases *duties, struct vector voltage)
{
    inverse_clarke(duties, voltage);
    int32_t high = duties->a > duties->b ? duties->a : duties->b;
    int32_t low = duties->a + duties->b - high;
    if (duties->c > high) {
        high = duties->c;
    } else if (duties->c < low) {
        low = duties->c;
    }
    int32_t common = (high + low) / 2;
    duties->a -= common;
    duties->b -= common;
    duties->c -= common;
}
