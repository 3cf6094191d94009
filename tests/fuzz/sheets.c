/* Tables of counts, movements and what the overlay simulates, with their times, and Prometheus'
 * JSON. */
#include "forecast/input/movements.h"
#include "forecast/input/series.h"
#include "fuzz/fuzz.h"
#include "overlay/sim/churn.h"
#include "overlay/sim/latency.h"
#include "overlay/sim/trace.h"

#include <math.h>

/* The first byte stands for the command's flags. */
static void counts(cursor in)
{
    uint8_t flags = take_u8(&in);
    series_request request = {.by = flags & 1 ? "zone" : NULL,
                              .value = flags & 2 ? "2" : NULL,
                              .step_s = flags & 4 ? 3600 : 0,
                              .order = (flags >> 3 & 3) % 3,
                              .decimal_mark = flags & 32 ? ',' : 0};
    series_list list = {0};
    throng_error error;
    bool accepted = series_read_file(fuzz_write("counts.csv", in), &request, &list, &error);
    for (uint32_t index = 0; accepted && index < list.count; index++) {
        const series *read = &list.items[index];
        g_assert_true(read->step_s > 0 && isfinite(read->start_s));
        g_assert_true(read->values[0] >= 0 && read->values[read->steps - 1] >= 0);
        timestamp_format(series_time(read, read->steps - 1));
        duration_format(read->step_s);
    }
    series_list_release(&list);
}

static void sightings(cursor in)
{
    movements read = {.step_s = 10};
    throng_error error;
    movements_read_table(&read, fuzz_write("movements.csv", in), DATES_UNKNOWN, &error);
    movements_release(&read);
}

static void tracks(cursor in)
{
    trace read = {0};
    throng_error error;
    bool accepted = trace_read_file(&read, fuzz_write("trace.csv", in), 5, &error);
    for (uint32_t index = 0; accepted && index < read.tracks.count; index++) {
        trace_place(&read.tracks.items[index], 0.5, 5);
        trace_place(&read.tracks.items[index], 1000.25, 5);
    }
    trace_free(&read);
}

static void latencies(cursor in)
{
    latency_matrix read = {0};
    throng_error error;
    latency_read_file(&read, fuzz_write("latencies.csv", in), &error);
    latency_free(&read);
}

static void crowds(cursor in)
{
    crowd read = {0};
    throng_error error;
    if (crowd_read_file(&read, fuzz_write("crowd.csv", in), &error))
        crowd_draw(&read, &(rng){1});
    crowd_free(&read);
}

static void sessions(cursor in)
{
    throng_error error;
    churn_read_file(&(churn){0}, fuzz_write("churn.csv", in), NULL, &error);
}

fuzz_parser *const fuzz_parsers[] = {counts, sightings, tracks, latencies, crowds, sessions, NULL};

void fuzz_prepare(void)
{
    /* '@' is no flag, and 'A' is --by zone. */
    const char *const tables[] = {
        "@time,players\n2024-01-31T18:00:00Z,12\n2024-01-31T19:05:00.5+01:00,14\n"
        "2024-01-31 18:10,9\n",
        "@\xef\xbb\xbfOnline\r\n\r\nDate;Time;Count\r\n31.01.2024;6:00 PM;1.204,5\r\n"
        "31.01.2024;7:00 PM;\"12.040\"\r\n01/02/24;00:00;n/a\r\nTotal;;13244\r\n",
        "@day\tusers\nWed, 31 Jan 2024 18:00 UTC\t1 200\nFebruary 1st, 2024\t1,300\n",
        "@20240131|5\n20240201|6\n20240203|7e1\n",
        "@45322.5 5\n45323.5 6\n",
        "Atime,zone,value\n1700000000000,a,1\n1700000000000,b,2\n1700000060000,a,3\n"
        "1700000060000,b,4\n",
        "A{\"data\":{\"resultType\":\"matrix\",\"result\":[{\"metric\":{\"zone\":\"a\"},"
        "\"values\":[[1700000000,\"4\"],[1700000060,\"NaN\"],[1700000120,5]]}]}}",
    };
    for (size_t index = 0; index < COUNT_OF(tables); index++)
        fuzz_seed_text(counts, tables[index]);
    fuzz_seed_text(sightings, "time,id,x,y\n0,a,1,2\n0,b,3,4\n10,a,2,2\n21,b,3.5,-4\n");
    fuzz_seed_text(tracks, "x0,y0,x1,y1\n0,0,5,5\n1,0,5,6\n2,1,90,7\n3,1,,\n");
    fuzz_seed_text(tracks, "x;y\n0;0\n1,5;0\n2;1\n");
    fuzz_seed_text(crowds, "lon,lat,pop\n2.3,48.8,2100000\n13.4,52.5,3600000\n-3.7,40.4,10\n");
    fuzz_seed_text(sessions, "system,unit,online_shape,online_scale,offline_shape,offline_scale\n"
                             "chat,minutes,0.6,40,0.5,300\n");
    fuzz_seed_text(latencies, "Round trips\n0 20 -1\n22 0 95.5\n40 90 0\n");
}
