/* The ten best. Heroes on any shard find the board by name, and send it their scores. */
#include "realm.h"

void leaderboard_start(throng_world *world)
{
    throng_set_name(world, realm_leaderboard_spawn(world)->id, "leaderboard");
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
        if (realm_leaderboard_ranks_at(board, --place).score >= rank.score)
            return;
    }
    for (; place > 0 && realm_leaderboard_ranks_at(board, place - 1).score < rank.score; place--)
        realm_leaderboard_ranks_set(board, place, realm_leaderboard_ranks_at(board, place - 1));
    realm_leaderboard_ranks_set(board, place, rank);
}
