// Compiled once for each compiler and mode, since reading it is much of the time that a test's file takes.
#include <netreckon.hpp>
