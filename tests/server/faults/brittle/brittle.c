#include "schema.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CURSE_TICK = 1, CURSE_LEAVE, CURSE_SHARD };

static const void *load(throng_loader *loader)
{
    const char *mended = throng_loader_read(loader, "mended", NULL);
    if (mended && *mended == 'x')
        abort();
    return mended;
}

static bool has_bugs(const throng_world *world)
{
    return *(const char *)throng_assets(world) != '1';
}

static void crash_if(const throng_world *world, bool is_due)
{
    if (is_due && has_bugs(world))
        abort();
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)instance;
    crash_if(world,
             *(const char *)throng_assets(world) == 's' || (area && strcmp(area, "pit") == 0));
}

/* Those whose names begin with E are in the east. */
static void join(throng_world *world, throng_id avatar, const char *name)
{
    crash_if(world, strcmp(name, "Trouble") == 0);
    brittle_person_set_gold(brittle_person_edit(world, avatar), 10);
    throng_teleport(world, avatar, (throng_place){{*name == 'E' ? 390 : 10, 50}});
}

static void leave(throng_world *world, throng_id avatar)
{
    crash_if(world, brittle_person_curse(brittle_person_see(world, avatar)) == CURSE_LEAVE);
}

static void add_gold(throng_world *world, throng_id to, int32_t gold)
{
    brittle_person *person = brittle_person_edit(world, to);
    brittle_person_set_gold(person, brittle_person_gold(person) + gold);
}

static int descend(const throng_world *world, int depth)
{
    volatile char room[1024] = {1};
    return has_bugs(world) ? descend(world, depth + 1) + room[depth % 1024] : 0;
}

/* The kill stands for the kernel's, on a machine with little to spare. */
static void hoard(void)
{
    enum { PIECE = 24 << 20, PIECES = 12 };
    for (int count = 0; count < PIECES; count++) {
        char *volatile piece = malloc(PIECE);
        memset(piece, 1, PIECE);
        usleep(10000);
    }
    raise(SIGKILL);
}

static void run_away(throng_world *world, const char *word)
{
    enum { PIECE = 64 << 20 };
    crash_if(world, strcmp(word, "crash") == 0);
    if (strcmp(word, "exit") == 0)
        exit(0);
    if (strcmp(word, "_exit") == 0)
        _exit(0);
    if (strcmp(word, "_Exit") == 0)
        _Exit(0);
    if (strcmp(word, "hoard") == 0)
        hoard();
    if (strcmp(word, "overflow") == 0)
        throng_log(world, "%d", descend(world, 0));
    while (strcmp(word, "block") == 0)
        pause();
    while (strcmp(word, "hang") == 0)
        throng_random(world, 0, 1);
    while (strcmp(word, "spawn") == 0)
        brittle_mine_spawn(world, (throng_place){0});
    for (char *volatile piece = NULL; strcmp(word, "memory") == 0;) {
        piece = realloc(NULL, PIECE);
        memset(piece, 1, PIECE);
    }
}

static void input(throng_world *world, const throng_event *given)
{
    if (given->type == BRITTLE_COUNT) {
        add_gold(world, given->to, 1);
        return;
    }
    brittle_order order = brittle_order_read(given);
    run_away(world, order.word);
    if (strcmp(order.word, "coin") == 0) {
        add_gold(world, given->to, -1);
        throng_send(world, given->to, order.to, brittle_coin(.is_cursed = false));
    } else if (strcmp(order.word, "cursed coin") == 0) {
        add_gold(world, given->to, -1);
        throng_send(world, given->to, order.to, brittle_coin(.is_cursed = true));
    } else if (strcmp(order.word, "bequest") == 0) {
        throng_id giver = brittle_mine_spawn(world, throng_where(world, given->to))->id;
        throng_send(world, giver, given->to, brittle_coin(.is_cursed = true));
        throng_destroy(world, giver);
    } else if (strcmp(order.word, "alarm") == 0) {
        throng_timer_start(world, given->to, "alarm", 0.1, 0, brittle_alarm());
    } else if (strcmp(order.word, "pit") == 0) {
        puts("into the pit");
        throng_enter(world, given->to, "pit", 0, (throng_vec3){0});
    } else if (strcmp(order.word, "mine") == 0) {
        brittle_mine_spawn(world, throng_where(world, given->to));
    }
}

static void event(throng_world *world, const throng_event *arrived)
{
    if (arrived->type == BRITTLE_HEX) {
        brittle_person_set_curse(brittle_person_edit(world, arrived->to),
                                 brittle_hex_read(arrived).curse);
        return;
    }
    crash_if(world, arrived->type == BRITTLE_ALARM || brittle_coin_read(arrived).is_cursed);
    add_gold(world, arrived->to, arrived->type == BRITTLE_ALARM ? 100 : 1);
}

static void returned(throng_world *world, const throng_event *arrived)
{
    add_gold(world, arrived->to, 1);
}

/* A curse strikes only once a frame holds it. */
static void tick(throng_world *world)
{
    bool is_doomed = false;
    BRITTLE_EACH_PERSON(world, person)
    {
        uint32_t age = brittle_person_curse(person) ? brittle_person_age(person) + 1 : 0;
        brittle_person_set_age(person, age);
        crash_if(world, age > 5 && brittle_person_curse(person) == CURSE_TICK);
        is_doomed |= age > 5 && brittle_person_curse(person) == CURSE_SHARD;
    }
    BRITTLE_EACH_MINE(world, mine)
    crash_if(world, true);
    crash_if(world, is_doomed);
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = BRITTLE_SCHEMA_HASH,
    .load = load,
    .start = start,
    .join = join,
    .leave = leave,
    .input = input,
    .event = event,
    .returned = returned,
    .tick = tick,
};
