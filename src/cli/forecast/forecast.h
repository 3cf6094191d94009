/* What the `throng forecast` commands share. */
#pragma once

#include "cli/command.h"
#include "forecast/report/findings.h"

int forecast_backtest_command(int argc, char **argv);
int forecast_plan_command(int argc, char **argv);
int forecast_predict_command(int argc, char **argv);
int forecast_serve_command(int argc, char **argv);
int forecast_spatial_command(int argc, char **argv);
int forecast_train_command(int argc, char **argv);

enum { FORECAST_MOST_SECONDS = 366 * 86400 };

/* call.c */

/* A call that reads a history. Start from all zeroes. */
typedef struct forecast_call {
    bool of_positions; /* It reads no series, and so lacks the flags that choose one. */
    bool only_reads;   /* It has none of the flags for models and results. */
    char *time, *value, *by, *sum, *only, *dates, *decimal, *report_path;
    double step_s; /* 0 without --step. */
    gint64 seed;
    gboolean as_json;

    const char *path; /* NULL if no file was given. */
    series_list histories;
    report *page; /* NULL without --report. */
} forecast_call;

/* Reads the shared flags and the command's own. Returns false after printing what was wrong. */
bool forecast_parse(forecast_call *call, const command_usage *usage, const GOptionEntry *own_flags,
                    int argc, char **argv);
date_order forecast_date_order(const forecast_call *call);
bool forecast_begin_report(forecast_call *call, const char *title, throng_error *error);
/* Begins the report, and reads the file. `step_s` is the step to use without --step, or 0. */
bool forecast_begin(forecast_call *call, const char *title, double step_s, throng_error *error);
/* Fails, with the remedy, if the file gave more than one series. */
bool forecast_need_one(const forecast_call *call, throng_error *error);

/* Adds its findings to `result` and to the report. */
typedef bool forecast_study(const forecast_call *call, const series *counts, const void *settings,
                            json_t *result, throng_error *error);
/* The result for the one series, or with --by {"series": [...]}. NULL on failure. */
json_t *forecast_study_each(const forecast_call *call, forecast_study *study, const void *settings,
                            throng_error *error);
/* Prints the result, which it takes, and writes the report; or with none prints the error. Returns
   the exit code. */
int forecast_finish(const forecast_call *call, json_t *result, throng_error *error);
void forecast_release(forecast_call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(forecast_call, forecast_release)

/* Leaves `result` alone if `text` is NULL. Returns false after printing what was wrong. */
bool forecast_parse_predictor(const char *text, uint32_t *result);
