#ifndef CUDA_TIDY_TOOL_SUPPORT_PROGRESS_H
#define CUDA_TIDY_TOOL_SUPPORT_PROGRESS_H

#include "llvm/Support/raw_ostream.h"

namespace cudatidy {

/// A count of finished files that stays on one line of a terminal, and leaves
/// no trace. Elsewhere it prints nothing.
class Progress {
public:
  explicit Progress(size_t Total)
      : Total(Total), Shown(Total > 0 && llvm::errs().has_colors()) {
    print();
  }
  ~Progress() {
    if (Shown)
      llvm::errs() << ClearLine;
  }

  void advance() {
    ++Done;
    print();
  }

private:
  static constexpr const char *ClearLine = "\r\x1b[K";

  void print() const {
    if (Shown)
      llvm::errs() << ClearLine << "Analysing: " << Done << " of " << Total;
  }

  size_t Total;
  size_t Done = 0;
  bool Shown;
};

} // namespace cudatidy

#endif
