/* Shrines set a hero a puzzle, and give a gem for its solution. The puzzle service chooses and
   judges, and no tick waits for it: a request goes out, and its answer comes back as an event.

   A hero has one request out at a time, and each is answered once. So an attempt is offered again
   only while it is open, and is rewarded once. */
#include "realm.h"

static const float shrine_reach = 6;

static void ask(throng_world *world, realm_hero *hero, throng_payload request)
{
    realm_hero_set_awaits_shrine(hero, throng_request(world, hero->id, "puzzles", request));
}

static void set_riddle(realm_hero *hero, realm_riddle riddle)
{
    realm_hero_set_awaits_shrine(hero, false);
    realm_hero_set_riddle(hero, riddle);
}

void on_pray(throng_world *world, realm_hero *hero, const throng_event *input)
{
    realm_pray prayer = realm_pray_read(input);
    throng_id shrine;
    if (!realm_hero_awaits_shrine(hero) && !realm_hero_riddle(hero).attempt &&
        throng_query_radius(world, throng_where(world, hero->id), shrine_reach, REALM_SHRINE,
                            &shrine, 1))
        ask(world, hero,
            realm_puzzle_wanted(.kind = "lunar", .daily = prayer.daily, .pack = prayer.pack));
}

void on_puzzle_offered(throng_world *world, const throng_event *event)
{
    realm_puzzle_offered offer = realm_puzzle_offered_read(event);
    set_riddle(realm_hero_edit(world, event->to), (realm_riddle){.attempt = offer.attempt,
                                                                 .board = offer.board,
                                                                 .caps = offer.caps,
                                                                 .level = offer.level});
}

/* No moves at all is giving up. */
void on_answer_riddle(throng_world *world, realm_hero *hero, const throng_event *input)
{
    realm_answer_riddle answer = realm_answer_riddle_read(input);
    if (!realm_hero_awaits_shrine(hero) && answer.attempt &&
        answer.attempt == realm_hero_riddle(hero).attempt)
        ask(world, hero, realm_puzzle_answered(.attempt = answer.attempt, .moves = answer.moves));
}

void on_puzzle_judged(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    realm_puzzle_judged verdict = realm_puzzle_judged_read(event);
    if (verdict.attempt != realm_hero_riddle(hero).attempt)
        return;
    set_riddle(hero, (realm_riddle){0});
    if (verdict.solved) {
        items_give(world, hero, (realm_item){.kind = REALM_ITEM_KIND_GEM, .count = 1});
        dungeon_note_solved(world, hero);
    }
    hero_notify(world, hero->id, "%s Your puzzle rating is %.0f.",
                verdict.solved ? "The shrine gives you a gem." : "The shrine falls dark.",
                verdict.rating);
}

/* An illegal move leaves the attempt open, so praying brings the same puzzle back. A pack or a
   puzzle of the day that the hero has solved is refused too. */
void on_shrine_refusal(throng_world *world, const throng_event *event)
{
    set_riddle(realm_hero_edit(world, event->to), (realm_riddle){0});
    hero_notify(world, event->to, "The shrine is silent.");
}
