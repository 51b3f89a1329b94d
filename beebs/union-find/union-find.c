/* Picks the cheapest links that join a radio mesh: Kruskal's method, quicksort and union-find. */
#include "support.h"

#include <stdbool.h>
#include <stdint.h>

#define NODES 96
#define LINKS 288
#define EXPECTED 477472837

struct link {
    uint16_t loss;
    uint8_t from;
    uint8_t to;
};

struct forest {
    uint8_t parent[NODES];
    uint8_t rank[NODES];
};

static struct link links[LINKS];

/* Hoare's partition. Recursing only into the smaller part bounds the stack. */
static void sort_by_loss(struct link *items, int low, int high)
{
    while (low < high) {
        uint16_t pivot = items[(low + high) / 2].loss;
        int left = low - 1;
        int right = high + 1;
        for (;;) {
            do {
                left++;
            } while (items[left].loss < pivot);
            do {
                right--;
            } while (items[right].loss > pivot);
            if (left >= right) {
                break;
            }
            struct link swapped = items[left];
            items[left] = items[right];
            items[right] = swapped;
        }
        if (right - low < high - right) {
            sort_by_loss(items, low, right);
            low = right + 1;
        } else {
            sort_by_loss(items, right + 1, high);
            high = right;
        }
    }
}

/* Halves the path on the way up. */
static uint8_t find_root(struct forest *forest, uint8_t node)
{
    while (forest->parent[node] != node) {
        forest->parent[node] = forest->parent[forest->parent[node]];
        node = forest->parent[node];
    }
    return node;
}

/* False if the nodes were joined already. */
static bool join(struct forest *forest, uint8_t a, uint8_t b)
{
    a = find_root(forest, a);
    b = find_root(forest, b);
    if (a == b) {
        return false;
    }
    if (forest->rank[a] < forest->rank[b]) {
        forest->parent[a] = b;
    } else {
        forest->parent[b] = a;
        if (forest->rank[a] == forest->rank[b]) {
            forest->rank[a]++;
        }
    }
    return true;
}

void initialise_benchmark(void)
{
    uint32_t state = 1956;
    for (unsigned i = 0; i < LINKS; i++) {
        state = state * 214013U + 2531011U;
        links[i].loss = (uint16_t)(state >> 20);
        links[i].from = (uint8_t)(i % NODES);
        links[i].to = (uint8_t)((i + 1 + (state >> 12 & 31)) % NODES);
    }
    hide_from_compiler(links);
}

int benchmark(void)
{
    struct forest forest;
    for (uint8_t node = 0; node < NODES; node++) {
        forest.parent[node] = node;
        forest.rank[node] = 0;
    }
    sort_by_loss(links, 0, LINKS - 1);

    uint32_t sum = 0;
    for (const struct link *link = links; link != links + LINKS; link++) {
        if (join(&forest, link->from, link->to)) {
            sum = sum * 31 + link->loss;
        }
    }
    return (int)(sum >> 1);
}

/* All minimum spanning trees share their weights. EXPECTED is from Prim's method, in Python. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
