#include "cluster/steering/sim/crowd.h"

const char *const crowd_region_names[CROWD_REGIONS] = {"first", "second", "third"};

static const double walking_speed = 1.4, share_in_hot_spots = 0.4;
enum { MADE_UP_HOSTS = 200 };

static double total_ping(latency_matrix latencies, const uint32_t *sites, int count)
{
    double total = 0;
    for (uint32_t host = 0; host < latencies.hosts; host++) {
        double least = INFINITY;
        for (int site = 0; site < count; site++)
            least = fmin(least, latencies.ms[host * latencies.hosts + sites[site]]);
        total += least;
    }
    return total;
}

static void choose_sites(latency_matrix latencies, uint32_t *sites)
{
    for (int count = 1; count <= CROWD_REGIONS; count++) {
        uint32_t best = 0;
        double least = INFINITY;
        for (sites[count - 1] = 0; sites[count - 1] < latencies.hosts; sites[count - 1]++) {
            double total = total_ping(latencies, sites, count);
            best = total < least ? sites[count - 1] : best;
            least = fmin(least, total);
        }
        sites[count - 1] = best;
    }
}

static bool is_alike(const cohort *first, const cohort *second)
{
    const region_ping *a = first->needs.pings;
    const region_ping *b = second->needs.pings;
    for (int one = 0; one < CROWD_REGIONS; one++) {
        int other = (one + 1) % CROWD_REGIONS;
        bool both_do = first->regions >> one & first->regions >> other & 1;
        if (both_do && (a[one].ms < a[other].ms) != (b[one].ms < b[other].ms))
            return false;
    }
    return first->regions == second->regions;
}

static void add_host(modelled_crowd *crowd, const double *row, const uint32_t *sites, double share)
{
    cohort made = {.needs = {.is_stated = true,
                             .latency_ms = CROWD_LATENCY_MS,
                             .snapshot_rate = 25,
                             .ping_count = CROWD_REGIONS},
                   .share = share};
    for (int site = 0; site < CROWD_REGIONS; site++) {
        g_strlcpy(made.needs.pings[site].region, crowd_region_names[site], MAX_REGION_BYTES);
        made.needs.pings[site].ms = row[sites[site]];
        made.regions |= (row[sites[site]] + crowd->log_ms[site] <= CROWD_LATENCY_MS) << site;
    }
    for (uint32_t index = 0; index < crowd->cohorts.count; index++) {
        if (is_alike(&crowd->cohorts.items[index], &made)) {
            crowd->cohorts.items[index].share += share;
            return;
        }
    }
    *ARRAY_PUSH(crowd->cohorts) = made;
}

/* On a ring, 500 ms round. */
static double *make_up_latencies(rng *random)
{
    double places[MADE_UP_HOSTS];
    for (int host = 0; host < MADE_UP_HOSTS; host++)
        places[host] = random_between(random, 0, 500);
    double *ms = g_new(double, MADE_UP_HOSTS *MADE_UP_HOSTS);
    for (int at = 0; at < MADE_UP_HOSTS * MADE_UP_HOSTS; at++)
        ms[at] = 10 + fabs(remainder(places[at / MADE_UP_HOSTS] - places[at % MADE_UP_HOSTS], 500));
    return ms;
}

static double anywhere(modelled_crowd *crowd)
{
    return random_between(&crowd->random, 0.1, 0.9) * CROWD_SIDE_METRES;
}

void crowd_init(modelled_crowd *crowd, latency_matrix latencies, uint64_t seed)
{
    *crowd = (modelled_crowd){.random = random_stream(seed, 0)};
    g_autofree double *made_up = latencies.hosts ? NULL : make_up_latencies(&crowd->random);
    latencies = made_up ? (latency_matrix){.ms = made_up, .hosts = MADE_UP_HOSTS} : latencies;
    uint32_t sites[CROWD_REGIONS];
    choose_sites(latencies, sites);
    for (int site = 1; site < CROWD_REGIONS; site++)
        crowd->log_ms[site] = round(latencies.ms[sites[site] * latencies.hosts + sites[0]]);
    for (uint32_t host = 0; host < latencies.hosts; host++)
        add_host(crowd, latencies.ms + host * latencies.hosts, sites, 1.0 / latencies.hosts);

    /* Their sizes follow Zipf's law, as towns' do. */
    double harmonic = 0;
    for (int index = 0; index < CROWD_HOT_SPOTS; index++)
        harmonic += 1.0 / (index + 1);
    for (int index = 0; index < CROWD_HOT_SPOTS; index++) {
        hot_spot *spot = &crowd->spots[index];
        spot->x = anywhere(crowd);
        spot->y = anywhere(crowd);
        spot->goal_x = spot->x;
        spot->goal_y = spot->y;
        spot->radius = random_between(&crowd->random, 250, 600);
        spot->share = share_in_hot_spots / (index + 1) / harmonic;
    }
}

void crowd_drop_requirements(modelled_crowd *crowd)
{
    crowd->cohorts.count = 1;
    crowd->cohorts.items[0] = (cohort){.needs.is_stated = true, .share = 1, .regions = 1};
}

static void spread(double centre, double radius, double *weights)
{
    double total = 0;
    for (int row = 0; row < WORLD_CELLS; row++) {
        double away = ((row + 0.5) * CROWD_SIDE_METRES / WORLD_CELLS - centre) / radius;
        weights[row] = fabs(away) < 4 ? exp(-away * away / 2) : 0;
        total += weights[row];
    }
    for (int row = 0; row < WORLD_CELLS; row++)
        weights[row] /= total;
}

static void add_spot(modelled_crowd *crowd, const hot_spot *spot, double share)
{
    double across[WORLD_CELLS];
    double along[WORLD_CELLS];
    spread(spot->x, spot->radius, across);
    spread(spot->y, spot->radius, along);
    for (int row = 0; row < WORLD_CELLS; row++) {
        for (int column = 0; along[row] > 0 && column < WORLD_CELLS; column++)
            crowd->shares[row * WORLD_CELLS + column] += share * along[row] * across[column];
    }
}

void crowd_advance(modelled_crowd *crowd, double seconds, double gathered)
{
    static const hot_spot gathering = {
        .x = GATHERING_X, .y = GATHERING_Y, .radius = GATHERING_RADIUS / 2.0};
    double scattered = (1 - gathered) * (1 - share_in_hot_spots) / (WORLD_CELLS * WORLD_CELLS);
    for (int cell = 0; cell < WORLD_CELLS * WORLD_CELLS; cell++)
        crowd->shares[cell] = scattered;
    add_spot(crowd, &gathering, gathered);
    for (int index = 0; index < CROWD_HOT_SPOTS; index++) {
        hot_spot *spot = &crowd->spots[index];
        double left = hypot(spot->goal_x - spot->x, spot->goal_y - spot->y);
        if (left <= walking_speed * seconds) {
            spot->goal_x = anywhere(crowd);
            spot->goal_y = anywhere(crowd);
        } else {
            spot->x += (spot->goal_x - spot->x) * walking_speed * seconds / left;
            spot->y += (spot->goal_y - spot->y) * walking_speed * seconds / left;
        }
        add_spot(crowd, spot, (1 - gathered) * spot->share);
    }
}
