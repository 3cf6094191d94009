#include "cluster/keeper/deputy.h"

#include "cluster/keeper/scribe.h"

struct throng_deputy {
    uint32_t id;
    log_link *link;
    log_news_list news;
    layout plan;
    bool is_lost;
    throng_scribe *scribe;
    scribe_order order;
    scribe_report reported;
    bool owes_report;
};

throng_deputy *deputy_create(const loaded_game *game, log_service *log, store *kept, uint32_t id)
{
    throng_deputy *deputy = g_new(throng_deputy, 1);
    *deputy = (throng_deputy){.id = id, .link = log->open(log, (log_waker){0})};
    deputy->scribe = scribe_create(game, log->open(log, (log_waker){0}), kept);
    deputy->link->log->follow(deputy->link, DIRECTOR_ADDRESS);
    return deputy;
}

void deputy_destroy(throng_deputy *deputy)
{
    scribe_destroy(deputy->scribe);
    deputy->link->log->close(deputy->link);
    log_news_release(&deputy->news);
    layout_release(&deputy->plan);
    free(deputy->order.shards.items);
    g_free(deputy);
}

void deputy_take_game(throng_deputy *deputy, const loaded_game *game)
{
    scribe_take_game(deputy->scribe, game);
}

static void answer_look(const throng_deputy *deputy, cursor body)
{
    uint64_t number = take_u64(&body);
    /* Otherwise a shard that is passing between scribes could be in no answer. */
    if (take_u64(&body) != deputy->order.head.division)
        return;
    buffer answer = {0};
    put_u64(&answer, number);
    entity_query query;
    take_bytes(&body, &query, sizeof query);
    entity_list found = {0};
    scribe_look(deputy->scribe, query, &found);
    buffer state = {0};
    for (uint32_t index = 0; index < found.count; index++) {
        state.count = 0;
        entity_write(found.items[index], &state);
        put_u64(&answer, found.items[index]->id);
        put_u8(&answer, found.items[index]->standing == ENTITY_FOLLOWED);
        put_blob(&answer, state.items, state.count);
    }
    push_message(deputy->link, KEEPER_ADDRESS, MESSAGE_SEEN, deputy->id,
                 cursor_over(answer.items, answer.count));
    free(found.items);
    free(state.items);
    free(answer.items);
}

static void take_push(throng_deputy *deputy, cursor push, uint64_t now_us)
{
    for (message each; message_read(&push, &each);) {
        if (each.kind == MESSAGE_ORDER) {
            order_read(each.body, &deputy->order);
            scribe_obey(deputy->scribe, &deputy->plan, &deputy->order, now_us);
            deputy->owes_report = true;
        } else if (each.kind == MESSAGE_LOOK && deputy->order.head.term &&
                   scribe_is_caught_up(deputy->scribe)) {
            answer_look(deputy, each.body);
        }
    }
}

void deputy_update(throng_deputy *deputy, uint64_t now_us)
{
    deputy->link->log->poll(deputy->link, &deputy->news);
    for (uint32_t index = 0; index < deputy->news.count; index++) {
        const log_news *news = &deputy->news.items[index];
        if (news->kind != NEWS_MESSAGES)
            take_layout_news(deputy->link, deputy->id, news, &deputy->plan, &deputy->is_lost);
        else if (!deputy->is_lost)
            take_push(deputy, log_cursor(news->bytes), now_us);
    }
    log_news_clear(&deputy->news);
    const scribe_report *report = scribe_update(deputy->scribe, now_us);
    if (deputy->owes_report || report->step != deputy->reported.step ||
        report->has_given_up != deputy->reported.has_given_up)
        push_message(deputy->link, KEEPER_ADDRESS, MESSAGE_REPORT, deputy->id,
                     cursor_over(report, sizeof *report));
    deputy->reported = *report;
    deputy->owes_report = false;
}
