/* What a world leaves on disk: recordings, crash files, saves, avatars, its log and steering's
   state. An input holds plain bytes where the format compresses them. */
#include "base/compress.h"
#include "cluster/keeper/parts.h"
#include "cluster/keeper/state.h"
#include "cluster/record/crash.h"
#include "cluster/record/dump.h"
#include "cluster/steering/steering.h"
#include "formats/hamlet.h"
#include "fuzz/fuzz.h"
#include "model/entities/family.h"
#include "model/schema/lineage.h"
#include "server/data/log_files.h"

#include <xxhash.h>

#define SAMPLES "tests/formats/v1/"
#define NEWER_SAMPLES "tests/formats/v2/"

enum { START_BYTES = 12, MOST_TICKS = 40 };

static loaded_game *game;
static buffer recording_start, crash_start; /* Up to what an input gives. */
static buffer newer_crash_start, newer_recording;
static FILE *nowhere;

static void whole_recording(cursor in)
{
    throng_error error;
    recording *tape = recording_open(fuzz_write("recording", in), &error);
    if (!tape)
        return;
    dump_recording(tape, tape->first_tick + MOST_TICKS, nowhere);
    recording_seek(tape, tape->last_tick);
    recording_seek(tape, tape->first_tick + 1);
    recording_close(tape);
}

/* A block's head, and then its items. */
static void one_block(cursor in)
{
    block_head head;
    buffer packed = {0};
    buffer file = {0};
    take_bytes(&in, &head, sizeof head);
    compress_bytes(in, &packed);
    head.size = packed.count;
    put_bytes(&file, recording_start.items, recording_start.count);
    put_bytes(&file, &head, sizeof head);
    put_bytes(&file, packed.items, packed.count);
    whole_recording(fuzz_over(file));
    free(packed.items);
    free(file.items);
}

/* What the first block holds. The sample's other blocks follow it. */
static void recording_head(cursor in)
{
    cursor sample = fuzz_over(newer_recording);
    block_head head;
    buffer packed = {0};
    buffer file = {0};
    put_bytes(&file, take_span(&sample, START_BYTES).at, START_BYTES);
    take_bytes(&sample, &head, sizeof head);
    take_span(&sample, head.size);
    compress_bytes(in, &packed);
    head.size = packed.count;
    put_bytes(&file, &head, sizeof head);
    put_bytes(&file, packed.items, packed.count);
    put_bytes(&file, sample.at, sample.left);
    whole_recording(fuzz_over(file));
    free(packed.items);
    free(file.items);
}

/* With our own game, and not the one that the file names. */
static void run_crash(buffer start, cursor in)
{
    buffer bytes = {0};
    put_bytes(&bytes, start.items, START_BYTES);
    compress_bytes(in, &bytes);
    crash_file file;
    throng_error error;
    if (crash_read(&file, fuzz_write("crash", fuzz_over(bytes)), &error))
        crash_run(&file, game, &(shard_hooks){0}, &error);
    crash_release(&file);
    free(bytes.items);
}

static void crash_dump(cursor in)
{
    run_crash(crash_start, in);
}

static void newer_crash_dump(cursor in)
{
    run_crash(newer_crash_start, in);
}

static void put_log_record(buffer *file, cursor body)
{
    put_u32(file, body.left);
    put_u32(file, ~(uint32_t)body.left);
    put_u64(file, XXH3_64bits(body.at, body.left));
    put_bytes(file, body.at, body.left);
}

/* A blob for the body of each record after the first. */
static void log_on_disk(cursor in)
{
    g_autofree char *boot_id = NULL;
    g_assert_true(g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL));
    buffer start = {0};
    buffer file = {0};
    put_u8(&start, 0);
    put_u32(&start, 1);
    put_text(&start, g_strstrip(boot_id));
    put_u64(&start, 2);
    put_u64(&start, 0);
    put_log_record(&file, fuzz_over(start));
    while (in.left)
        put_log_record(&file, take_blob(&in));
    fuzz_write("world.db-hamlet.log0", fuzz_over(file));
    throng_error error;
    log_service *log = memory_log_create();
    log_files_load(fuzz_folder(), "hamlet", log, &error);
    log->destroy(log);
    free(start.items);
    free(file.items);
}

static bool recall(void *messages, layout *plan, saved_world *saved)
{
    plan->run = 1;
    plan->first_id_block = 100;
    plan->is_restored = true;
    put_bytes(saved_world_end(saved), ((buffer *)messages)->items, ((buffer *)messages)->count);
    return true;
}

/* The messages of a save, which a world then begins from unless they are refused. */
static void saved_messages(cursor in)
{
    upgrade up = {game, {game->schema}};
    buffer messages = {0};
    for (message each; !up.error.code && message_read(&in, &each);)
        upgrade_message(&up, &each, NULL, &messages);
    if (!up.error.code) {
        test_stand *stand = stand_create(&(stand_options){game, .recall = recall, &messages});
        stand_join(stand, "ann", NULL);
        stand_run_ticks(stand, 10);
        stand_destroy(stand);
    }
    carrier_release(&up.by);
    free(messages.items);
}

static void saved_changes(cursor in)
{
    entity_table table = {game->schema};
    part_read(in, &table);
    table_release(&table);
}

/* A schema, and then an avatar that was stored under it. */
static void older_avatar(cursor in)
{
    cursor bare = in;
    schema_free(schema_read(&in));
    schema *older = lineage_read(cursor_over(bare.at, bare.left - in.left), game->tick_us / 2);
    if (!older)
        return;
    lineage_follow(game->schema, older);
    upgrade up = {game, {game->schema}};
    buffer family = {0};
    upgrade_family(&up, in, &family);
    free(family.items);
    carrier_release(&up.by);
    lineage_follow(game->schema, NULL);
}

static steering *begin_steering(test_stand **stand)
{
    static steering_policy policy;
    policy_read(game, &policy, NULL);
    *stand = stand_create(&(stand_options){game});
    steering *steerer = steering_create(&policy, game, stand_director(*stand), 1, NULL);
    steering_step(steerer, 1000, 1000);
    return steerer;
}

static void steering_state(cursor in)
{
    test_stand *stand;
    steering *steerer = begin_steering(&stand);
    steering_load(steerer, in, NULL);
    steering_step(steerer, 1010, 1010);
    json_decref(steering_describe(steerer));
    steering_destroy(steerer);
    stand_destroy(stand);
}

fuzz_parser *const fuzz_parsers[] = {
    whole_recording, one_block,      crash_dump,       saved_messages, older_avatar, steering_state,
    saved_changes,   recording_head, newer_crash_dump, log_on_disk,    NULL};

/* Takes the buffer, and gives it what `packed` holds. */
static void seed_expanded(fuzz_parser *parser, buffer start, cursor packed)
{
    g_assert_true(compress_expand(packed, &start));
    fuzz_seed(parser, fuzz_over(start));
    free(start.items);
}

static void seed_files(void)
{
    recording_start = fuzz_read(SAMPLES "hamlet.rec");
    cursor in = fuzz_over(recording_start);
    fuzz_seed(whole_recording, in);
    block_head head;
    take_span(&in, START_BYTES);
    take_bytes(&in, &head, sizeof head);
    take_span(&in, head.size);
    recording_start.count -= in.left;
    buffer block = {0};
    take_bytes(&in, &head, sizeof head);
    put_bytes(&block, &head, sizeof head);
    seed_expanded(one_block, block, take_span(&in, head.size));

    crash_start = fuzz_read(SAMPLES "hamlet.crash");
    in = fuzz_over(crash_start);
    take_span(&in, START_BYTES);
    seed_expanded(crash_dump, (buffer){0}, in);
}

static void seed_newer_files(void)
{
    newer_recording = fuzz_read(NEWER_SAMPLES "lands.rec");
    cursor in = fuzz_over(newer_recording);
    block_head head;
    take_span(&in, START_BYTES);
    take_bytes(&in, &head, sizeof head);
    seed_expanded(recording_head, (buffer){0}, take_span(&in, head.size));

    newer_crash_start = fuzz_read(NEWER_SAMPLES "hamlet.crash");
    in = fuzz_over(newer_crash_start);
    take_span(&in, START_BYTES);
    seed_expanded(newer_crash_dump, (buffer){0}, in);

    buffer record = {0};
    buffer records = {0};
    for (uint8_t kind = 1; kind <= 3; kind++) {
        record.count = 0;
        put_u8(&record, kind);
        put_u64(&record, 9);
        put_u32(&record, HOME_SHARD);
        put_varint(&record, kind);
        put_varint(&record, kind);
        put_text(&record, "a frame");
        put_blob(&records, record.items, record.count);
    }
    fuzz_seed(log_on_disk, fuzz_over(records));
    free(record.items);
    free(records.items);
}

static void seed_from_store(void)
{
    buffer bytes = fuzz_read(SAMPLES "world.db");
    fuzz_write("world.db", fuzz_over(bytes));
    store *kept = keeper_open_store(NULL, fuzz_folder(), NULL);
    store_begin(kept, STORE_READ);
    store_rows *row = STORE_QUERY(
        kept, "SELECT bytes, schema, family FROM world_save_rows, worlds, world_avatars");
    g_assert_true(store_next(row));
    seed_expanded(saved_messages, (buffer){0}, store_blob(row, 0));
    bytes.count = 0;
    for (int column = 1; column <= 2; column++)
        put_bytes(&bytes, store_blob(row, column).at, store_blob(row, column).left);
    fuzz_seed(older_avatar, fuzz_over(bytes));
    family_reader family = family_begin(store_blob(row, 2));
    bytes.count = 0;
    put_varint(&bytes, take_u64(&family.ids));
    put_bytes(&bytes, family.entities.at, family.entities.left);
    fuzz_seed(saved_changes, fuzz_over(bytes));
    store_abandon(kept);
    store_close(kept);
    free(bytes.items);
}

static void seed_steering(void)
{
    test_stand *stand;
    steering *steerer = begin_steering(&stand);
    g_assert_true(steering_reserve(steerer, &(reservation){"cup", "", 5, 900, 2000}, NULL));
    buffer state = {0};
    steering_save(steerer, &state);
    fuzz_seed(steering_state, fuzz_over(state));
    free(state.items);
    steering_destroy(steerer);
    stand_destroy(stand);
}

void fuzz_prepare(void)
{
    game = hamlet_load();
    nowhere = fopen("/dev/null", "we");
    seed_files();
    seed_newer_files();
    seed_from_store();
    seed_steering();
}
