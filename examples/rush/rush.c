/* Rush Hour as a plug-in. Cars slide along their length, and the red one must reach the right edge.

       cc -shared -fPIC -O2 -I include examples/rush/rush.c -o rush.so
       throng puzzle solve rush IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM --plugin rush.so

   A board is 6 rows of 6 cells, or all 36 on one line. 'A' is the red car, other letters are cars,
   'o' or '.' is empty, and 'x' is a wall. */
#include <throng/puzzle.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 6, CELLS = SIDE * SIDE, EXIT_ROW = 2, MAX_CARS = CELLS / 2, DEFAULT_CARS = 11 };

/* The words of a board. Each is a set of cells, with bit row * SIDE + column for a cell. Cars have
   no names here, so a board has one form whatever letters it was typed with. */
enum { ACROSS, DOWN, HEADS, RED, WALLS, WORD_COUNT };

typedef struct car {
    int head; /* Its top or left cell. */
    int stride, length;
} car;

static uint64_t bit(int cell)
{
    return 1ULL << cell;
}

static uint64_t cells_of(car vehicle)
{
    uint64_t cells = 0;
    for (int part = 0; part < vehicle.length; part++)
        cells |= bit(vehicle.head + part * vehicle.stride);
    return cells;
}

/* How far the head is from the top or left edge. */
static int offset_of(car vehicle)
{
    return vehicle.stride == 1 ? vehicle.head % SIDE : vehicle.head / SIDE;
}

static uint64_t taken_cells(const throng_puzzle_board *board)
{
    return board->words[ACROSS] | board->words[DOWN] | board->words[WALLS];
}

/* Puts the car on the board, or takes it off if it is there. */
static void toggle_car(throng_puzzle_board *board, car vehicle, bool is_red)
{
    board->words[vehicle.stride == 1 ? ACROSS : DOWN] ^= cells_of(vehicle);
    board->words[HEADS] ^= bit(vehicle.head);
    board->words[RED] ^= is_red ? cells_of(vehicle) : 0;
}

static bool is_red(const throng_puzzle_board *board, car vehicle)
{
    return board->words[RED] & bit(vehicle.head);
}

/* In the reading order of their heads. Returns how many. */
static int list_cars(const throng_puzzle_board *board, car *cars)
{
    int count = 0;
    for (uint64_t heads = board->words[HEADS]; heads; heads &= heads - 1) {
        int head = __builtin_ctzll(heads);
        bool across = board->words[ACROSS] & bit(head);
        uint64_t tails = board->words[across ? ACROSS : DOWN] & ~board->words[HEADS];
        car vehicle = {head, across ? 1 : SIDE, 1};
        while (tails & bit(head + vehicle.length * vehicle.stride))
            vehicle.length++;
        cars[count++] = vehicle;
    }
    return count;
}

static bool refuse(throng_error *error, const char *what, char letter)
{
    if (error) {
        error->code = THRONG_INVALID;
        snprintf(error->message, sizeof error->message, "'%c' %s", letter, what);
    }
    return false;
}

static bool add_typed_car(throng_puzzle_board *board, char letter, uint64_t cells,
                          throng_error *error)
{
    int head = __builtin_ctzll(cells);
    car vehicle = {head, cells & bit(head + 1) ? 1 : SIDE, __builtin_popcountll(cells)};
    if (vehicle.length < 2 || offset_of(vehicle) + vehicle.length > SIDE ||
        cells_of(vehicle) != cells)
        return refuse(error, "is not a car: give it two or more cells in a line", letter);
    if (letter == 'A' && vehicle.stride != 1)
        return refuse(error, "is the red car, and must lie along a row", letter);
    toggle_car(board, vehicle, letter == 'A');
    return true;
}

/* Gives the 36 cells in capitals, with '.' for the empty ones. */
static bool read_cells(const char *text, char *cells, throng_error *error)
{
    /* A crowded board has a car named O, so only one character may stand for an empty cell. */
    int empty = strchr(text, '.') ? '.' : strchr(text, 'o') ? 'o' : 'O';
    int count = 0;
    for (; *text; text++) {
        if (*text == '/' || isspace((unsigned char)*text))
            continue;
        if (count < CELLS)
            cells[count] = (char)(*text == empty ? '.' : toupper((unsigned char)*text));
        count++;
    }
    if (count != CELLS && error) {
        error->code = THRONG_INVALID;
        snprintf(error->message, sizeof error->message,
                 "the board has %d cells; rush takes 6 rows of 6", count);
    }
    return count == CELLS;
}

static bool parse(const char *text, throng_puzzle_board *board, throng_error *error)
{
    char cells[CELLS];
    if (!read_cells(text, cells, error))
        return false;
    uint64_t by_letter['Z' + 1] = {0};
    for (int cell = 0; cell < CELLS; cell++) {
        char letter = cells[cell];
        if (letter != '.' && (letter < 'A' || letter > 'Z'))
            return refuse(error, "is not a letter or '.'",
                          isprint(letter & 0x7f) ? letter & 0x7f : '?');
        by_letter[(int)letter] |= bit(cell);
    }
    board->words[WALLS] = by_letter['X'];
    for (int letter = 'A'; letter <= 'Z'; letter++) {
        if (letter != 'X' && by_letter[letter] &&
            !add_typed_car(board, (char)letter, by_letter[letter], error))
            return false;
    }
    return board->words[RED] || refuse(error, "is missing: the board needs its red car", 'A');
}

static void paint(throng_puzzle_grid *grid, uint64_t cells, char character)
{
    for (int cell = 0; cell < CELLS; cell++) {
        if (cells & bit(cell))
            grid->cells[cell / SIDE][cell % SIDE] = character;
    }
}

/* Cars get their letters lane by lane. None can change lanes or overtake, so each keeps its letter
   through a game. */
static void draw(const throng_puzzle_board *board, throng_puzzle_picture *picture)
{
    throng_puzzle_grid *grid = &picture->grid;
    *grid = (throng_puzzle_grid){.rows = SIDE, .columns = SIDE};
    paint(grid, ~0ULL, '.');
    paint(grid, board->words[WALLS], '#');
    car cars[MAX_CARS];
    int count = list_cars(board, cars);
    const char *letters = "BCDEFGHIJKLMNPQRS";
    for (int lane = 0; lane < 2 * SIDE; lane++) {
        for (const car *each = cars; each < cars + count; each++) {
            if (lane == (each->stride == 1 ? each->head / SIDE : SIDE + each->head % SIDE))
                paint(grid, cells_of(*each), is_red(board, *each) ? 'A' : *letters++);
        }
    }
    picture->marked = 'A';
    picture->target = 1 + THRONG_PUZZLE_CELL(__builtin_ctzll(board->words[RED]) / SIDE, SIDE - 1);
}

static void print(const throng_puzzle_board *board, throng_puzzle_text *text)
{
    throng_puzzle_picture picture;
    draw(board, &picture);
    paint(&picture.grid, board->words[WALLS], 'x');
    throng_puzzle_write_grid(&picture.grid, text);
}

static uint8_t head_cell(car vehicle)
{
    return THRONG_PUZZLE_CELL(vehicle.head / SIDE, vehicle.head % SIDE);
}

/* A slide of any distance is one move. `way` is -1 or 1. */
static uint32_t list_slides(const throng_puzzle_board *board, car vehicle, int way,
                            throng_puzzle_step *steps)
{
    throng_puzzle_board without = *board;
    toggle_car(&without, vehicle, is_red(board, vehicle));
    uint32_t count = 0;
    car slid = vehicle;
    for (int room = way < 0 ? offset_of(vehicle) : SIDE - vehicle.length - offset_of(vehicle);
         room > 0; room--) {
        slid.head += way * slid.stride;
        if (cells_of(slid) & taken_cells(&without))
            break;
        steps[count] = (throng_puzzle_step){without, {head_cell(vehicle), head_cell(slid)}};
        toggle_car(&steps[count++].board, slid, is_red(board, vehicle));
    }
    return count;
}

static uint32_t list_moves(const throng_puzzle_board *board, throng_puzzle_step *steps)
{
    car cars[MAX_CARS];
    int car_count = list_cars(board, cars);
    uint32_t count = 0;
    for (int index = 0; index < car_count; index++) {
        count += list_slides(board, cars[index], -1, steps + count);
        count += list_slides(board, cars[index], 1, steps + count);
    }
    return count;
}

/* Every slide can be undone, so these are the same slides, played the other way. */
static uint32_t list_reverse_moves(const throng_puzzle_board *board, throng_puzzle_step *steps)
{
    uint32_t count = list_moves(board, steps);
    for (throng_puzzle_step *step = steps; step < steps + count; step++)
        step->move = (throng_puzzle_move){step->move.to, step->move.from};
    return count;
}

static bool is_goal(const throng_puzzle_board *board)
{
    return (63 - __builtin_clzll(board->words[RED])) % SIDE == SIDE - 1;
}

static bool prepare(throng_puzzle_setup *setup, throng_error *error)
{
    if (!setup->pieces)
        setup->pieces = DEFAULT_CARS;
    if (setup->pieces <= 14 && !setup->side && !setup->marked && !setup->target)
        return true;
    if (error)
        *error = (throng_error){THRONG_INVALID, "rush takes up to 14 cars, and no other set-up"};
    return false;
}

/* Returns false if many tries found no room. */
static bool add_random_car(throng_puzzle_board *board, uint64_t *seed)
{
    for (int tries = 0; tries < 200; tries++) {
        car vehicle = {.head = (int)throng_puzzle_random(seed, CELLS)};
        vehicle.stride = throng_puzzle_random(seed, 2) ? 1 : SIDE;
        vehicle.length = throng_puzzle_random(seed, 4) ? 2 : 3;
        bool in_exit_lane = vehicle.stride == 1 && vehicle.head / SIDE == EXIT_ROW;
        if (offset_of(vehicle) + vehicle.length <= SIDE && !in_exit_lane &&
            !(cells_of(vehicle) & taken_cells(board))) {
            toggle_car(board, vehicle, false);
            return true;
        }
    }
    return false;
}

static void set_up(const throng_puzzle_setup *setup, uint64_t seed, throng_puzzle_board *board)
{
    uint32_t placed;
    do {
        *board = (throng_puzzle_board){0};
        toggle_car(board, (car){EXIT_ROW * SIDE + (int)throng_puzzle_random(&seed, 3), 1, 2}, true);
        placed = 1;
        while (placed < setup->pieces && add_random_car(board, &seed))
            placed++;
    } while (placed < setup->pieces);
}

static void nudge(uint64_t seed, throng_puzzle_board *board)
{
    car cars[MAX_CARS] = {0};
    int count = list_cars(board, cars);
    car chosen = cars[throng_puzzle_random(&seed, count)];
    if (is_red(board, chosen))
        return;
    toggle_car(board, chosen, false);
    if (!add_random_car(board, &seed))
        toggle_car(board, chosen, false);
}

/* A car is removed at its head; there is no one way to add one at a cell. */
static int32_t toggle(uint8_t cell, throng_puzzle_board *board)
{
    car cars[MAX_CARS];
    int count = list_cars(board, cars);
    for (int index = 0; index < count; index++) {
        if (head_cell(cars[index]) == cell && !is_red(board, cars[index])) {
            toggle_car(board, cars[index], false);
            return -1;
        }
    }
    return 0;
}

static const throng_puzzle_metric metrics[] = {{.name = "cars"}, {.name = "walls"}, {0}};

static void measure(const throng_puzzle_board *board, double *values)
{
    values[0] = __builtin_popcountll(board->words[HEADS]);
    values[1] = __builtin_popcountll(board->words[WALLS]);
}

/* The exit is on one side, which leaves one symmetry: top for bottom. */
static void transform(uint32_t symmetry, throng_puzzle_board *board)
{
    (void)symmetry;
    car cars[MAX_CARS];
    int count = list_cars(board, cars);
    throng_puzzle_board flipped = {0};
    for (int row = 0; row < SIDE; row++)
        flipped.words[WALLS] |= (board->words[WALLS] >> row * SIDE & (bit(SIDE) - 1))
                                << (SIDE - 1 - row) * SIDE;
    for (const car *each = cars; each < cars + count; each++) {
        int last_row = (each->head + (each->length - 1) * each->stride) / SIDE;
        car image = {(SIDE - 1 - last_row) * SIDE + each->head % SIDE, each->stride, each->length};
        toggle_car(&flipped, image, is_red(board, *each));
    }
    *board = flipped;
}

const throng_puzzle_kind *throng_puzzle_plugin(void)
{
    static const throng_puzzle_kind rush = {
        .size = sizeof rush,
        .word_count = WORD_COUNT,
        .name = "rush",
        .parse = parse,
        .print = print,
        .moves = list_moves,
        .is_goal = is_goal,
        .random = set_up,
        .transform = transform,
        .symmetry_count = 2,
        .prepare = prepare,
        .nudge = nudge,
        .reverse_moves = list_reverse_moves,
        .toggle = toggle,
        .draw = draw,
        .metrics = metrics,
        .measure = measure,
        .weights = "length=1, pieces_used=0.5",
    };
    return &rush;
}
