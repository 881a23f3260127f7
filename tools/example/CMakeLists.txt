cmake_minimum_required(VERSION 3.20)
project(headroom LANGUAGES C)

find_package(fleetcast 0.1 REQUIRED)
add_executable(headroom headroom.c)
target_link_libraries(headroom PRIVATE fleetcast::fleetcast m)
