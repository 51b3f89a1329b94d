/* Finds edges in a small grey image: Sobel gradients, thinned to their local maxima. */
#include "support.h"

#include <stdint.h>

#define WIDTH 32
#define HEIGHT 26
#define THRESHOLD 24
#define EXPECTED 702122711

static uint8_t image[HEIGHT][WIDTH];
static uint8_t strength[HEIGHT * WIDTH];
static uint8_t across[HEIGHT * WIDTH]; /* The offset of the next pixel along the gradient. */
static uint8_t edges[HEIGHT * WIDTH];

static int absolute(int value)
{
    return value < 0 ? -value : value;
}

/* The nearest of four directions; 106 / 256 is the tangent of 22.5 degrees. */
static uint8_t direction_of(int gx, int gy)
{
    if (absolute(gy) * 256 <= absolute(gx) * 106) {
        return 1;
    }
    if (absolute(gx) * 256 <= absolute(gy) * 106) {
        return WIDTH;
    }
    return (gx < 0) == (gy < 0) ? WIDTH + 1 : WIDTH - 1;
}

static void find_gradients(void)
{
    for (int y = 1; y < HEIGHT - 1; y++) {
        const uint8_t *up = image[y - 1];
        const uint8_t *row = image[y];
        const uint8_t *down = image[y + 1];
        for (int x = 1; x < WIDTH - 1; x++) {
            int gx =
                up[x + 1] - up[x - 1] + 2 * (row[x + 1] - row[x - 1]) + down[x + 1] - down[x - 1];
            int gy = down[x - 1] - up[x - 1] + 2 * (down[x] - up[x]) + down[x + 1] - up[x + 1];
            int size = (absolute(gx) + absolute(gy)) / 2;
            strength[y * WIDTH + x] = (uint8_t)(size > UINT8_MAX ? UINT8_MAX : size);
            across[y * WIDTH + x] = direction_of(gx, gy);
        }
    }
}

/* The border has no strength, so no neighbour of it is read. */
static void thin(void)
{
    for (int i = 0; i < HEIGHT * WIDTH; i++) {
        uint8_t here = strength[i];
        if (here >= THRESHOLD && here > strength[i - across[i]] &&
            here >= strength[i + across[i]]) {
            edges[i] = here;
        }
    }
}

/* A bright disc on a noisy slope. */
void initialise_benchmark(void)
{
    uint32_t noise = 1;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            int disc = (x - 14) * (x - 14) + (y - 12) * (y - 12) < 70 ? 120 : 0;
            noise *= 69069U;
            image[y][x] = (uint8_t)(disc + 3 * x + (int)(noise >> 28));
        }
    }
    hide_from_compiler(image);
}

int benchmark(void)
{
    find_gradients();
    thin();

    uint32_t sum = 0;
    for (int i = 0; i < HEIGHT * WIDTH; i++) {
        sum = sum * 31 + strength[i] + edges[i];
    }
    return (int)(sum >> 1);
}

/* EXPECTED comes from a Python model that convolves with the 3 by 3 kernels and uses atan2. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
