/* What the parts of the game share. Start reading at realm.c. */
#pragma once

#include "schema.h"

enum { MONSTER_KINDS = REALM_MONSTER_KIND_OGRE + 1 };

/* Loaded once, and never changed. */
typedef struct assets {
    realm_species bestiary[MONSTER_KINDS];
    const struct throng_quest_zone *quests;
    double day_seconds;
} assets;

typedef void input_handler(throng_world *world, realm_hero *hero, const throng_event *input);
typedef void event_handler(throng_world *world, const throng_event *event);

/* land.c */
void land_check(throng_loader *loader);
void land_populate(throng_world *world, throng_id instance);
/* Unless there is one. */
void land_make_atlas(throng_world *world);
throng_place land_spot_in_town(throng_world *world);
throng_place land_spot_for_newcomer(throng_world *world);
bool land_is_town(throng_world *world, throng_id entity);
void land_use_gates(throng_world *world, realm_hero *hero);

/* dungeon.c */
void dungeon_enter(throng_world *world, const realm_hero *hero);
void dungeon_start(throng_world *world, throng_id instance);
void dungeon_note_solved(throng_world *world, const realm_hero *hero);

/* hero.c */
void hero_join(throng_world *world, throng_id avatar, const char *name);
void hero_rejoin(throng_world *world, throng_id avatar, const char *name);
void hero_leave(throng_world *world, throng_id avatar);
void hero_tick(throng_world *world, realm_hero *hero);
void hero_add_score(throng_world *world, realm_hero *hero, uint32_t points);
/* Tells a hero's player the news, which is formatted as by printf. */
__attribute__((format(printf, 3, 4))) void hero_notify(throng_world *world, throng_id hero,
                                                       const char *format, ...);
input_handler on_steer, on_say;
event_handler on_pulse, on_respawn, on_killed;

/* combat.c */
void combat_step(throng_world *world, realm_hero *hero, bool firing, double seen_tick);
event_handler on_damage;

/* monster.c */
void bestiary_load(throng_loader *loader, realm_species *bestiary);
realm_monster *monster_spawn(throng_world *world, throng_place place, realm_monster_kind kind);
void monster_tick(throng_world *world, realm_monster *monster);
void monster_hurt(throng_world *world, realm_monster *monster, realm_damage damage);
event_handler on_breed, on_slain;

/* The files that quests.h describes */
void quests_load(throng_loader *loader, assets *loaded);
void quests_start(throng_world *world);
/* False if the event is not about quests. */
bool quests_event(throng_world *world, const throng_event *event);
void quests_monster_slain(throng_world *world, const realm_monster *monster, throng_id attacker);
void quests_hero_leaves(throng_world *world, realm_hero *hero);
input_handler on_open_journal, on_visit_hub, on_shelve_quest;
event_handler quests_returned;

/* stealth.c */
void stealth_update_audience(throng_world *world, const realm_hero *hero);
void stealth_end(throng_world *world, realm_hero *hero);
input_handler on_sneak;
event_handler on_reveal, on_sneak_recovered;

/* items.c */
/* -1 if there is none. */
int items_kind_named(const char *name);
void items_drop(throng_world *world, throng_place place, realm_item item);
void items_give(throng_world *world, realm_hero *hero, realm_item item);
uint32_t items_count(const realm_hero *hero, realm_item_kind kind);
/* Takes it out of the bag. False, with nothing taken, if it is nothing or is not all there. */
bool items_spend(realm_hero *hero, realm_item item);
/* Sends an item that is the hero's already. If the hero has left, it arrives after `rejoin`. */
void items_post(throng_world *world, throng_id hero, realm_item item);
/* NULL if the hero has none. */
realm_shield *items_shield_of(throng_world *world, const realm_hero *hero);
void items_pick_up(throng_world *world, const realm_hero *hero);
input_handler on_use;
event_handler on_claim, on_grant;

/* party.c */
void party_report(throng_world *world, const realm_hero *hero);
void party_leave(throng_world *world, realm_hero *hero);
void party_remove(throng_world *world, realm_party *party, throng_id hero);
input_handler on_invite, on_answer_invite, on_leave_party, on_mark;
event_handler on_invitation, on_enlist, on_whereabouts, on_turned_away, on_marker;

/* trade.c */
void trade_close(throng_world *world, realm_trade *trade, bool agreed);
void trade_hero_leaves(throng_world *world, realm_hero *hero);
input_handler on_open_trade, on_answer_trade, on_offer_item, on_accept_trade, on_cancel_trade;
event_handler on_trade_wanted, on_trade_request_lapsed, on_trade_opened, on_trade_over;
event_handler on_deposit, on_approval, on_withdrawal;

/* shrine.c */
input_handler on_pray, on_answer_riddle;
event_handler on_puzzle_offered, on_puzzle_judged, on_shrine_refusal;

/* sky.c */
void sky_start(throng_world *world);
float sky_view_radius(const throng_world *world);
event_handler on_time_passes;

/* leaderboard.c */
void leaderboard_start(throng_world *world);
void leaderboard_refresh(throng_world *world);
/* Writes the hero's row, if that is out of date. */
void leaderboard_report(throng_world *world, const realm_hero *hero);
input_handler on_check_rank;
event_handler on_standing_answer, on_standing_page;

/* mail.c */
/* The item must have left its bag. */
void mail_send(throng_world *world, const realm_hero *sender, throng_id to, const char *account,
               const char *signature, realm_item item);
void mail_take_address(throng_world *world, realm_hero *hero, const realm_standing_answer *answer);
input_handler on_post, on_check_mail, on_collect;
event_handler on_letter_answer, on_letter_page;

/* auction.c */
input_handler on_sell, on_browse, on_buy;
event_handler on_lot_answer, on_lot_page;
