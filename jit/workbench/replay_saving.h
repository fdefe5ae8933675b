// Saves one compilation for moka-opt --replay, in the folder of -XX:SaveReplays.
#pragma once

#include "jit/ir/trace.h"
#include "jit/policy/compiler_events.h"
#include "jit/replay/replay_file.h"

namespace moka::jit::workbench {

class ReplaySaver {
 public:
  // Makes the folder, and checks that it can be written.
  static Checked<> prepareFolder();

  // The graph must have a trace, and no node yet.
  explicit ReplaySaver(const NewCompilation& compilation);

  void onParsed();
  // Writes the file. There is no image if the compiler has given up. Only the first call after onParsed() counts.
  void onEnded(const CodeImage* image);

 private:
  Graph& graph_;
  RecordedOracle& oracle_;
  std::string path_;
  replay::Replay replay_;
};

}  // namespace moka::jit::workbench
