#include "runtime/base/host.h"

namespace moka::host {
namespace {

void printThroughHook(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintfHook(stream, format, arguments);
  va_end(arguments);
}

}  // namespace

void print(FILE* stream, std::string_view text) {
  if (text.empty()) return;
  if (vfprintfHook != nullptr && (stream == stdout || stream == stderr)) {
    return printThroughHook(stream, "%.*s", static_cast<int>(text.size()), text.data());
  }
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace moka::host
