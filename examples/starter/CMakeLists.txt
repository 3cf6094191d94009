cmake_minimum_required(VERSION 3.25)
project(starter C)

find_package(Throng REQUIRED)
throng_add_game(starter SOURCES server.c)

enable_testing()
throng_add_test(starter-test GAME starter SOURCES test.c)
