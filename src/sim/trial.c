#include "sim/trial.h"

#include "base/error.h"
#include "sim/audit.h"

enum { PLAYERS = 3, STORM_STEPS = 700, MOST_HEALING_STEPS = 3000, MOST_SHARDS = 8 };
enum { MOST_DRIFT_PPM = 10000 };

typedef struct trial {
    test_stand *stand;
    world_ledger *ledger;
    rng random;
    witness witnesses[PLAYERS];
    uint64_t gold;
    trial_counts *counts;
} trial;

static uint32_t draw(trial *run, uint32_t limit)
{
    return (uint32_t)random_below(&run->random, limit);
}

static stand_process *any_process(trial *run)
{
    return run->stand->processes.items[draw(run, run->stand->processes.count)];
}

/* Up to an hour, either way. */
static int64_t draw_clock_error_us(trial *run)
{
    int64_t seconds = (int64_t)draw(run, 7201) - 3600;
    return seconds * 1000000 >> draw(run, 12);
}

static void put_on_poor_machine(trial *run, stand_process *process)
{
    process->log_delay_us = draw(run, 3) * draw(run, 30000);
    process->drift_ppm = (int32_t)draw(run, 2 * MOST_DRIFT_PPM + 1) - MOST_DRIFT_PPM;
    process->wall_error_us = draw_clock_error_us(run);
}

static void add_process(trial *run, process_role role)
{
    put_on_poor_machine(run, stand_add(run->stand, role));
}

/* Asks for a random change. Most make no sense for the layout of the moment, and are refused. */
static bool change_layout(trial *run, throng_director *director)
{
    const layout *plan = director_get_layout(director);
    uint32_t index = draw(run, plan->shards.count);
    uint32_t shard = plan->shards.items[index].id;
    uint32_t next = plan->shards.items[(index + 1) % plan->shards.count].id;
    bool room = plan->shards.count < MOST_SHARDS;
    uint32_t added;
    switch (draw(run, 8)) {
    case 0:
        return room && director_split(director, shard, &added, NULL);
    case 1:
        return room && director_add_replica(director, shard, &added, NULL);
    case 2:
        return director_merge(director, shard, next, NULL);
    case 3:
        return director_merge(director, next, shard, NULL);
    case 4:
    case 5:
        return director_remove_replica(director, shard, NULL);
    case 6:
        return director_move(director, shard, 0, NULL);
    default:
        return director_drain(director, any_process(run)->id, NULL);
    }
}

static void do_harm(trial *run)
{
    test_stand *stand = run->stand;
    stand_process *victim = any_process(run);
    uint64_t until_us = stand->now_us + draw(run, 2500000);
    uint32_t roll = draw(run, 700);
    if (roll < 3) {
        process_role role = victim->role;
        stand_crash(victim);
        add_process(run, role);
        run->counts->crashes++;
    } else if (roll < 5) {
        victim->paused_until_us = until_us;
        run->counts->pauses++;
    } else if (roll < 7) {
        bool everyone = draw(run, 5) == 0;
        for (uint32_t index = 0; index < stand->processes.count; index++) {
            if (everyone || stand->processes.items[index] == victim)
                stand->processes.items[index]->cut_off_until_us = until_us;
        }
        run->counts->partitions++;
    } else if (roll < 8) {
        stand_player *player = stand->players.items[draw(run, PLAYERS)];
        stand_leave(player);
        player->wants_to_play = true;
    } else if (roll < 11) {
        victim->wall_error_us = draw_clock_error_us(run);
        run->counts->clock_steps++;
    } else if (roll < 25 && stand_director(stand)) {
        run->counts->changes += change_layout(run, stand_director(stand));
    }
}

static void nudge(trial *run, uint32_t index)
{
    throng_client *client = run->stand->players.items[index]->client;
    throng_value_set_number(throng_client_begin_input(client, "nudge"), "number",
                            run->witnesses[index].nudges + 1);
    run->witnesses[index].nudges += throng_client_send_input(client);
}

/* By the fastest clock that any machine may have. */
static uint64_t latest_rightful_tick(const test_stand *stand)
{
    uint64_t elapsed_us = stand->now_us - stand->founded_us;
    elapsed_us += elapsed_us * MOST_DRIFT_PPM / 1000000 + DIRECTOR_POLL_US;
    return stand->options.first_tick + elapsed_us / stand->options.game->tick_us;
}

static bool step(trial *run, throng_error *violation)
{
    stand_step(run->stand);
    if (ledger_update(run->ledger) &&
        !(audit_layout(&run->ledger->plan, violation) &&
          audit_ledger(run->ledger, &run->gold, violation) &&
          audit_time(run->ledger, latest_rightful_tick(run->stand), violation)))
        return false;
    for (uint32_t index = 0; index < PLAYERS; index++) {
        if (!audit_player(run->stand->players.items[index], &run->witnesses[index], violation))
            return false;
    }
    return true;
}

/* Every shard ticks, and every player has had an answer to all that they sent and to one more input
   sent in peace. */
static bool heal(trial *run, throng_error *violation)
{
    for (uint32_t index = 0; index < run->stand->processes.count; index++) {
        run->stand->processes.items[index]->paused_until_us = 0;
        run->stand->processes.items[index]->cut_off_until_us = 0;
    }
    add_process(run, PROCESS_NODE);
    add_process(run, PROCESS_MIRROR);
    uint32_t before[PLAYERS];
    for (uint32_t index = 0; index < PLAYERS; index++)
        before[index] = run->witnesses[index].nudges;
    for (uint32_t steps = 0; steps < MOST_HEALING_STEPS; steps++) {
        throng_director *director = stand_director(run->stand);
        bool resumed = director && director_is_healthy(director) && audit_in_step(run->ledger);
        for (uint32_t index = 0; index < PLAYERS; index++) {
            if (run->witnesses[index].nudges == before[index])
                nudge(run, index);
            resumed &= run->witnesses[index].receipts > before[index];
        }
        if (resumed)
            return true;
        if (!step(run, violation))
            return false;
    }
    return error_set(violation, THRONG_FAILED, "play did not resume after healing");
}

static void set_up(trial *run)
{
    test_stand *stand = run->stand;
    if (draw(run, 2))
        add_process(run, PROCESS_DIRECTOR);
    for (uint32_t index = 0; index < stand->processes.count; index++)
        put_on_poor_machine(run, stand->processes.items[index]);
    for (uint32_t index = 0; index < PLAYERS; index++) {
        const char account[] = {(char)('a' + index), 0};
        stand_player *player = stand_join(stand, account, NULL);
        player->down.loss = draw(run, 4) * 0.1;
        player->down.duplication = 0.05;
        player->down.most_delay_us = draw(run, 120000);
        player->up = player->down;
    }
}

static void count_handoffs(trial *run)
{
    for (uint32_t index = 0; index < run->ledger->shards.count; index++) {
        TABLE_EACH (&run->ledger->shards.items[index]->table, entity) {
            if (entity->standing == ENTITY_FOLLOWED && entity->type->position)
                run->counts->handoffs += entity->words[HEAD_HANDOFFS];
        }
    }
}

bool trial_run(const loaded_game *market, uint64_t seed, sabotage fault, trial_counts *counts,
               throng_error *violation)
{
    trial run = {.random = random_stream(seed, 1), .counts = counts};
    stand_options options = {.game = market, .seed = seed, .sabotage = fault};
    /* Half the worlds are old, and see their ticks and counters pass 32 bits. */
    if (draw(&run, 2)) {
        options.first_tick = UINT32_MAX - draw(&run, 200);
        options.first_number = UINT32_MAX - draw(&run, 200);
    }
    options.zones = 1 + draw(&run, 4);
    options.nodes = 2 + draw(&run, 2);
    options.mirrors = 1 + draw(&run, 2);
    run.stand = stand_create(&options);
    run.ledger = ledger_create(market->schema, run.stand->log);
    set_up(&run);

    bool ok = true;
    for (uint32_t steps = 0; ok && steps < STORM_STEPS; steps++) {
        do_harm(&run);
        if (draw(&run, 2))
            nudge(&run, draw(&run, PLAYERS));
        ok = step(&run, violation);
    }
    ok = ok && heal(&run, violation);

    count_handoffs(&run);
    for (uint32_t index = 0; index < PLAYERS; index++) {
        counts->inputs += run.witnesses[index].receipts;
        free(run.witnesses[index].ages.entries);
        free(run.witnesses[index].in_view.items);
    }
    ledger_destroy(run.ledger);
    stand_destroy(run.stand);
    return ok;
}
