cmake_minimum_required(VERSION 3.25)
project(flags C)

find_package(Throng REQUIRED)
throng_add_game(flags SOURCES server.c BOTS bots.c)
