cmake_minimum_required(VERSION 3.25)
project(siege C)

find_package(Throng REQUIRED)
throng_add_game(siege SOURCES server.c)
