#include "scene.h"

#include <signal.h>

int main(int count, char **arguments)
{
    signal(SIGPIPE, SIG_IGN);
    const char *part = count > 1 ? arguments[1] : "";
    if (strcmp(part, "cluster") == 0)
        return run_rules(3) + run_comparison(3, 4) + run_failures(3);
    if (strcmp(part, "slow") == 0)
        return run_comparison(1, 10) + run_slow_failures();
    return run_rules(0) + run_rules(1) + run_comparison(1, 1) + run_failures(1) + run_refusals();
}
