// One destination of -Xlog: a standard stream or a rotating file, and the decorations of its lines.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/base/result.h"

namespace moka::log {

class Output {
 public:
  explicit Output(std::string_view name);

  const std::string& name() const { return name_; }  // "stdout", "stderr", or "file=" and a path.

  // Chooses what precedes each line, from a list such as "time,tags". An empty list gives uptime, level and tags.
  Checked<> setDecorators(std::string_view list);
  // Applies a list such as "filecount=3,filesize=1m".
  Checked<> setRotation(std::string_view options);
  // Opens the file, if this output is one. With rotation, an existing file is archived first.
  Checked<> open();

  // Writes one line: the decorations, and then the message.
  void write(std::string_view level, std::string_view tags, std::string_view message);

  uint32_t tags = 0;  // A bit for each Tag that goes here.

 private:
  bool openFile(const char* mode);
  void writeToFile(std::string_view line);
  void archive();
  void warnOnce(int error);

  std::string name_;
  // A bit for each chosen row of kDecorators.
  uint32_t decorators_ = 0;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};  // Null for a standard stream.
  std::string path_;
  size_t written_ = 0;  // The bytes written to the active file.
  bool hasWarned_ = false;
  size_t fileCount_ = 5;  // How many archived files to keep. Zero turns rotation off.
  size_t fileSize_ = size_t{20} << 20;
};

}  // namespace moka::log
