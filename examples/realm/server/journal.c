/* A hero's quests. The log itself is hidden; its player sees entries that are written from it. */
#include "quests.h"

#include <stdlib.h>

static const float hub_reach = 9;

static void release(throng_world *world, const throng_quest_task *claim)
{
    throng_send(world, 0, quests_board(world),
                realm_claims_released(.tasks = {claim, sizeof *claim}));
}

/* The journal is made when first needed, so a hero who never quests costs nothing. */
static realm_journal *open_journal(throng_world *world, realm_hero *hero,
                                   throng_quest_stored_log *stored)
{
    realm_journal *journal = realm_journal_edit(world, realm_hero_journal(hero));
    if (!journal) {
        journal = realm_journal_spawn(world);
        throng_set_parent(world, journal->id, hero->id);
        throng_set_seen_by(world, journal->id, hero->id);
        realm_hero_set_journal(hero, journal->id);
    }
    quests_unpack(stored, sizeof *stored, realm_journal_log(journal));
    throng_quest_claims dropped;
    if (!throng_quest_stored_log_open(quests_zone(world), stored, &dropped))
        abort(); /* A later release saved it. */
    for (uint32_t index = 0; index < dropped.count; index++)
        release(world, &dropped.tasks[index]);
    return journal;
}

static void write_entry(const throng_quest_zone *zone, realm_journal *journal,
                        const throng_quest_task *task)
{
    const throng_quest *quest = throng_quest_at(zone, task->quest);
    const throng_quest_hub *hub = throng_quest_hub_at(zone, quest->ends_at);
    const throng_quest_site *site = throng_quest_site_at(zone, task->site);
    char title[64];
    char text[256];
    throng_quest_fill(zone, task, quest->title, title, sizeof title);
    throng_quest_fill(zone, task, quest->text, text, sizeof text);
    realm_journal_entries_add(
        journal,
        (realm_quest_entry){
            .title = title,
            .text = text,
            .state = throng_quest_task_state(zone, task),
            .kills = task->kills,
            .count = quest->count,
            .camp = site ? task->site + 1 : 0,
            .goal = site ? (realm_landmark){.name = site->place, .at = quests_middle_of(site)}
                         : (realm_landmark){.name = hub->place, .at = hub->at},
        });
}

static void store(throng_world *world, realm_journal *journal,
                  const throng_quest_stored_log *stored)
{
    const throng_quest_zone *zone = quests_zone(world);
    const throng_quest_log *log = &stored->log;
    realm_journal_set_log(journal,
                          (throng_bytes){stored, (uint32_t)throng_quest_stored_log_size(stored)});
    realm_journal_entries_clear(journal);
    for (uint32_t index = 0; index < log->count; index++)
        write_entry(zone, journal, &log->tasks[index]);

    realm_journal_leads_clear(journal);
    const throng_quest_hub *hub;
    for (uint32_t index = 0; (hub = throng_quest_hub_at(zone, index)); index++) {
        throng_quest_request request;
        if (throng_quest_log_request(zone, log, index, &request))
            realm_journal_leads_add(journal, (realm_landmark){.name = hub->place, .at = hub->at});
    }
}

static void pay(throng_world *world, realm_hero *hero, const throng_quest *quest)
{
    hero_add_score(world, hero, quest->reward);
    for (uint32_t index = 0; index < quest->item_count; index++) {
        const throng_quest_item *item = &quest->items[index];
        items_give(world, hero,
                   (realm_item){.kind = items_kind_named(item->name), .count = item->count});
    }
    hero_notify(world, hero->id, "Quest complete (+%u).", quest->reward);
}

void on_open_journal(throng_world *world, realm_hero *hero, const throng_event *input)
{
    (void)input;
    throng_quest_stored_log stored;
    realm_journal *journal = open_journal(world, hero, &stored);
    store(world, journal, &stored);
}

/* A deploy and its rollback start the camps afresh, and a log that was not opened in between sees
   no change of zone. Only the board shows that its claims are gone. */
static void suspend_lost_hunts(throng_world *world, throng_quest_log *log)
{
    const realm_quest_board *board = realm_quest_board_see(world, quests_board(world));
    if (!board)
        return;
    throng_quest_board state;
    quests_unpack(&state, sizeof state, realm_quest_board_state(board));
    for (uint32_t index = 0; index < log->count; index++) {
        const throng_quest_task *task = &log->tasks[index];
        const throng_quest_camp *camp = task->site < MOST_SITES ? &state.camps[task->site] : NULL;
        if (!camp || (camp->claims && camp->mob == task->mob))
            continue;
        throng_quest_task claim;
        /* It may be so new that this shard has yet to see it on the board. */
        if (throng_quest_log_suspend(log, index, &claim) && !camp->claims)
            release(world, &claim);
    }
}

/* The hub may be a shadow from a neighbouring shard, since it is only read. */
void on_visit_hub(throng_world *world, realm_hero *hero, const throng_event *input)
{
    (void)input;
    throng_id near;
    if (realm_hero_health(hero) == 0 ||
        !throng_query_radius(world, throng_where(world, hero->id), hub_reach, REALM_HUB, &near, 1))
        return;
    uint32_t hub = realm_hub_index(realm_hub_see(world, near));
    const throng_quest_zone *zone = quests_zone(world);
    throng_quest_stored_log stored;
    realm_journal *journal = open_journal(world, hero, &stored);
    suspend_lost_hunts(world, &stored.log);
    const throng_quest *quest;
    while ((quest = throng_quest_log_turn_in(zone, &stored.log, hub))) {
        realm_journal_set_turned_in(journal, realm_journal_turned_in(journal) + 1);
        pay(world, hero, quest);
    }
    store(world, journal, &stored);

    throng_quest_request request;
    if (realm_journal_asking(journal) || !quests_board(world) ||
        !throng_quest_log_request(zone, &stored.log, hub, &request))
        return;
    realm_journal_set_asking(journal, true);
    throng_send(world, hero->id, quests_board(world),
                realm_quests_wanted(.request = {&request, sizeof request}));
}

void on_quests_assigned(throng_world *world, const throng_event *event)
{
    throng_bytes assigned = realm_quests_assigned_read(event).tasks;
    throng_quest_task tasks[THRONG_QUEST_MAX_TASKS];
    quests_unpack(tasks, sizeof tasks, assigned);
    throng_quest_stored_log stored;
    realm_journal *journal = open_journal(world, realm_hero_edit(world, event->to), &stored);
    for (uint32_t index = 0; index < assigned.size / sizeof *tasks; index++) {
        if (!throng_quest_log_accept(quests_zone(world), &stored.log, &tasks[index]))
            release(world, &tasks[index]);
    }
    realm_journal_set_asking(journal, false);
    store(world, journal, &stored);
    if (assigned.size == 0)
        hero_notify(world, event->to, "Others have that work in hand. Ask again later.");
}

void journal_note_kill(throng_world *world, const throng_event *event)
{
    realm_camp_loss loss = realm_camp_loss_read(event);
    realm_hero *hero = realm_hero_edit(world, event->to);
    if (!hero || !journal_hunts_at(world, hero, loss.site))
        return;
    throng_quest_stored_log stored;
    realm_journal *journal = open_journal(world, hero, &stored);
    throng_quest_task claim;
    if (throng_quest_log_kill(quests_zone(world), &stored.log, loss.site, loss.mob, &claim))
        release(world, &claim);
    store(world, journal, &stored);
}

bool journal_hunts_at(const throng_world *world, const realm_hero *hero, uint32_t site)
{
    const realm_journal *journal = realm_journal_see(world, realm_hero_journal(hero));
    for (uint32_t index = 0; journal && index < realm_journal_entries_count(journal); index++) {
        if (realm_journal_entries_at(journal, index).camp == site + 1)
            return true;
    }
    return false;
}

/* The kills are kept, and the hub binds each quest anew. */
static void suspend(throng_world *world, realm_hero *hero, uint32_t first, uint32_t last)
{
    throng_quest_stored_log stored;
    realm_journal *journal = open_journal(world, hero, &stored);
    for (uint32_t index = first; index <= last; index++) {
        throng_quest_task claim;
        if (throng_quest_log_suspend(&stored.log, index, &claim))
            release(world, &claim);
    }
    store(world, journal, &stored);
}

void on_shelve_quest(throng_world *world, realm_hero *hero, const throng_event *input)
{
    uint32_t entry = realm_shelve_quest_read(input).entry;
    suspend(world, hero, entry, entry);
}

void quests_hero_leaves(throng_world *world, realm_hero *hero)
{
    realm_journal *journal = realm_journal_edit(world, realm_hero_journal(hero));
    if (!journal)
        return;
    realm_journal_set_asking(journal, false);
    suspend(world, hero, 0, THRONG_QUEST_MAX_TASKS - 1);
}
