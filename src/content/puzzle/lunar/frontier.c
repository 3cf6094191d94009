/* Boards go through each stage in batches. A stage writes every board, and then moves on past it or
   not, so that its loop has no branch to mispredict. */
#include "content/puzzle/lunar/frontier.h"

#include "base/error.h"
#include "base/parallel.h"

#include <glib.h>

enum { CHUNK_BOARDS = 1024, BATCH_BOARDS = 256, SLICES_PER_THREAD = 4 };

/* Enough for the slides in one direction of a batch: each starts from an empty square of its own.
 */
enum { MOST_CANDIDATES = BATCH_BOARDS * BITBOARD_SQUARES };

static const int32_t strides[] = {1, -1, BITBOARD_SIDE, -BITBOARD_SIDE};

typedef struct chunk {
    uint32_t count;
    bool x_has_neighbour; /* Only then can the X have slid last. */
    bitboard helpers[CHUNK_BOARDS];
} chunk;

/* The boards of one length, for one home or a slice of it. */
typedef struct board_list {
    _Alignas(64) GPtrArray *chunks;
    chunk *open[2];                         /* By x_has_neighbour. */
    uint64_t by_pins[TABLE_MAX_PIECES + 1]; /* Counting every image. */
} board_list;

typedef struct workspace {
    bitboard boards[MOST_CANDIDATES], sliders[MOST_CANDIDATES];
    uint64_t numbers[MOST_CANDIDATES], twins[MOST_CANDIDATES];
    /* What each helper adds to a board's number, by its place among them and its square. */
    uint64_t weights[BITBOARD_SQUARES][BITBOARD_SQUARES];
} workspace;

struct frontier {
    frontier_options options;
    const lunar_index *index;
    uint32_t length;
    uint32_t slices;                     /* Tasks for each home. */
    board_list *last, *next;             /* By home, and then by slice. */
    uint32_t order[BITBOARD_SQUARES];    /* Homes, those with the most work first. */
    bitboard beside_x[BITBOARD_SQUARES]; /* For each home. */
    workspace *workspaces[PARALLEL_MAX_THREADS];
};

/* One task: finding the next boards of one slice of a home. */
typedef struct searcher {
    const frontier *owner;
    const lunar_index *index;
    const lunar_home *home;
    uint32_t home_number, slice;
    uint32_t *seen;
    board_list *found;
    workspace *space;
} searcher;

KERNEL_INLINE bitboard step(bitboard set, int32_t stride)
{
    return stride > 0 ? set << stride : set >> -stride;
}

/* The squares that one step in this direction can reach without leaving the board. */
KERNEL_INLINE bitboard reachable(bitboard area, int32_t stride)
{
    bitboard wrapped = stride == 1 ? column_through(0) : stride == -1 ? column_through(7) : 0;
    return area & step(area, stride) & ~wrapped;
}

static bitboard neighbours_of(const lunar_index *index, uint32_t square)
{
    bitboard around = 0;
    for (uint32_t way = 0; way < G_N_ELEMENTS(strides); way++)
        around |= step(square_bit(square), strides[way]) & reachable(index->area, strides[way]);
    return around;
}

static board_list *create_lists(const frontier *self)
{
    uint32_t count = self->index->home_count * self->slices;
    board_list *lists = g_aligned_alloc0(count, sizeof *lists, _Alignof(board_list));
    for (uint32_t list = 0; list < count; list++)
        lists[list].chunks = g_ptr_array_new_with_free_func(g_free);
    return lists;
}

static void destroy_lists(const frontier *self, board_list *lists)
{
    for (uint32_t list = 0; list < self->index->home_count * self->slices; list++)
        g_ptr_array_unref(lists[list].chunks);
    g_aligned_free(lists);
}

frontier *frontier_create(const frontier_options *options, uint32_t length)
{
    frontier *self = g_new0(frontier, 1);
    self->options = *options;
    self->index = options->job->table->index;
    self->length = length;
    uint32_t threads = options->job->options.threads;
    uint32_t homes = self->index->home_count;
    self->slices =
        2 * threads <= homes || threads == 1 ? 1 : SLICES_PER_THREAD * threads / homes + 1;
    self->last = create_lists(self);
    for (uint32_t home = 0; home < homes; home++)
        self->beside_x[home] = neighbours_of(self->index, self->index->homes[home].square);
    return self;
}

void frontier_destroy(frontier *self)
{
    destroy_lists(self, self->last);
    for (uint32_t worker = 0; worker < PARALLEL_MAX_THREADS; worker++)
        g_free(self->workspaces[worker]);
    g_free(self);
}

static chunk *open_chunk(board_list *list, bool x_has_neighbour)
{
    chunk *added = g_new(chunk, 1);
    added->count = 0;
    added->x_has_neighbour = x_has_neighbour;
    g_ptr_array_add(list->chunks, added);
    list->open[x_has_neighbour] = added;
    return added;
}

KERNEL_INLINE void append(board_list *list, const bitboard *boards, uint32_t count,
                          bool x_has_neighbour)
{
    while (count > 0) {
        chunk *open = list->open[x_has_neighbour];
        if (!open || open->count == CHUNK_BOARDS)
            open = open_chunk(list, x_has_neighbour);
        uint32_t taken = MIN(count, CHUNK_BOARDS - open->count);
        memcpy(open->helpers + open->count, boards, taken * sizeof *boards);
        open->count += taken;
        boards += taken;
        count -= taken;
    }
}

void frontier_add(frontier *self, uint32_t home, bitboard helpers)
{
    append(&self->last[(size_t)home * self->slices], &helpers, 1, helpers & self->beside_x[home]);
}

KERNEL_INLINE void rank_boards(const searcher *own, const bitboard *boards, uint32_t count,
                               uint32_t helper_count, uint64_t *numbers)
{
    for (size_t at = 0; at < count; at++) {
        bitboard left = boards[at];
        uint64_t rank = 0;
#pragma GCC unroll 7
        for (uint32_t helper = 0; helper < helper_count; helper++) {
            rank += own->space->weights[helper][lowest_square(left)];
            left &= left - 1;
        }
        numbers[at] = rank;
    }
}

KERNEL_INLINE void number_boards(const searcher *own, const bitboard *boards, uint32_t count,
                                 uint64_t *numbers)
{
    const frontier_options *options = &own->owner->options;
    /* The usual sizes of puzzle get their loops unrolled. */
    switch (options->pins) {
    case 0:
        for (size_t at = 0; at < count; at++) {
            numbers[at] = cube_address(&options->cubes[own->home_number], boards[at]);
            __builtin_prefetch(&own->seen[numbers[at] / 32]); /* A cube outgrows the cache. */
        }
        break;
    case 6:
        rank_boards(own, boards, count, 5, numbers);
        break;
    case 7:
        rank_boards(own, boards, count, 6, numbers);
        break;
    default:
        rank_boards(own, boards, count, options->pins - 1, numbers);
    }
}

KERNEL_INLINE void transform_boards(const lunar_index *index, uint32_t symmetry,
                                    const bitboard *boards, uint32_t count, bitboard *images)
{
    uint32_t side = index->side;
    /* A loop for each part of the symmetry, since those can be vectorised. */
    memmove(images, boards, count * sizeof *boards);
    for (size_t at = 0; symmetry & 1 && at < count; at++)
        images[at] = bitboard_flip_columns(images[at], side);
    for (size_t at = 0; symmetry & 2 && at < count; at++)
        images[at] = bitboard_flip_rows(images[at], side);
    for (size_t at = 0; symmetry & 4 && at < count; at++)
        images[at] = bitboard_transpose(images[at]);
}

/* Returns true for the one caller that was first. */
KERNEL_INLINE bool claim(uint32_t *seen, uint64_t number, bool is_shared)
{
    uint32_t bit = 1U << number % 32;
    uint32_t *word = &seen[number / 32];
    if (is_shared)
        return !(__atomic_fetch_or(word, bit, __ATOMIC_RELAXED) & bit);
    uint32_t before = *word;
    *word = before | bit;
    return !(before & bit);
}

KERNEL_INLINE uint32_t drop_seen(const searcher *own, uint32_t count)
{
    workspace *space = own->space;
    const uint32_t *seen = own->seen;
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        uint64_t number = space->numbers[at];
        space->boards[kept] = space->boards[at];
        space->numbers[kept] = number;
        kept += ~__atomic_load_n(&seen[number / 32], __ATOMIC_RELAXED) >> number % 32 & 1;
    }
    return kept;
}

/* Two threads may each hold one of two mirror images, so the lower number decides between them. */
KERNEL_INLINE uint32_t keep_claimed(const searcher *own, uint32_t count, bool has_twins)
{
    workspace *space = own->space;
    uint32_t *seen = own->seen;
    bool is_shared = own->owner->slices > 1;
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        uint64_t number = space->numbers[at];
        uint64_t twin = has_twins ? space->twins[at] : number;
        uint64_t lower = MIN(number, twin);
        space->boards[kept] = space->boards[at];
        space->numbers[kept] = number;
        space->twins[kept] = twin;
        kept += claim(seen, lower, is_shared);
        if (has_twins)
            claim(seen, number ^ twin ^ lower, is_shared);
    }
    return kept;
}

KERNEL_INLINE void store_lengths(const searcher *own, uint32_t count)
{
    const frontier_options *options = &own->owner->options;
    const workspace *space = own->space;
    uint8_t stored = own->owner->length + 1;
    if (options->cubes) {
        for (size_t at = 0; at < count; at++)
            lunar_store_length(options->job, own->home_number, space->boards[at],
                               own->owner->length);
        return;
    }
    uint8_t *entries = options->job->table->layers[options->pins].data +
                       own->home_number * lunar_index_stride(own->index, options->pins - 1);
    for (size_t at = 0; at < count; at++) {
        entries[space->numbers[at]] = stored;
        entries[space->twins[at]] = stored;
    }
}

KERNEL_INLINE void count_boards(const searcher *own, uint32_t count)
{
    const workspace *space = own->space;
    uint64_t images = own->home->images;
    uint32_t pins = own->owner->options.pins;
    if (pins) {
        uint64_t with_twins = count;
        for (size_t at = 0; own->home->mirror && at < count; at++)
            with_twins += space->numbers[at] != space->twins[at];
        own->found->by_pins[pins] += images * with_twins;
        return;
    }
    for (size_t at = 0; at < count; at++)
        own->found->by_pins[square_count(space->boards[at]) + 1] +=
            images << (space->numbers[at] != space->twins[at]);
}

KERNEL_INLINE void list_boards(const searcher *own, uint32_t count)
{
    bitboard *with_neighbour = own->space->sliders;
    bitboard *without = own->space->boards;
    bitboard beside_x = own->owner->beside_x[own->home_number];
    size_t with_count = 0;
    for (size_t at = 0; at < count; at++) {
        bitboard helpers = own->space->boards[at];
        with_neighbour[with_count] = helpers;
        without[at - with_count] = helpers;
        with_count += (helpers & beside_x) != 0;
    }
    append(own->found, with_neighbour, with_count, true);
    append(own->found, without, count - with_count, false);
}

/* Of the first boards of the workspace, records those that are new. */
KERNEL_INLINE void offer(const searcher *own, uint32_t count)
{
    workspace *space = own->space;
    number_boards(own, space->boards, count, space->numbers);
    count = drop_seen(own, count);
    if (own->home->mirror) {
        transform_boards(own->index, own->home->mirror, space->boards, count, space->twins);
        number_boards(own, space->twins, count, space->twins);
        count = keep_claimed(own, count, true);
    } else {
        count = keep_claimed(own, count, false);
    }
    if (own->owner->options.job->keeps_data)
        store_lengths(own, count);
    count_boards(own, count);
    list_boards(own, count);
}

/* Writes the boards from which a helper came by sliding against this direction. */
KERNEL_INLINE uint32_t back_helpers_up(const searcher *own, const bitboard *from, uint32_t count,
                                       int32_t stride)
{
    bitboard *boards = own->space->boards;
    bitboard *sliders = own->space->sliders;
    bitboard x = square_bit(own->home->square);
    bitboard inside = reachable(own->index->area, stride);
    bitboard room = inside & ~x;
    /* For each board, where its helpers land that have a pin behind them and room ahead. */
    size_t listed = 0;
    for (size_t at = 0; at < count; at++) {
        bitboard helpers = from[at];
        bitboard stopped = helpers & step(helpers | x, stride) & inside;
        bitboard landed = step(stopped, stride) & room & ~helpers;
        boards[listed] = helpers;
        sliders[listed] = landed;
        listed += landed != 0;
    }
    /* One helper for each. A board that has more goes to the end of the list with those. */
    for (size_t at = 0; at < listed; at++) {
        bitboard others = sliders[at] & (sliders[at] - 1);
        bitboard slider = sliders[at] ^ others;
        boards[listed] = boards[at];
        sliders[listed] = others;
        listed += others != 0;
        boards[at] ^= slider | step(slider, -stride);
        sliders[at] = slider;
    }
    /* In the same way, it goes a step further back for as long as there is room. */
    for (size_t at = 0; at < listed; at++) {
        bitboard further = step(sliders[at], stride) & room & ~boards[at];
        boards[listed] = boards[at] ^ sliders[at] ^ further;
        sliders[listed] = further;
        listed += further != 0;
    }
    return listed;
}

KERNEL_INLINE void undo_helper_slides(const searcher *own, const chunk *boards)
{
    for (size_t first = 0; first < boards->count; first += BATCH_BOARDS) {
        uint32_t count = MIN(BATCH_BOARDS, boards->count - first);
        const bitboard *from = boards->helpers + first;
        /* Not a loop, so that each is compiled for its own constant stride. */
        offer(own, back_helpers_up(own, from, count, 1));
        offer(own, back_helpers_up(own, from, count, -1));
        offer(own, back_helpers_up(own, from, count, BITBOARD_SIDE));
        offer(own, back_helpers_up(own, from, count, -BITBOARD_SIDE));
    }
}

/* The square of the pin that stops a slide, or none if there is no such slide. `path` gets the
   squares from one end of it to the other. */
static bitboard find_stopper(const lunar_index *index, uint32_t from, uint32_t to, bitboard *path)
{
    bool vertical = column_through(to) & square_bit(from);
    bitboard line = (vertical ? column_through(to) : row_through(to)) & index->area;
    int32_t stride = vertical ? BITBOARD_SIDE : 1;
    *path = line & ~squares_below(MIN(from, to)) & ~squares_above(MAX(from, to));
    if (from == to || !(line & square_bit(from)))
        return 0;
    return line & step(square_bit(to), from < to ? stride : -stride);
}

KERNEL_INLINE void undo_x_slide(const searcher *own, const chunk *boards, uint32_t origin,
                                bitboard path, bitboard stopper)
{
    bitboard *kept = own->space->boards;
    size_t count = 0;
    for (size_t at = 0; at < boards->count; at++) {
        bitboard helpers = boards->helpers[at];
        kept[count] = helpers;
        count += (helpers & (path | stopper)) == stopper;
    }
    transform_boards(own->index, own->index->way_home[origin], kept, count, kept);
    offer(own, count);
}

/* Takes this slice's share of the boards of home `source`: all their helpers' slides if `origin` is
   that home's square, and otherwise the X's slide from there. */
KERNEL_INLINE void undo_slides(const searcher *own, uint32_t source, uint32_t origin)
{
    const frontier *owner = own->owner;
    uint32_t square = own->index->homes[source].square;
    bitboard path;
    bitboard stopper = find_stopper(own->index, origin, square, &path);
    if (!stopper && origin != square)
        return;
    uint32_t turn = 0;
    for (uint32_t slice = 0; slice < owner->slices; slice++) {
        const GPtrArray *chunks = owner->last[source * owner->slices + slice].chunks;
        for (size_t at = 0; at < chunks->len; at++) {
            const chunk *boards = chunks->pdata[at];
            if (turn++ % owner->slices != own->slice)
                continue;
            if (origin == square)
                undo_helper_slides(own, boards);
            else if (boards->x_has_neighbour)
                undo_x_slide(own, boards, origin, path, stopper);
        }
    }
}

/* The boards of length 1: a stopper behind the target, a clear path, and the rest anywhere. */
KERNEL_INLINE void find_last_slides(const searcher *own)
{
    const lunar_index *index = own->index;
    bitboard path;
    bitboard stopper = find_stopper(index, own->home->square, index->target, &path);
    if (!stopper || own->slice > 0)
        return;
    bitboard places = index->area & ~path & ~stopper;
    uint32_t loose = own->owner->options.pins - 2;
    bitboard lowest[BITBOARD_SQUARES] = {0}; /* The first so many places. */
    for (uint32_t taken = 0; taken < loose; taken++) {
        bitboard rest = places ^ lowest[taken];
        lowest[taken + 1] = lowest[taken] | (rest & -rest);
    }
    bitboard helpers = lowest[loose];
    uint32_t count = 0;
    for (uint64_t left = index->binomials.choose[loose][square_count(places)]; left > 0; left--) {
        own->space->boards[count++] = helpers | stopper;
        if (count == CHUNK_BOARDS || left == 1) {
            offer(own, count);
            count = 0;
        }
        /* As subset_next does, with the carry running through the squares that are no places. */
        bitboard carried = ((helpers | ~places) + (helpers & -helpers)) & places;
        helpers = carried | lowest[loose - square_count(carried)];
    }
}

static workspace *prepare_workspace(frontier *self, uint32_t worker, const lunar_home *home)
{
    if (!self->workspaces[worker])
        self->workspaces[worker] = g_new(workspace, 1);
    workspace *space = self->workspaces[worker];
    for (uint32_t helper = 0; helper + 1 < self->options.pins; helper++) {
        for (uint32_t square = 0; square < BITBOARD_SQUARES; square++)
            space->weights[helper][square] =
                self->index->binomials.choose[helper + 1][home->order[square]];
    }
    return space;
}

KERNEL_INLINE void search_slice(void *context, uint32_t worker, uint64_t task)
{
    frontier *self = context;
    const lunar_index *index = self->index;
    uint32_t home = self->order[task / self->slices];
    uint32_t slice = task % self->slices;
    const searcher own = {.owner = self,
                          .index = index,
                          .home = &index->homes[home],
                          .home_number = home,
                          .slice = slice,
                          .seen = self->options.seen[home],
                          .found = &self->next[home * self->slices + slice],
                          .space = prepare_workspace(self, worker, &index->homes[home])};
    if (self->length == 1) {
        find_last_slides(&own);
        return;
    }
    FOR_EACH_SQUARE (origin, index->area & ~square_bit(index->target)) {
        for (uint32_t source = 0; index->home_of[origin] == home && source < index->home_count;
             source++)
            undo_slides(&own, source, origin);
    }
}
KERNEL(search_slice)

/* So that no thread is left with a long task at the end. */
static void order_homes(frontier *self)
{
    uint32_t sizes[BITBOARD_SQUARES] = {0};
    for (uint32_t home = 0; home < self->index->home_count; home++) {
        for (uint32_t slice = 0; slice < self->slices; slice++)
            sizes[home] += self->last[home * self->slices + slice].chunks->len;
        uint32_t place = home;
        for (; place > 0 && sizes[self->order[place - 1]] < sizes[home]; place--)
            self->order[place] = self->order[place - 1];
        self->order[place] = home;
    }
}

uint64_t lunar_count_length(const table_job *job, const uint64_t *by_pins, uint32_t length)
{
    uint64_t sum = 0;
    for (uint32_t pins = 0; pins <= TABLE_MAX_PIECES; pins++) {
        sum += by_pins[pins];
        if (lunar_is_being_built(job, pins))
            job->table->layers[pins].census.by_length[length - 1] += by_pins[pins];
    }
    return sum;
}

/* Finds the boards of the next length. Returns false if there are none. */
static bool advance(frontier *self)
{
    const table_job *job = self->options.job;
    uint32_t tasks = self->index->home_count * self->slices;
    self->length++;
    self->next = create_lists(self);
    order_homes(self);
    parallel_run(job->options.threads, tasks, search_slice_kernel(), self);
    destroy_lists(self, self->last);
    self->last = self->next;
    uint64_t found = 0;
    for (uint32_t task = 0; task < tasks; task++)
        found += lunar_count_length(job, self->last[task].by_pins, self->length);
    return found > 0;
}

bool frontier_exhaust(frontier *self, throng_error *error)
{
    while (self->length < TABLE_MAX_LENGTH) {
        if (!advance(self))
            return true;
        /* The number of lengths is not known ahead; most boards have one of the first twelve. */
        table_report(self->options.job, MIN(self->length / 12.0, 1));
    }
    return error_set(error, THRONG_FAILED, "some boards take over %d slides", TABLE_MAX_LENGTH);
}
