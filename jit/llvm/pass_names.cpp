// A file of its own, because PassBuilder.h is slow to compile.
#include "jit/llvm/pass_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Passes/PassBuilder.h>

namespace moka::jit::top_tier {

std::string describePasses() {
  std::string listing;
  llvm::raw_string_ostream stream(listing);
  llvm::PassBuilder().printPassNames(stream);

  // The listing has headings, each followed by indented names.
  std::string text = "The passes are:";
  bool isWanted = false;
  for (llvm::StringRef line : llvm::split(listing, '\n')) {
    if (!line.starts_with(" ")) {
      isWanted = line.contains("passes") && !line.contains("Machine");
      if (isWanted) text += "\n" + line.str();
    } else if (isWanted) {
      text += " " + line.trim().split('<').first.str();
    }
  }
  return text;
}

}  // namespace moka::jit::top_tier
