#include "quake/protocol/channel.h"

#define FRAGMENT_BIT 0x80000000U

enum { LONGEST_HEAD = 10 };

void q3_channel_send(q3_channel *channel, const q3_writer *written, q3_packet_sender *send,
                     void *user)
{
    size_t size = q3_writer_size(written);
    bool fragmented = size >= Q3_FRAGMENT_BYTES;
    uint32_t sequence = ++channel->sent | (fragmented ? FRAGMENT_BIT : 0);
    for (size_t offset = 0; offset <= size; offset += Q3_FRAGMENT_BYTES) {
        uint8_t packet[LONGEST_HEAD + Q3_FRAGMENT_BYTES];
        uint16_t span[2] = {offset,
                            size - offset < Q3_FRAGMENT_BYTES ? size - offset : Q3_FRAGMENT_BYTES};
        uint8_t *end = mempcpy(packet, &sequence, sizeof sequence);
        if (channel->is_client)
            end = mempcpy(end, &channel->qport, sizeof channel->qport);
        if (fragmented)
            end = mempcpy(end, span, sizeof span);
        end = mempcpy(end, written->bytes + offset, span[1]);
        send(user, packet, end - packet);
    }
}

/* True when it was the last. */
static bool gather(q3_channel *channel, uint32_t sequence, cursor fragment)
{
    uint32_t offset = take_u16(&fragment);
    uint32_t size = take_u16(&fragment);
    if (fragment.failed || size != fragment.left || size > Q3_FRAGMENT_BYTES ||
        offset + size > Q3_MESSAGE_BYTES)
        return false;
    if (sequence != channel->fragmented)
        channel->fragments.count = 0;
    channel->fragmented = sequence;
    if (offset != channel->fragments.count)
        return false;
    put_bytes(&channel->fragments, fragment.at, size);
    return size < Q3_FRAGMENT_BYTES;
}

bool q3_channel_receive(q3_channel *channel, cursor packet, q3_message *result)
{
    uint32_t head = take_u32(&packet);
    result->sequence = head & ~FRAGMENT_BIT;
    if (!channel->is_client)
        take_u16(&packet);
    if (packet.failed || result->sequence <= channel->received)
        return false;
    if (head & FRAGMENT_BIT) {
        if (!gather(channel, result->sequence, packet))
            return false;
        packet = cursor_over(channel->fragments.items, channel->fragments.count);
        channel->fragments.count = 0;
    }
    if (!packet.left || packet.left > Q3_MESSAGE_BYTES)
        return false;
    result->size = packet.left;
    memset(mempcpy(result->bytes, packet.at, packet.left), 0, Q3_MESSAGE_ROOM - Q3_MESSAGE_BYTES);
    return true;
}

void q3_scramble(uint8_t *bytes, size_t size, size_t clear, uint8_t key, const char *command)
{
    const char *next = command;
    for (size_t index = clear; index < size; index++) {
        key ^= (uint8_t)*next << index % 2;
        next = next[0] && next[1] ? next + 1 : command;
        bytes[index] ^= key;
    }
}
