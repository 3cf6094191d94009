#include "plain_search.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

typedef struct entry {
    double estimate;
    int tile;
} entry;

/* The stamps spare each search from clearing every tile. */
typedef struct visit {
    double distance;
    uint32_t reached, closed;
} visit;

struct plain_search {
    const bool *open;
    int width, height;
    visit *visits;
    uint32_t stamp;
    ARRAY(entry) heap;
};

plain_search *plain_create(const bool *open, int width, int height)
{
    plain_search *search = memory_new(1, sizeof *search);
    *search = (plain_search){open, width, height, memory_new(width * height, sizeof(visit))};
    return search;
}

void plain_free(plain_search *search)
{
    free(search->visits);
    free(search->heap.items);
    free(search);
}

static void push(plain_search *search, entry added)
{
    *ARRAY_PUSH(search->heap) = added;
    entry *heap = search->heap.items;
    uint32_t hole = search->heap.count - 1;
    while (hole && heap[(hole - 1) / 2].estimate > added.estimate) {
        heap[hole] = heap[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap[hole] = added;
}

static int pop(plain_search *search)
{
    entry *heap = search->heap.items;
    int tile = heap[0].tile;
    uint32_t count = --search->heap.count;
    uint32_t hole = 0;
    while (hole * 2 + 1 < count) {
        uint32_t least = hole * 2 + 1;
        least += least + 1 < count && heap[least + 1].estimate < heap[least].estimate;
        if (heap[least].estimate >= heap[count].estimate)
            break;
        heap[hole] = heap[least];
        hole = least;
    }
    heap[hole] = heap[count];
    return tile;
}

static bool is_open(const plain_search *search, int x, int y)
{
    return x >= 0 && y >= 0 && x < search->width && y < search->height &&
           search->open[y * search->width + x];
}

static void reach(plain_search *search, int x, int y, double distance, int to_x, int to_y)
{
    visit *tile = &search->visits[y * search->width + x];
    if (tile->reached == search->stamp && tile->distance <= distance + 1e-9)
        return;
    tile->reached = search->stamp;
    tile->distance = distance;
    int across = abs(to_x - x);
    int down = abs(to_y - y);
    double left = across + down + (M_SQRT2 - 2) * (across < down ? across : down);
    push(search, (entry){distance + left, y * search->width + x});
}

double plain_find(plain_search *search, int from_x, int from_y, int to_x, int to_y)
{
    search->stamp++;
    search->heap.count = 0;
    reach(search, from_x, from_y, 0, to_x, to_y);
    while (search->heap.count) {
        int tile = pop(search);
        visit *here = &search->visits[tile];
        int x = tile % search->width;
        int y = tile / search->width;
        if (x == to_x && y == to_y)
            return here->distance;
        if (here->closed == search->stamp)
            continue;
        here->closed = search->stamp;
        for (int dy = -1; dy <= 1; dy++) {
            for (int dx = -1; dx <= 1; dx++) {
                if ((dx || dy) && is_open(search, x + dx, y + dy) &&
                    (!dx || !dy || (is_open(search, x + dx, y) && is_open(search, x, y + dy))))
                    reach(search, x + dx, y + dy, here->distance + (dx && dy ? M_SQRT2 : 1), to_x,
                          to_y);
            }
        }
    }
    return -1;
}
