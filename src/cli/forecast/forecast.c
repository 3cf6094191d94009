#include "cli/forecast/forecast.h"

#include "cli/commands.h"

int forecast_command(int argc, char **argv)
{
    static const command commands[] = {
        {"backtest", "Score every predictor on a history of player counts",
         forecast_backtest_command},
        {"train", "Learn from a history, and save the model", forecast_train_command},
        {"predict", "Forecast the coming hours, with bands", forecast_predict_command},
        {"plan", "Compare ways to provide servers, and schedule the coming days",
         forecast_plan_command},
        {"serve", "Scale Agones fleets ahead of their players", forecast_serve_command},
        {"spatial", "Forecast where in a world the crowd will be", forecast_spatial_command},
        {0},
    };
    return command_dispatch("throng forecast", commands, argc, argv);
}
