/* What the files of the keeper share. */
#pragma once

#include "cluster/keeper/accounts.h"
#include "cluster/keeper/scribe.h"
#include "cluster/post/desk_records.h"
#include "model/entities/listing.h"
#include "model/schema/payload.h"

/* An account that is in the world. The first three are its visit's. */
typedef struct visitor {
    uint64_t issued_us;
    uint32_t character;
    bool is_vouched;
    throng_id avatar;
    uint64_t grants; /* From visitors_hash_grants. */
    char name[];
} visitor;

/* The desks of one shard, as its stream last showed them. */
typedef struct watched_desks {
    uint32_t shard;
    bool is_caught_up;
    post_records records;   /* Only what they hold, and their counters. */
    id_map avatars;         /* Of visitor, by the hash of its account. */
    uint64_t stored;        /* The serial up to which the store has what they held. */
    uint64_t told, told_us; /* The store's count of commits when they were last told of it. */
} watched_desks;

/* A scribe, and what the keeper has had from it. The keeper's own is the first. */
typedef struct crew_member {
    uint32_t id;
    bool is_working; /* It has answered lately, so it is given shards. */
    scribe_report report;
    uint64_t heard_us;
} crew_member;

/* A query that has been put to the other scribes. */
typedef struct pending_look {
    entity_query query;
    uint64_t number, began_us, asked_us;
    ARRAY(uint32_t) awaited;
    entity_table seen;
    bool is_used;
} pending_look;

/* A kick is sent until the avatar has gone. */
typedef struct pending_kick {
    throng_id avatar;
    uint64_t account, sent_us;
    char *reason;
} pending_kick;

/* How the keys of some deliveries begin: a backend's events, and the retries of faults. */
#define EVENT_KEY "event "
#define RETRY_KEY "retry "

enum { KEEPER_RETRY_US = 1000000 }; /* After the store has failed. */

struct throng_keeper {
    const loaded_game *game;
    log_link *link;
    store *kept;
    sql_value world; /* Its name. */
    keeper_status status;
    uint64_t now_us, unix_us;
    buffer outbox;

    log_news_list news;
    layout plan;
    ARRAY(watched_desks) desks; /* Home's first, which has none if there are directory shards. */

    throng_scribe *scribe;
    ARRAY(crew_member) crew;
    order_head order;
    bool must_order;
    uint64_t ordered_us;
    /* For the cut: its shards, and every receipt that any layout has had since it began. */
    layout cut_plan;
    buffer in_flight;       /* The messages of the cut that is being committed. */
    uint64_t cut_delivered; /* The directory's count at that cut. */
    uint64_t cut_us, next_cut_us, earliest_cut_us;
    uint64_t cut_wanted;
    bool just_saved;
    uint64_t saves; /* As the store counts them. */
    ARRAY(pending_look *) looks;
    uint64_t last_look;

    GPtrArray *arrivals; /* Accounts that have come into the world, to look up. */
    uint64_t next_greeting_us;
    ARRAY(pending_kick) kicks;
    GPtrArray *regranted; /* Accounts whose grants have been sent, to look up once more. */
    uint64_t next_regrant_us;
    other_records others;
    uint64_t next_removals_us, next_purge_us;
    bool has_erased; /* An avatar, since the last purge. */
    char last_removed[MAX_ACCOUNT_BYTES + 1];
    const json_t *action; /* That the next change is to record. */
    bool has_recorded;

    buffer reports;       /* Of faults, that are not yet stored. */
    uint64_t noted_fault; /* The newest restraint that has a row. */
    uint64_t next_report_us;
    uint32_t judged_build;
    bool faults_are_settled; /* No row waits for its verdict to be carried out. */
    uint64_t next_verdicts_us;

    uint64_t issued, sent, delivered, done; /* Sequence numbers of deliveries. */
    uint64_t progress_us;
    uint64_t next_request_us; /* When the store may next hold one that is due. */
};

/* desk_watch.c */
/* Call when the layout has changed. */
void desk_watch_follow(throng_keeper *keeper);
void desk_watch_take(throng_keeper *keeper, const log_news *news);
bool desk_watch_is_caught_up(const throng_keeper *keeper);
/* NULL if that shard is not watched. */
watched_desks *desk_watch_find(const throng_keeper *keeper, uint32_t shard);
/* NULL if the account with this hash is not in the world. */
const visitor *desk_watch_visitor(const throng_keeper *keeper, uint64_t account);
/* The records of the shard that has this desk. */
const post_records *desk_watch_records(const throng_keeper *keeper, throng_id desk);
/* Notes how far a save has come, once that is committed. */
void desk_watch_note_stored(throng_keeper *keeper, const saved_parts *parts);
/* Tells the desks of that, and home how many commits the store has made. */
void desk_watch_tell(throng_keeper *keeper);
void desk_watch_release(throng_keeper *keeper);

/* cuts.c */
/* Call when the layout has changed. */
void cuts_take_layout(throng_keeper *keeper);
void cuts_take_report(throng_keeper *keeper, const message *arrived);
void cuts_begin(throng_keeper *keeper);
/* True once every scribe has written its parts, or one has failed to. */
bool cuts_advance(throng_keeper *keeper);
void cuts_end(throng_keeper *keeper);
void cuts_release(throng_keeper *keeper);

/* looks.c */
/* The home shard's copy, or NULL; and the directory, once that has had a tick. */
const shard_copy *looks_home(const throng_keeper *keeper);
const throng_entity *looks_directory(const throng_keeper *keeper);
void looks_take_answer(throng_keeper *keeper, const message *arrived);
/* Forgets those that have been used, or with `all` every one. */
void looks_tidy(throng_keeper *keeper, bool all);

/* transactions.c. Every use of the store goes through these. */
/* Makes the store take this run's saves, and no other's. */
bool transaction_claim(throng_keeper *keeper);
/* The transaction fails unless the store is still this run's, and has all that it was given. */
void transaction_begin(throng_keeper *keeper, store_access access);
bool transaction_commit(throng_keeper *keeper, throng_error *error);
__attribute__((format(printf, 2, 3))) void transaction_note_damage(throng_keeper *keeper,
                                                                   const char *format, ...);

/* save.c */
/* False if the parts were no cut, so that nothing was tried. */
bool save_cut(throng_keeper *keeper);

/* visitors.c */
void visitors_note_departure(throng_keeper *keeper, uint64_t account);
uint64_t visitors_hash_grants(cursor roles, cursor entitlements);
/* As desk_find_departed does. */
bool visitors_find_departed(const throng_keeper *keeper, const char *account, uint32_t character,
                            cursor *family);
/* Whether any of its characters is in the world, or has left since the last save. */
bool visitors_is_about(const throng_keeper *keeper, const account_book *book, const char *account);
/* Sends away those of the arrivals who may not play, and gives the rest what waited for them. */
void visitors_greet(throng_keeper *keeper);
void visitors_repeat_kicks(throng_keeper *keeper);
/* These are for within a transaction. The second fills in the account whose stored avatar is, or
   holds, the delivery's entity; or returns false. */
void visitors_store_departure(throng_keeper *keeper, cursor body);
bool visitors_find_account(throng_keeper *keeper, backend_message *delivery);

/* removals.c */
void removals_look_soon(throng_keeper *keeper);
void removals_update(throng_keeper *keeper);

/* deliveries.c. All but the first are for within a transaction. */
void deliveries_send(throng_keeper *keeper);
void deliveries_insert(throng_keeper *keeper, const char *key, const char *digest,
                       const backend_message *delivery);
/* Numbers the deliveries that wait for this account; "" for those to entities. */
void deliveries_issue(throng_keeper *keeper, const char *account);
/* How many the cut holds with none of them still on its way, and noting those. */
uint64_t deliveries_count_settled(const throng_keeper *keeper);
void deliveries_mark_done(throng_keeper *keeper, uint64_t tick);
/* These keep what found no recipient in the world, if that may come back with an avatar. */
void deliveries_put_back(throng_keeper *keeper, const char *id, backend_message delivery);
void deliveries_keep_stranded(throng_keeper *keeper, const char *key, cursor returned);
/* Sends the rows that wait for a character back to their tables, but for its account's own. */
void deliveries_restore_rows(throng_keeper *keeper, const char *account, uint32_t character);

/* fault_rows.c */
/* Records what dying nodes have reported, and what the layout restrains. */
void fault_rows_update(throng_keeper *keeper);
/* These two are for within a transaction. The first takes a shard's record. */
void fault_rows_store(throng_keeper *keeper, cursor body);
void fault_rows_keep_undelivered(throng_keeper *keeper, const char *id,
                                 const backend_message *delivery);
/* A fault's id as the store has it. Free it with g_free. */
char *fault_rows_format_id(uint64_t id);
const fault_restraint *fault_rows_find_restraint(const throng_keeper *keeper, const char *id);

/* verdicts.c */
void verdicts_carry_out(throng_keeper *keeper);

/* requests.c. For within a transaction. */
void requests_store(throng_keeper *keeper, const char *id, backend_message request);

/* upgrade.c: makes saved bytes fit for a new run, and finds what a new schema would do to them. */
typedef struct upgrade {
    const loaded_game *game;
    carrier by; /* To that game's schema. */
    uint32_t mail_gap;
    throng_error error; /* What does not fit is in the carrier. */
} upgrade;

/* False if its type is gone. */
bool upgrade_payload(upgrade *up, cursor payload, buffer *out);
void upgrade_family(upgrade *up, cursor family, buffer *out);
/* Writes the message, unless nothing is left of it. Hand-offs are aimed by `plan`. */
void upgrade_message(upgrade *up, const message *saved, const layout *plan, buffer *out);

/* These are for within a transaction. */
/* recall.c. `saved` is the last generation that the store has. `pieces` may be NULL. */
void recall_read_save(store *kept, upgrade *up, const schema *saved, const layout *plan,
                      saved_world *pieces);
/* survey.c. Tries all else that the store holds, and makes what does not fit the error. */
void survey_rows(store *kept, upgrade *up);
