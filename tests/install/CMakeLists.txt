# A user's project, which gets netreckon in the way that VIA names, builds the scenario with each library, and ships it.
# docs/install.md quotes it.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-ffp-contract=off)

if(VIA STREQUAL "package")
    find_package(netreckon 1.1 REQUIRED)
elseif(VIA STREQUAL "later_package")
    find_package(netreckon 2.0 REQUIRED)
elseif(VIA STREQUAL "subdirectory")
    add_subdirectory("${CHECKOUT}" netreckon)
else()
    include(FetchContent)
    FetchContent_Declare(netreckon SOURCE_DIR "${CHECKOUT}")
    FetchContent_MakeAvailable(netreckon)
endif()

add_executable(game scenario.cpp)
target_link_libraries(game PRIVATE netreckon::netreckon)

add_executable(with_static scenario.c)
target_link_libraries(with_static PRIVATE netreckon::static)

# Install the game, and the library with it.
install(TARGETS game RUNTIME DESTINATION bin)
install(IMPORTED_RUNTIME_ARTIFACTS netreckon::netreckon LIBRARY DESTINATION lib RUNTIME DESTINATION bin)

# Have the game look for the library there, wherever the folder is moved to.
set_target_properties(game PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

# The other usual way to ship a library is to copy its file.
add_custom_command(TARGET game POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E make_directory copied
    COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_SONAME_FILE:netreckon::netreckon>" copied VERBATIM)
file(GENERATE OUTPUT target_file.txt CONTENT "$<TARGET_FILE_NAME:netreckon::netreckon>")
