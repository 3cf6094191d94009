/* The ten best who are in the world. Heroes on any shard find the board by name, and send it their
   scores. Each also looks at it once a second, and so takes its place when it comes back to the
   world, or when a better hero leaves. */
#include "realm.h"

enum { PLACES = 10 }; /* As in schema.yaml. */

void leaderboard_start(throng_world *world)
{
    throng_set_name(world, realm_leaderboard_spawn(world)->id, "leaderboard");
}

static bool is_missing_from(const realm_leaderboard *board, realm_rank rank)
{
    uint32_t count = realm_leaderboard_ranks_count(board);
    for (uint32_t place = 0; place < count; place++) {
        realm_rank listed = realm_leaderboard_ranks_at(board, place);
        if (listed.hero == rank.hero)
            return listed.score != rank.score;
    }
    return count < PLACES || realm_leaderboard_ranks_at(board, count - 1).score < rank.score;
}

void leaderboard_report(throng_world *world, const realm_hero *hero)
{
    const realm_leaderboard *board =
        realm_leaderboard_see(world, throng_find_name(world, "leaderboard"));
    realm_rank rank = {
        .hero = hero->id, .name = realm_hero_name(hero), .score = realm_hero_score(hero)};
    if (board && rank.score > 0 && is_missing_from(board, rank))
        throng_send(world, 0, board->id, realm_scored(.rank = rank));
}

void leaderboard_remove(realm_leaderboard *board, throng_id hero)
{
    for (uint32_t place = 0; place < realm_leaderboard_ranks_count(board); place++) {
        if (realm_leaderboard_ranks_at(board, place).hero == hero)
            realm_leaderboard_ranks_remove(board, place);
    }
}

void on_scored(throng_world *world, const throng_event *event)
{
    realm_leaderboard *board = realm_leaderboard_edit(world, event->to);
    realm_rank rank = realm_scored_read(event).rank;
    leaderboard_remove(board, rank.hero);

    uint32_t place = realm_leaderboard_ranks_count(board);
    if (!realm_leaderboard_ranks_add(board, rank)) {
        /* The board is full, so the last must make room. */
        place--;
        if (realm_leaderboard_ranks_at(board, place).score >= rank.score)
            return;
    }
    for (; place > 0 && realm_leaderboard_ranks_at(board, place - 1).score < rank.score; place--)
        realm_leaderboard_ranks_set(board, place, realm_leaderboard_ranks_at(board, place - 1));
    realm_leaderboard_ranks_set(board, place, rank);
}
