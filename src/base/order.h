/* For qsort and its like. */
#pragma once

/* Smallest first. None may be not-a-number. */
static inline int order_doubles(const void *first, const void *second)
{
    double left = *(const double *)first;
    double right = *(const double *)second;
    return (left > right) - (left < right);
}
