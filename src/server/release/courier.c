#include "server/release/courier.h"

#include "base/error.h"

#include <sodium.h>

enum {
    PIECE_BYTES = 256 << 10,
    MOST_AT_ONCE = 16,
    MOST_BYTES_A_CALL = 4 << 20, /* What is not answered is asked again. */
    REPEAT_US = 250000,
    PLEA_US = 1500000,
    PATIENCE_US = 15000000,
};

typedef struct errand {
    uint8_t digest[DIGEST_BYTES];
    buffer bytes;
    uint64_t asked_us; /* 0 until it has asked for the next piece. */
} errand;

static size_t answer(log_link *link, const char *shelf, uint32_t inbox, cursor *question)
{
    uint8_t digest[DIGEST_BYTES];
    take_bytes(question, digest, sizeof digest);
    uint64_t offset = take_varint(question);
    g_autoptr(GBytes) file = shelf_map(shelf, digest_format(digest).text);
    size_t size = 0;
    const uint8_t *contents = file ? g_bytes_get_data(file, &size) : NULL;
    if (!file || offset > size)
        return 0;
    buffer out = {0};
    put_bytes(&out, digest, sizeof digest);
    put_varint(&out, size);
    put_varint(&out, offset);
    if (size)
        put_bytes(&out, contents + offset, MIN(size - offset, PIECE_BYTES));
    link->log->push(link, inbox, cursor_over(out.items, out.count));
    free(out.items);
    return out.count;
}

void courier_answer(log_link *link, const char *shelf)
{
    log_news_list news = {0};
    link->log->poll(link, &news);
    size_t bytes = 0;
    for (uint32_t index = 0; shelf && index < news.count; index++) {
        cursor question = log_cursor(news.items[index].bytes);
        uint32_t inbox = take_u32(&question) | MIRROR_ADDRESS_BIT;
        for (int count = 0; question.left && count < MOST_AT_ONCE && bytes < MOST_BYTES_A_CALL;
             count++)
            bytes += answer(link, shelf, inbox, &question);
    }
    log_news_release(&news);
}

void courier_begin(courier *self, char **digests, uint64_t now_us)
{
    if (!self->inbox) {
        self->inbox = randombytes_random() | MIRROR_ADDRESS_BIT;
        self->link->log->listen(self->link, self->inbox);
    }
    self->news_us = now_us;
    for (; *digests; digests++) {
        errand *added = ARRAY_PUSH(self->errands);
        *added = (errand){0};
        digest_parse(*digests, added->digest);
    }
}

static bool finish(courier *self, errand *done, throng_error *error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_take(done->bytes.items, done->bytes.count);
    done->bytes = (buffer){0};
    if (!g_str_equal(digest_of(bytes).text, digest_format(done->digest).text))
        return error_set(error, THRONG_FAILED, "a file came through the log with the wrong hash");
    *done = self->errands.items[--self->errands.count];
    return shelf_put(self->shelf, bytes, NULL, error);
}

static bool take_answer(courier *self, cursor in, uint64_t now_us, throng_error *error)
{
    uint8_t digest[DIGEST_BYTES];
    take_bytes(&in, digest, sizeof digest);
    uint32_t size = take_count(&in, MOST_RELEASE_BYTES);
    uint64_t offset = take_varint(&in);
    for (uint32_t index = 0; !in.failed && index < MIN(self->errands.count, MOST_AT_ONCE);
         index++) {
        errand *each = &self->errands.items[index];
        if (memcmp(each->digest, digest, sizeof digest) != 0 || offset != each->bytes.count)
            continue;
        put_bytes(&each->bytes, in.at, in.left);
        each->asked_us = 0;
        self->news_us = now_us;
        return each->bytes.count < size || finish(self, each, error);
    }
    return true;
}

static void ask(courier *self, uint64_t now_us)
{
    buffer question = {0};
    put_u32(&question, self->inbox);
    for (uint32_t index = 0; index < MIN(self->errands.count, MOST_AT_ONCE); index++) {
        errand *each = &self->errands.items[index];
        if (each->asked_us && now_us < each->asked_us + REPEAT_US)
            continue;
        each->asked_us = now_us;
        put_bytes(&question, each->digest, sizeof each->digest);
        put_varint(&question, each->bytes.count);
    }
    self->pleads |= self->may_ask_nodes && now_us - self->news_us > PLEA_US;
    const uint32_t shelves[] = {DIRECTOR_SHELF, NODES_SHELF};
    for (int index = 0; question.count > sizeof self->inbox && index <= self->pleads; index++)
        self->link->log->push(self->link, shelves[index],
                              cursor_over(question.items, question.count));
    free(question.items);
}

bool courier_update(courier *self, uint64_t now_us, throng_error *error)
{
    log_news_list news = {0};
    self->link->log->poll(self->link, &news);
    bool ok = true;
    for (uint32_t index = 0; ok && index < news.count; index++)
        ok = take_answer(self, log_cursor(news.items[index].bytes), now_us, error);
    log_news_release(&news);
    ask(self, now_us);
    self->has_given_up = now_us - self->news_us >= PATIENCE_US;
    return ok && (!self->has_given_up ||
                  error_set(error, THRONG_FAILED, "no process has sent its files through the log"));
}

void courier_release(courier *self)
{
    for (uint32_t index = 0; index < self->errands.count; index++)
        free(self->errands.items[index].bytes.items);
    free(self->errands.items);
}
