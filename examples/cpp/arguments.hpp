#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>

/// A number from the command line, which must be from `least` to `most`.
inline double number(const char *name, const char *text, double least, double most) {
    char *end;
    const double value = std::strtod(text, &end);
    if (end != text && !*end && value >= least && value <= most) return value;
    throw std::runtime_error(std::string(name) + " is '" + text + "', and must be from " + std::to_string(int(least)) +
                             " to " + std::to_string(int(most)));
}
