// Reads and parses boot classes on a spare processor, before the program asks for them. That is two thirds of the work
// of loading them. It has no other effect: a class is loaded only when it is asked for.
#pragma once

#include <optional>

#include "runtime/classfile/parser.h"
#include "runtime/link/boot_image.h"

namespace moka::read_ahead {

// Lists the boot loader's classes from the JDK's image in the order of their loading, as lines of "MODULE/CLASS".
std::string listLoadedClasses(size_t mostLines);

// Starts a thread that works through such a list. Call it at most once, before any Java code runs.
void start(std::string list);

struct ReadClass {
  boot_image::ClassFile file;
  ParsedClass parsed;
};

// Returns the class if it is ready, and only once. It never waits.
std::optional<ReadClass> take(std::string_view module, std::string_view name);

}  // namespace moka::read_ahead
