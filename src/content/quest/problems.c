#include "content/quest/problems.h"

#include "base/error.h"

enum { MOST_PROBLEMS = 1000 };

__attribute__((format(printf, 4, 0))) static void
add(quest_problems *problems, uint32_t line, bool warning, const char *format, va_list arguments)
{
    /* The first error is kept, however many warnings came before it. */
    bool first_error = !warning && problems->errors++ == 0;
    if (problems->found.count >= MOST_PROBLEMS && !first_error)
        return;
    throng_quest_problem *place = ARRAY_PUSH(problems->found);
    for (; place > problems->found.items && place[-1].line > line; place--)
        *place = place[-1];
    *place = (throng_quest_problem){
        .line = line, .warning = warning, .message = g_strdup_vprintf(format, arguments)};
}

void quest_error(quest_problems *problems, uint32_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(problems, line, false, format, arguments);
    va_end(arguments);
}

void quest_warning(quest_problems *problems, uint32_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(problems, line, true, format, arguments);
    va_end(arguments);
}

void quest_yaml_error(quest_problems *problems, const throng_error *error)
{
    char *rest;
    uint32_t line = strtoul(error->message + 1, &rest, 10);
    quest_error(problems, line, "%s", rest + strspn(rest, ": "));
}

bool quest_problems_deliver(quest_problems *problems, const throng_quest_zone_options *options,
                            throng_error *error)
{
    bool sound = true;
    for (uint32_t index = 0; index < problems->found.count; index++) {
        const throng_quest_problem *problem = &problems->found.items[index];
        if (options->problem)
            options->problem(options->context, problem);
        if (sound && !problem->warning) {
            sound = error_set(error, THRONG_INVALID, "%s", problem->message);
            if (problem->line)
                error_prefix(error, "%s:%u", options->file, problem->line);
            else
                error_prefix(error, "%s", options->file);
        }
        g_free((char *)problem->message);
    }
    free(problems->found.items);
    return sound;
}
