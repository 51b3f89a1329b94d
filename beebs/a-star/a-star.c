/* Plans a robot's cheapest routes over a grid of floor, carpet and walls, by A* with a heap. */
#include "support.h"

#include <stdint.h>

#define WIDTH 24
#define HEIGHT 14
#define SQUARES (WIDTH * HEIGHT)
#define AT(x, y) ((y)*WIDTH + (x))
#define ROUTES 2
#define MAX_OPEN 128
#define UNREACHED UINT16_MAX
#define EXPECTED 90068

/* Walls all round spare the search any bounds checks. */
static char map[SQUARES + 1] = "########################"
                               "#......#.......#.......#"
                               "#.####.#.#####.#.~~~~~.#"
                               "#.#..#...#~~~#...~###~.#"
                               "#.#..#####~~~#####...#.#"
                               "#.#......~~~~~.....#.#.#"
                               "#.####.###~~~###.###.#.#"
                               "#......#.......#.#.....#"
                               "###.####.#####.#.#.#####"
                               "#...#~~~.#...#...#.....#"
                               "#.###~####.#.#########.#"
                               "#.~~~~.....#....~~~....#"
                               "#....#####...##.....##.#"
                               "########################";

static uint16_t routes[ROUTES][2] = {{AT(1, 1), AT(22, 12)}, {AT(22, 1), AT(10, 9)}};

struct candidate {
    uint16_t estimate;
    uint16_t square;
};

static struct {
    struct candidate items[MAX_OPEN + 1]; /* From 1, so that a parent is at half the index. */
    unsigned count;
} frontier;

static uint16_t cost_to[SQUARES];
static int8_t arrived_by[SQUARES];

static void push(int square, int estimate)
{
    if (frontier.count == MAX_OPEN) {
        return;
    }
    unsigned hole = ++frontier.count;
    for (; hole > 1 && frontier.items[hole / 2].estimate > estimate; hole /= 2) {
        frontier.items[hole] = frontier.items[hole / 2];
    }
    frontier.items[hole] = (struct candidate){(uint16_t)estimate, (uint16_t)square};
}

static struct candidate pop(void)
{
    struct candidate *items = frontier.items;
    struct candidate best = items[1];
    struct candidate last = items[frontier.count--];
    unsigned hole = 1;

    for (unsigned child = 2; child <= frontier.count; child *= 2) {
        if (child < frontier.count && items[child + 1].estimate < items[child].estimate) {
            child++;
        }
        if (items[child].estimate >= last.estimate) {
            break;
        }
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = last;
    return best;
}

static int cost_of_entering(int square)
{
    return map[square] == '~' ? 5 : 2;
}

static int least_cost_between(int from, int to)
{
    int across = from % WIDTH - to % WIDTH;
    int down = from / WIDTH - to / WIDTH;
    return 2 * ((across < 0 ? -across : across) + (down < 0 ? -down : down));
}

static void search(int start, int goal)
{
    static const int8_t moves[] = {1, WIDTH, -1, -WIDTH};

    for (int square = 0; square < SQUARES; square++) {
        cost_to[square] = UNREACHED;
    }
    cost_to[start] = 0;
    frontier.count = 0;
    push(start, least_cost_between(start, goal));

    while (frontier.count > 0) {
        int here = pop().square;
        if (here == goal) {
            return;
        }
        for (unsigned i = 0; i < sizeof moves; i++) {
            int next = here + moves[i];
            int cost = cost_to[here] + cost_of_entering(next);
            if (map[next] != '#' && cost < cost_to[next]) {
                cost_to[next] = (uint16_t)cost;
                arrived_by[next] = moves[i];
                push(next, cost + least_cost_between(next, goal));
            }
        }
    }
}

void initialise_benchmark(void)
{
    hide_from_compiler(map);
    hide_from_compiler(routes);
}

/* Three decimal digits a route: its cost, added up by walking it back from the goal. */
int benchmark(void)
{
    int digits = 0;
    for (int route = 0; route < ROUTES; route++) {
        int start = routes[route][0];
        int goal = routes[route][1];
        search(start, goal);
        if (cost_to[goal] == UNREACHED) {
            return -1;
        }
        digits *= 1000;
        for (int square = goal; square != start; square -= arrived_by[square]) {
            digits += cost_of_entering(square);
        }
    }
    return digits;
}

/* EXPECTED holds the costs that Bellman-Ford relaxation finds on the same map, in Python. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
