/* Allocates, grows and frees message buffers in a first-fit heap that merges free neighbours. */
#include "support.h"

#include <stddef.h>
#include <stdint.h>

#define HEAP_CELLS 400
#define HANDLES 32
#define REQUESTS 300
#define EXPECTED 1426846388

/* A block is a header cell and then its data. Links are cell numbers, and 0 ends the list. */
union cell {
    struct {
        uint16_t cells; /* With the header. */
        uint16_t next;  /* In a free block, the next one up. */
    } header;
    uint32_t data;
};

struct request {
    uint8_t handle;
    uint8_t bytes;
};

/* Cell 0 is an empty block that heads the free list. */
static union cell heap[HEAP_CELLS];
static struct request requests[REQUESTS];

static uint16_t cells_for(size_t bytes)
{
    return (uint16_t)(1 + (bytes + sizeof(union cell) - 1) / sizeof(union cell));
}

static union cell *heap_allocate(size_t bytes)
{
    uint16_t wanted = cells_for(bytes);

    for (union cell *previous = heap; previous->header.next != 0;) {
        union cell *block = &heap[previous->header.next];
        if (block->header.cells < wanted) {
            previous = block;
            continue;
        }
        if (block->header.cells == wanted) {
            previous->header.next = block->header.next;
        } else {
            block[wanted].header.cells = (uint16_t)(block->header.cells - wanted);
            block[wanted].header.next = block->header.next;
            previous->header.next = (uint16_t)(block + wanted - heap);
            block->header.cells = wanted;
        }
        return block + 1;
    }
    return NULL;
}

static void merge_with_next(union cell *block)
{
    const union cell *next = &heap[block->header.next];
    if (next != heap && block + block->header.cells == next) {
        block->header.cells = (uint16_t)(block->header.cells + next->header.cells);
        block->header.next = next->header.next;
    }
}

static void heap_free(union cell *data)
{
    union cell *block = data - 1;
    uint16_t number = (uint16_t)(block - heap);
    union cell *previous = heap;

    while (previous->header.next != 0 && previous->header.next < number) {
        previous = &heap[previous->header.next];
    }
    block->header.next = previous->header.next;
    previous->header.next = number;
    merge_with_next(block);
    merge_with_next(previous);
}

static size_t data_cells(const union cell *data)
{
    return data[-1].header.cells - 1U;
}

static void fill(union cell *data, size_t from, uint32_t stamp)
{
    for (size_t i = from; i < data_cells(data); i++) {
        data[i].data = stamp++;
    }
}

/* Moves a buffer to a larger block, if there is one, and stamps the new part. */
static union cell *grow(union cell *old, size_t extra, uint32_t stamp)
{
    size_t kept = data_cells(old);
    union cell *moved = heap_allocate(kept * sizeof *old + extra);
    if (moved == NULL) {
        return old;
    }
    for (size_t i = 0; i < kept; i++) {
        moved[i].data = old[i].data;
    }
    fill(moved, kept, stamp);
    heap_free(old);
    return moved;
}

void initialise_benchmark(void)
{
    heap[0].header.next = 1;
    heap[1].header.cells = HEAP_CELLS - 1;

    uint32_t state = 99;
    for (struct request *request = requests; request != requests + REQUESTS; request++) {
        state = state * 134775813U + 1;
        request->handle = (uint8_t)(state >> 27);
        request->bytes = (uint8_t)(1 + (state >> 16 & 0xFF) % 96);
    }
    hide_from_compiler(heap);
    hide_from_compiler(requests);
}

int benchmark(void)
{
    union cell *buffers[HANDLES] = {NULL};
    uint32_t sum = 0;

    for (uint32_t i = 0; i < REQUESTS; i++) {
        union cell *buffer = buffers[requests[i].handle];
        if (buffer == NULL) {
            buffer = heap_allocate(requests[i].bytes);
            if (buffer != NULL) {
                fill(buffer, 0, i);
            }
        } else if (requests[i].bytes % 3 == 0) {
            buffer = grow(buffer, requests[i].bytes, i);
        } else {
            for (size_t cell = 0; cell < data_cells(buffer); cell++) {
                sum += buffer[cell].data;
            }
            heap_free(buffer);
            buffer = NULL;
        }
        buffers[requests[i].handle] = buffer;
        sum = sum * 31 + (buffer != NULL ? (uint32_t)(buffer - heap) : 0);
    }
    return (int)(sum >> 1);
}

/* EXPECTED comes from a Python model that looks for the first gap in a map of used cells. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
