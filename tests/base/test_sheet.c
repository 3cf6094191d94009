#include "base/sheet.h"
#include "test.h"

#include <glib.h>
#include <unistd.h>

static const char *const x_names[] = {"x", NULL};

/* Adds up column x. Returns false if anything is refused. */
static bool sum_of_x(const char *text, double *sum, throng_error *error)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("sheet-XXXXXX.csv", &path, NULL));
    g_file_set_contents(path, text, -1, NULL);
    sheet *table = sheet_read_file(path, error);
    unlink(path);
    assert_non_null(table);
    const sheet_row *header = sheet_find_header(table, x_names, error);
    bool good = header != NULL;
    *sum = 0;
    for (const sheet_row *row = header; good && ++row < table->rows + table->count;) {
        double value = 0;
        good =
            sheet_to_number(table, row, sheet_find_column(header, x_names), 0, 1e6, &value, error);
        *sum += value;
    }
    sheet_free(table);
    return good;
}

TEST(every_way_of_saving_gives_the_same_numbers)
{
    const char *const texts[] = {
        "name,x\nNew York,1.5\nLos Angeles,2.125",
        "\xef\xbb\xbfX;name\r\n1,5;a\r\n;\r\n2,125;b\r\n",
        "Players, by town\n\nname\t x \n\"a, b\"\t1.5\nc\t2.125\n",
        "name,x\na,1.5\nb,2.125\nTotal,3.625\n",
        "name   x\na      1.5\nb      2.125\n",
        "name,x,\r\"two\nlines\",1.5,\rb,2125e-3,\r",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++) {
        double sum;
        assert_true(sum_of_x(texts[index], &sum, NULL));
        assert_true(sum == 3.625);
    }
}

TEST(refusals_name_the_line_and_the_cause)
{
    const char *const cases[][2] = {
        {"x,y\n1,2\n\n2x,3\n", ".csv:4: column 1 is '2x'"},
        {"x;y\n1,234;2\n", ".csv:2: column 1 is '1,234'; write a plain number"},
        {"y,x\n1\n", ".csv:2: column 2 is ''"},
        {"x\nnan\n", ".csv:2: column 1 is nan; use 0 to"},
        {"a,b\n1,2\n", "a column named x"},
        {"", "a column named x"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        double sum;
        throng_error error;
        assert_false(sum_of_x(cases[index][0], &sum, &error));
        assert_contains(error.message, cases[index][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_numbers),
        cmocka_unit_test(refusals_name_the_line_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
