#include "overlay/remote.h"

enum {
    ASK_EVERY_MS = 500,
    /* At 10% loss each way, six asks all fail once in 20,000 times. */
    MAX_ASKS = 6,
    UNMEASURED_ROUND_TRIP_MS = 300,
};

remote_verdict remote_check(remote *other, uint32_t quiet_ms, uint64_t now_ms)
{
    bool overdue = other->heard_ms == 0 || now_ms - other->heard_ms >= quiet_ms;
    if (!overdue && !other->missed_ack && other->asks == 0)
        return REMOTE_WAIT;
    if (other->asks > 0 && now_ms - other->asked_ms < ASK_EVERY_MS)
        return REMOTE_WAIT;
    if (other->asks == MAX_ASKS)
        return REMOTE_GIVE_UP;
    other->asks++;
    other->asked_ms = now_ms;
    return REMOTE_ASK;
}

bool remote_note_site(remote *other, const wire_header *header)
{
    bool overtaken =
        other->heard_ms != 0 && (int16_t)(header->site_serial - other->site_serial) < 0;
    if (overtaken)
        return false;
    bool moved = !site_equal(other->card.site, header->sender.site);
    other->card.site = header->sender.site;
    other->site_serial = header->site_serial;
    return moved;
}

void remote_note_alive(remote *other, uint64_t now_ms)
{
    other->heard_ms = now_ms;
    other->asks = 0;
    other->missed_ack = false;
}

void remote_note_round_trip(remote *other, uint16_t stamp, uint64_t now_ms)
{
    uint16_t elapsed_ms = (uint16_t)(now_ms - stamp);
    other->round_trip_ms = elapsed_ms > 0 ? elapsed_ms : 1;
}

uint32_t remote_ack_timeout_ms(const remote *other)
{
    uint32_t round_trip_ms = other->round_trip_ms ? other->round_trip_ms : UNMEASURED_ROUND_TRIP_MS;
    return round_trip_ms + round_trip_ms / 2 + 50;
}
