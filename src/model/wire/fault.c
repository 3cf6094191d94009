#include "model/wire/fault.h"

const char *call_kind_name(call_kind kind)
{
    static const char *const names[] = {"tick",  "start",    "instance", "join",  "leave",  "input",
                                        "event", "returned", "delivery", "timer", "migrate"};
    return kind < COUNT_OF(names) ? names[kind] : "unknown";
}

void fault_write(const game_fault *fault, buffer *out)
{
    put_bytes(out, &fault->call, sizeof fault->call);
    put_u64(out, fault->id);
    put_u64(out, fault->origin);
    put_varint(out, fault->sequence);
    put_varint(out, fault->from);
    put_u32(out, fault->shard);
    put_u32(out, fault->node);
    put_u32(out, fault->build);
    put_u8(out, fault->state);
    put_u8(out, fault->is_established);
    put_u8(out, fault->is_returned);
    put_u8(out, fault->is_in_world);
    put_text(out, fault->account);
    put_blob(out, fault->report.at, fault->report.left);
    put_bytes(out, fault->payload.at, fault->payload.left);
}

bool fault_read(cursor in, game_fault *fault)
{
    take_bytes(&in, &fault->call, sizeof fault->call);
    fault->id = take_u64(&in);
    fault->origin = take_u64(&in);
    fault->sequence = take_varint(&in);
    fault->from = take_varint(&in);
    fault->shard = take_u32(&in);
    fault->node = take_u32(&in);
    fault->build = take_u32(&in);
    fault->state = take_count(&in, FAULT_STATE_COUNT - 1);
    fault->is_established = take_u8(&in);
    fault->is_returned = take_u8(&in);
    fault->is_in_world = take_u8(&in);
    take_text(&in, fault->account, sizeof fault->account);
    fault->report = take_blob(&in);
    fault->payload = in;
    return !in.failed && fault->id && fault->call.kind < CALL_KIND_COUNT;
}
