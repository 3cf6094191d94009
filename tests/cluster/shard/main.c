/* The game API, through a real director, nodes, mirror and clients. */
#include "trial.h"

int main(void)
{
    return run_field_tests() | run_entity_tests() | run_query_tests() | run_event_tests() |
           run_player_tests() | run_clock_tests() | run_old_world_tests() | run_area_tests();
}
