#include "cluster/log/redis_names.h"

#include "model/wire/message.h"

#include <glib.h>
#include <pthread.h>

enum { TAG_LETTERS = 4 };

static char tags[REDIS_SLOTS][TAG_LETTERS + 1];

/* Redis' own hash: CRC-16 with the polynomial 0x1021. */
static uint16_t slot_of_tag(const char *tag)
{
    uint16_t sum = 0;
    for (; *tag; tag++) {
        sum ^= (uint16_t)(*tag << 8);
        for (int bit = 0; bit < 8; bit++)
            sum = (uint16_t)(sum << 1 ^ (sum >> 15) * 0x1021);
    }
    return sum % REDIS_SLOTS;
}

static void find_tags(void)
{
    for (uint32_t trial = 0, found = 0; found < REDIS_SLOTS; trial++) {
        char tag[TAG_LETTERS + 1] = "";
        for (uint32_t index = 0, rest = trial; index < TAG_LETTERS; index++, rest /= 26)
            tag[index] = (char)('a' + rest % 26);
        char *place = tags[slot_of_tag(tag)];
        found += !*place;
        memcpy(place, tag, sizeof tag);
    }
}

static int write_prefix(redis_name *name, int database, uint64_t incarnation, uint32_t address)
{
    if (address == DIRECTOR_ADDRESS)
        return g_snprintf(name->text, sizeof name->text, "throng:%d:all:", database);
    return g_snprintf(name->text, sizeof name->text, "throng:%d:%" G_GINT64_MODIFIER "x:", database,
                      incarnation);
}

/* Steps of the golden ratio spread any run of addresses evenly over any ranges of slots. A hash
   would often put most of a small world on one master. */
static redis_name name_of(int database, uint64_t incarnation, const char *kind, uint32_t address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_tags);
    redis_name name = {.slot = (uint16_t)((address * 0x9e3779b9U) >> 18)};
    int size = write_prefix(&name, database, incarnation, address);
    g_snprintf(name.text + size, sizeof name.text - size, "%s:%u{%s}", kind, address,
               tags[name.slot]);
    return name;
}

redis_name redis_stream_name(int database, uint64_t incarnation, uint32_t address)
{
    return name_of(database, incarnation, "stream", address);
}

redis_name redis_inbox_name(int database, uint64_t incarnation, uint32_t address)
{
    return name_of(database, incarnation, "inbox", address);
}

bool redis_name_is_of(const char *key, int database, uint64_t incarnation)
{
    redis_name common;
    redis_name own;
    write_prefix(&common, database, incarnation, DIRECTOR_ADDRESS);
    write_prefix(&own, database, incarnation, DIRECTOR_ADDRESS + 1);
    return g_str_has_prefix(key, common.text) || g_str_has_prefix(key, own.text);
}
