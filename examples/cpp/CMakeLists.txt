cmake_minimum_required(VERSION 3.18)
project(ball CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(netreckon 1.1 REQUIRED)
find_package(box2d 2.4 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(enet REQUIRED IMPORTED_TARGET libenet)

add_library(game STATIC game.cpp match.cpp transport.cpp)
target_link_libraries(game PUBLIC netreckon::netreckon box2d::box2d PkgConfig::enet)

foreach(program server client)
    add_executable(ball_${program} ${program}.cpp)
    target_link_libraries(ball_${program} PRIVATE game)
endforeach()
