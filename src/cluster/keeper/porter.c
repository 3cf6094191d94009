/* A desk's question begins with how many saves the store must have made. The answer begins with how
   many it had. */
#include "cluster/keeper/porter.h"

#include "cluster/accounts/accounts.h"
#include "cluster/keeper/chains.h"
#include "cluster/keeper/orders.h"
#include "cluster/keeper/stored_avatars.h"
#include "cluster/tables/tables.h"

enum { MOST_WAITING_BYTES = 4 << 20, QUESTIONS_AT_ONCE = 1000, RETRY_US = 50000 };

struct throng_porter {
    const loaded_game *game;
    store *kept;
    process_status identity;
    log_link *link;
    log_news_list news;
    layout plan;
    bool is_lost;
    buffer questions;
    ARRAY(buffer) answers; /* For home, and then for each directory shard. */
    uint64_t next_answers_us, next_status_us;
};

throng_porter *porter_create(const loaded_game *game, log_service *log, store *kept,
                             const process_status *identity)
{
    throng_porter *porter = g_new(throng_porter, 1);
    *porter =
        (throng_porter){.game = game,
                        .kept = kept,
                        .identity = identity ? *identity : (process_status){.id = KEEPER_ADDRESS},
                        .link = log->open(log, (log_waker){0})};
    porter->identity.role = PROCESS_KEEPER;
    porter->link->log->follow(porter->link, DIRECTOR_ADDRESS);
    return porter;
}

void porter_destroy(throng_porter *porter)
{
    porter->link->log->close(porter->link);
    log_news_release(&porter->news);
    layout_release(&porter->plan);
    for (uint32_t index = 0; index < porter->answers.count; index++)
        free(porter->answers.items[index].items);
    free(porter->answers.items);
    free(porter->questions.items);
    g_free(porter);
}

void porter_take_game(throng_porter *porter, const loaded_game *game)
{
    porter->game = game;
}

/* Returns where to write the rest of the body, which message_end ends. */
static buffer *begin_answer(throng_porter *porter, message_kind kind, throng_id desk,
                            uint64_t saves, uint32_t *start)
{
    uint32_t shard = layout_directory_of(&porter->plan, desk);
    uint32_t index = shard == HOME_SHARD ? 0 : shard - porter->plan.first_directory + 1;
    while (porter->answers.count <= index)
        *ARRAY_PUSH(porter->answers) = (buffer){0};
    buffer *out = &porter->answers.items[index];
    message_begin_push(out, porter->game->schema->generation);
    *start = message_begin(out, ROUTE_SYSTEM, kind, desk, 0);
    put_u64(out, saves);
    return out;
}

static void refuse(const throng_porter *porter, uint32_t mirror, uint64_t session, const char *why)
{
    buffer out = {0};
    message_write_refusal(&out, mirror, session, cursor_over(why, strlen(why)));
    porter->link->log->push(porter->link, mirror, cursor_over(out.items, out.count));
    free(out.items);
}

/* Takes the text. */
static void report_damage(const throng_porter *porter, char *what)
{
    g_autofree char *row = what;
    push_message(porter->link, KEEPER_ADDRESS, MESSAGE_DAMAGE, 0, cursor_over(row, strlen(row)));
}

static void answer_join(throng_porter *porter, throng_id desk, cursor join, uint64_t saves,
                        uint64_t unix_us)
{
    join_ticket ticket;
    cursor rest = join;
    uint32_t mirror = take_u32(&rest);
    if (!ticket_read(&rest, &ticket))
        return;
    const account_book book = {porter->game, porter->kept, sql_text(porter->game->name),
                               (int64_t)unix_us};
    const admission result = accounts_admit(&book, &ticket);
    cursor family;
    if (result.verdict != ADMITTED) {
        refuse(porter, mirror, ticket.session, result.refusal);
    } else if (!stored_avatar_read(&book, ticket.account, ticket.character, &family)) {
        report_damage(porter, stored_avatar_describe(ticket.account, ticket.character));
        refuse(porter, mirror, ticket.session,
               "your saved character is damaged; ask the game's support to restore it");
    } else {
        uint32_t start;
        buffer *out = begin_answer(porter, MESSAGE_FETCHED, desk, saves, &start);
        put_blob(out, family.at, family.left);
        put_u32(out, mirror);
        ticket_write(&ticket, out);
        put_text(out, result.roles);
        put_text(out, result.entitlements);
        message_end(out, start);
    }
}

/* What the store failed on must not be answered, since that would pass for an account with no
 * avatar.
 */
static void send_answers(throng_porter *porter, bool are_sound)
{
    for (uint32_t index = 0; index < porter->answers.count; index++) {
        buffer *out = &porter->answers.items[index];
        uint32_t shard = index ? porter->plan.first_directory + index - 1 : HOME_SHARD;
        if (out->count && are_sound)
            porter->link->log->push(porter->link, shard, cursor_over(out->items, out->count));
        out->count = 0;
    }
}

/* False if the keeper has yet to make the store this run's, or has a schema that this lacks. */
static bool begin_reading(throng_porter *porter, uint64_t *saves)
{
    store_begin(porter->kept, STORE_READ);
    store_rows *row = STORE_QUERY(
        porter->kept,
        "SELECT saves FROM worlds WHERE name = $1 AND identity = $2 AND run = $3 "
        "AND generation <= $4",
        sql_text(porter->game->name), sql_integer((int64_t)porter->plan.identity),
        sql_integer((int64_t)porter->plan.run), sql_integer(porter->game->schema->generation));
    bool is_ours = store_next(row);
    *saves = is_ours ? store_integer(row, 0) : 0;
    return is_ours;
}

/* In a transaction of its own, so that a damaged table holds up nothing else. */
static void answer_lookup(throng_porter *porter, message lookup)
{
    const world_tables tables = {porter->kept, porter->game->name, porter->game->schema};
    uint64_t least_saves = take_u64(&lookup.body);
    uint64_t id = take_u64(&lookup.body);
    const schema_table *table = table_with_id(tables.schema, id);
    uint64_t saves;
    if (begin_reading(porter, &saves) && saves >= least_saves && table) {
        uint32_t shard = layout_directory_of(&porter->plan, lookup.from);
        uint32_t start;
        buffer *out = begin_answer(porter, MESSAGE_LOOKED_UP, lookup.from, saves, &start);
        put_u64(out, id);
        put_u64(out, chains_find_serial(porter->kept, sql_text(tables.world), shard));
        if (!tables_reply(&tables, id, lookup.body, out))
            report_damage(porter, g_strconcat("the table ", table->name, NULL));
        message_end(out, start);
    }
    send_answers(porter, store_commit(porter->kept, NULL));
}

static bool answer(throng_porter *porter, uint64_t unix_us)
{
    uint64_t saves;
    bool is_ours = begin_reading(porter, &saves);
    cursor rest = cursor_over(porter->questions.items, porter->questions.count);
    message each;
    for (int count = 0; is_ours && count < QUESTIONS_AT_ONCE && message_read(&rest, &each);
         count++) {
        if (take_u64(&each.body) <= saves && each.kind == MESSAGE_JOIN)
            answer_join(porter, each.from, each.body, saves, unix_us);
    }
    send_answers(porter, store_commit(porter->kept, NULL));
    uint32_t taken = porter->questions.count - rest.left;
    for (rest = cursor_over(porter->questions.items, taken); message_read(&rest, &each);) {
        if (each.kind == MESSAGE_LOOKUP)
            answer_lookup(porter, each);
    }
    buffer_consume(&porter->questions, taken);
    return is_ours;
}

static void send_status(throng_porter *porter)
{
    buffer out = {0};
    porter->identity.nonce = porter->plan.nonce;
    porter->identity.release.running = porter->game->release;
    status_write(&porter->identity, &out);
    porter->link->log->push(porter->link, DIRECTOR_ADDRESS, cursor_over(out.items, out.count));
    free(out.items);
}

void porter_update(throng_porter *porter, uint64_t now_us, uint64_t unix_us)
{
    porter->link->log->poll(porter->link, &porter->news);
    for (uint32_t index = 0; index < porter->news.count; index++) {
        const log_news *news = &porter->news.items[index];
        if (news->kind != NEWS_MESSAGES)
            take_layout_news(porter->link, porter_address(porter->identity.id), news, &porter->plan,
                             &porter->is_lost);
        else if (porter->questions.count < MOST_WAITING_BYTES) /* Whoever asked will ask again. */
            put_bytes(&porter->questions, news->bytes->data, news->bytes->size);
    }
    log_news_clear(&porter->news);
    if (porter->is_lost)
        return;
    if (porter->questions.count && now_us >= porter->next_answers_us && !answer(porter, unix_us))
        porter->next_answers_us = now_us + RETRY_US;
    if (porter->identity.id != KEEPER_ADDRESS && porter->plan.nonce &&
        now_us >= porter->next_status_us) {
        send_status(porter);
        porter->next_status_us = now_us + STATUS_INTERVAL_US;
    }
}

process_status *porter_get_identity(throng_porter *porter)
{
    return &porter->identity;
}

bool porter_is_lost(const throng_porter *porter)
{
    return porter->is_lost;
}
