#include "base/random.h"

#include <math.h>

double random_normal(rng *random)
{
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}
