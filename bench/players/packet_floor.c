/* Prints the packet floor in microseconds. Usage: packet_floor PLAYERS SNAPSHOT_BYTES */
#include "bench/packet_floor.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    printf("%f\n", packet_floor_us(strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10)));
    return 0;
}
