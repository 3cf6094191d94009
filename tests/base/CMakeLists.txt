throng_test(base SOURCES test_base.c LINKS throng_base)
throng_test(yaml SOURCES test_yaml.c LINKS throng_base)
throng_test(sheet SOURCES test_sheet.c LINKS throng_sheet)
