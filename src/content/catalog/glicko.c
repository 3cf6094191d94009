#include "content/catalog/glicko.h"

#include <math.h>

static double square(double value)
{
    return value * value;
}

double glicko_damping(double deviation)
{
    return 1 / sqrt(1 + 3 * square(deviation / GLICKO_SCALE / M_PI));
}

double glicko_chance(double lead, double deviation)
{
    return 1 / (1 + exp(-glicko_damping(deviation) * lead / GLICKO_SCALE));
}

double glicko_lead(double chance, double deviation)
{
    return log(chance / (1 - chance)) * GLICKO_SCALE / glicko_damping(deviation);
}

/* The log of the new volatility squared is the root of this. */
typedef struct volatility_equation {
    double improvement_squared, variance, old_root, tau;
} volatility_equation;

static double residual(const volatility_equation *equation, double root)
{
    double total = equation->variance + exp(root);
    return exp(root) * (equation->improvement_squared - total) / (2 * square(total)) -
           (root - equation->old_root) / square(equation->tau);
}

/* By the Illinois method. */
static double solve_volatility(const volatility_equation *equation)
{
    double kept = equation->old_root;
    double latest = kept - equation->tau;
    if (equation->improvement_squared > equation->variance) {
        latest = log(equation->improvement_squared - equation->variance);
    } else {
        while (residual(equation, latest) < 0)
            latest -= equation->tau;
    }
    double at_kept = residual(equation, kept);
    double at_latest = residual(equation, latest);
    while (fabs(latest - kept) > 1e-6) {
        double next = kept + (kept - latest) * at_kept / (at_latest - at_kept);
        double at_next = residual(equation, next);
        if (at_next * at_latest <= 0) {
            kept = latest;
            at_kept = at_latest;
        } else {
            at_kept /= 2;
        }
        latest = next;
        at_latest = at_next;
    }
    return exp(kept / 2);
}

glicko glicko_update(glicko player, const glicko_game *games, size_t count, double tau)
{
    double information = 0;
    double surprise = 0;
    for (const glicko_game *game = games; game < games + count; game++) {
        double damping = glicko_damping(game->opponent.deviation);
        double chance =
            glicko_chance(player.rating - game->opponent.rating, game->opponent.deviation);
        information += square(damping) * chance * (1 - chance);
        surprise += damping * (game->outcome - chance);
    }
    /* An upset across thousands of points would otherwise send the volatility to infinity. */
    information = fmax(information, 0.01);
    double doubt = square(player.deviation / GLICKO_SCALE);
    double volatility = solve_volatility(
        &(volatility_equation){.improvement_squared = square(surprise / information),
                               .variance = doubt + 1 / information,
                               .old_root = 2 * log(player.volatility),
                               .tau = tau});
    double variance = 1 / (1 / (doubt + square(volatility)) + information);
    return (glicko){.rating = player.rating + GLICKO_SCALE * variance * surprise,
                    .deviation = GLICKO_SCALE * sqrt(variance),
                    .volatility = volatility};
}
