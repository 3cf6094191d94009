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
    sheet *table = sheet_read_file(path, x_names, error);
    unlink(path);
    bool good = table != NULL;
    *sum = 0;
    for (uint32_t index = 0; good && index < table->count; index++) {
        double value = 0;
        good = sheet_to_number(table, &table->rows[index],
                               sheet_find_column(&table->header, x_names), 0, 1e7, &value, error);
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
        "x\n1,5\n2,125\n",
        "x\nname,x\n\"a;b\",1.5\nc;d,2.125\n",
        "sep=;\n\"Big\" towns, by x\nname;x\na;1,5\n# more\nName;X\nb;2,125\n",
        "| name | x |\n|---|--:|\n| a | 1.5 |\n| b | 2.125 |\n",
        "# x y\n1.5 7\n2.125 8\n",
        "a,\"b\n(2020)\",x\n0,7,1.5\n0,8,2.125\n",
        "name,kind,x\na,town,1.5\nTotal,town,2.125\n",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++) {
        double sum;
        assert_true(sum_of_x(texts[index], &sum, NULL));
        assert_true(sum == 3.625);
    }
}

TEST(one_number_shows_how_its_column_parts_thousands)
{
    const char *const texts[] = {
        "x,y\n\"1,234\",0\n\"1,000,000\",0\n",
        "x;y\n1.234;0\n1.000.000;0\n",
        "x;y\n1 233,5;0\n1'000'000.5;0\n",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++) {
        double sum;
        assert_true(sum_of_x(texts[index], &sum, NULL));
        assert_true(sum == 1001234);
    }
}

TEST(written_text_is_no_formula_and_reads_back_whole)
{
    const char *const texts[] = {"=1+1", "@a", "-2", "'=3", "'tis", "a, \"b\"\nc"};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++) {
        char written[64] = "x,y\n";
        FILE *out = fmemopen(written, sizeof written, "a");
        sheet_write_text(out, texts[index]);
        fclose(out);
        assert_null(strchr("=+-@", written[strlen("x,y\n\"")]));
        sheet *table = sheet_parse("a.csv", written, x_names, NULL);
        assert_string_equal(sheet_text(table->rows, 0), texts[index]);
        sheet_free(table);
    }
}

TEST(refusals_name_the_line_and_the_cause)
{
    const char *const cases[][2] = {
        {"x,y\n1,2\n\n2x,3\n", ".csv:4: column 1 is '2x'"},
        {"x;y\n1,234;2\n", ".csv:2: column 1 is '1,234', which could have thousands"},
        {"x;y\n1.234;2\n", ".csv:2: column 1 is '1.234', which could have thousands"},
        {"name,x\na,1,234\n", ".csv:2: the row has 3 cells, and the header 2"},
        {"x,name\n1,\"a\n2,b\n", ".csv:2: a cell begins with a quote"},
        {"x,name\n1,\"a\" b\n2,\"c\"\n", ".csv:2: a cell begins with a quote"},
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
        cmocka_unit_test(one_number_shows_how_its_column_parts_thousands),
        cmocka_unit_test(written_text_is_no_formula_and_reads_back_whole),
        cmocka_unit_test(refusals_name_the_line_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
