/* Every hero that has ever played has a row in the table `standing`. The board shows the ten best,
   and a hero can ask for their own rank among all. */
#include "realm.h"

void leaderboard_start(throng_world *world)
{
    throng_set_name(world, realm_leaderboard_spawn(world)->id, "leaderboard");
}

void leaderboard_refresh(throng_world *world)
{
    const realm_standing_query best = {.index = REALM_STANDING_INDEX_BY_SCORE};
    realm_standing_find(world, throng_find_name(world, "leaderboard"), best, 0);
}

void on_standing_page(throng_world *world, const throng_event *event)
{
    realm_leaderboard *board = realm_leaderboard_edit(world, event->to);
    realm_standing_page page = realm_standing_page_read(event);
    if (page.status != REALM_TABLE_STATUS_DONE)
        return;
    uint32_t place = 0;
    for (; place < page.rows.count && page.rows.items[place].score > 0; place++) {
        realm_standing row = page.rows.items[place];
        realm_rank rank = {.hero = row.hero, .name = row.name, .score = row.score};
        if (!realm_leaderboard_ranks_set(board, place, rank))
            realm_leaderboard_ranks_add(board, rank);
    }
    while (realm_leaderboard_ranks_remove(board, place))
        continue;
}

static realm_standing standing_of(const throng_world *world, const realm_hero *hero)
{
    return (realm_standing){.hero = hero->id,
                            .account = throng_account(world, hero->id),
                            .name = realm_hero_name(hero),
                            .score = realm_hero_score(hero)};
}

/* Called each second, so a change that the table was too busy for is made again. */
void leaderboard_report(throng_world *world, const realm_hero *hero)
{
    if (!realm_hero_listed(hero))
        realm_standing_put(world, hero->id, standing_of(world, hero), 0);
}

void on_check_rank(throng_world *world, realm_hero *hero, const throng_event *input)
{
    (void)input;
    realm_standing_rank(world, hero->id, REALM_STANDING_INDEX_BY_SCORE, 0, standing_of(world, hero),
                        0);
}

void on_standing_answer(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    realm_standing_answer answer = realm_standing_answer_read(event);
    bool is_done = answer.status == REALM_TABLE_STATUS_DONE;
    if (answer.action == REALM_TABLE_ACTION_GET) {
        mail_take_address(world, hero, &answer);
    } else if (is_done && answer.action == REALM_TABLE_ACTION_RANK) {
        realm_hero_set_rank(hero, answer.rank);
        realm_hero_set_rivals(hero, answer.count);
    } else if (is_done && answer.row.score == realm_hero_score(hero)) {
        realm_hero_set_listed(hero, true);
    }
}
