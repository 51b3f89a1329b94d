/* Moves a lidar scan to the robot's centre by CORDIC: polar to Cartesian, shift, and back. */
#include <stdint.h>

#include "support.h"

#define RETURNS 56
#define ITERATIONS 26
#define FRACTION_BITS 16
#define HALF_TURN 0x80000000u /* angles are in 2^-32 of a turn */
#define QUARTER_TURN 0x40000000u
#define INVERSE_GAIN 0x4dba76d4 /* 0.60725 in Q31 */

typedef struct {
    int32_t x, y; /* millimetres in Q16 */
} point;

typedef struct {
    uint16_t range_mm;
    uint16_t bearing; /* 4096 to a turn */
} lidar_return;

/* atan(2^-i) */
static const uint32_t arctangents[ITERATIONS] = {
    0x20000000, 0x12e4051e, 0x09fb385b, 0x051111d4, 0x028b0d43, 0x0145d7e1, 0x00a2f61e,
    0x00517c55, 0x0028be53, 0x00145f2f, 0x000a2f98, 0x000517cc, 0x00028be6, 0x000145f3,
    0x0000a2fa, 0x0000517d, 0x000028be, 0x0000145f, 0x00000a30, 0x00000518, 0x0000028c,
    0x00000146, 0x000000a3, 0x00000051, 0x00000029, 0x00000014,
};

static lidar_return scan[RETURNS];
static point sensor_offset;

static int32_t remove_gain(int32_t value)
{
    return (int32_t)((int64_t)value * INVERSE_GAIN >> 31);
}

/* Rotation mode: drives the angle to zero. */
static point to_cartesian(lidar_return polar)
{
    uint32_t angle = (uint32_t)polar.bearing << 20;
    point p = {remove_gain(polar.range_mm << FRACTION_BITS), 0};
    if (angle + QUARTER_TURN >= HALF_TURN) {
        p.x = -p.x;
        angle += HALF_TURN;
    }
    for (int i = 0; i < ITERATIONS; i++) {
        int32_t dx = p.y >> i;
        int32_t dy = p.x >> i;
        if (angle < HALF_TURN) {
            p.x -= dx;
            p.y += dy;
            angle -= arctangents[i];
        } else {
            p.x += dx;
            p.y -= dy;
            angle += arctangents[i];
        }
    }
    return p;
}

/* Vectoring mode: drives y to zero. A sign mask takes the place of the branch. */
static lidar_return to_polar(point p)
{
    uint32_t angle = 0;
    if (p.x < 0) {
        p = (point){-p.x, -p.y};
        angle = HALF_TURN;
    }
    for (int i = 0; i < ITERATIONS; i++) {
        int32_t below = p.y >> 31;
        int32_t dx = ((p.y >> i) ^ below) - below;
        p.y -= ((p.x >> i) ^ below) - below;
        p.x += dx;
        angle += (arctangents[i] ^ (uint32_t)below) - (uint32_t)below;
    }
    return (lidar_return){
        .range_mm = (uint16_t)((remove_gain(p.x) + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS),
        .bearing = (uint16_t)((angle + (1u << 19)) >> 20),
    };
}

void initialise_benchmark(void)
{
    for (int i = 0; i < RETURNS; i++) {
        scan[i].range_mm = (uint16_t)(600 + i * 2731 % 9000);
        scan[i].bearing = (uint16_t)(i * 73);
    }
    sensor_offset.x = 215 * (1 << FRACTION_BITS);
    sensor_offset.y = -80 * (1 << FRACTION_BITS);
    hide_from_compiler(scan);
    hide_from_compiler(&sensor_offset);
}

int benchmark(void)
{
    uint32_t digest = 0;
    for (int i = 0; i < RETURNS; i++) {
        point p = to_cartesian(scan[i]);
        p.x += sensor_offset.x;
        p.y += sensor_offset.y;
        scan[i] = to_polar(p);
        digest = (digest * 41 + scan[i].range_mm) * 41 + scan[i].bearing;
    }
    return (int)(digest & 0x7fffffff);
}

/* From Python's cmath.rect and cmath.polar, rounded to the same units. */
int verify_benchmark(int result)
{
    return result == 0x64641bee;
}
