#include "base/progress.h"

#include "base/clock.h"

#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30, REDRAW_US = 100000 };

void progress_show(progress *bar, double fraction)
{
    uint64_t now_us = clock_monotonic_us();
    if (now_us - bar->drawn_us < REDRAW_US)
        return;
    bar->drawn_us = now_us;
    if (!isatty(STDERR_FILENO))
        return;
    char cells[WIDTH + 1] = {0};
    for (int cell = 0; cell < WIDTH; cell++)
        cells[cell] = cell < fraction * WIDTH ? '#' : '.';
    fprintf(stderr, "\r%s [%s] %3.0f%%\033[K", bar->label, cells, fraction * 100);
}

void progress_callback(void *bar, double fraction)
{
    progress_show(bar, fraction);
}

void progress_clear(progress *bar)
{
    if (bar->drawn_us && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    bar->drawn_us = 0;
}
