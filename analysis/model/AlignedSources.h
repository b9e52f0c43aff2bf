#ifndef CUDA_TIDY_ANALYSIS_MODEL_ALIGNEDSOURCES_H
#define CUDA_TIDY_ANALYSIS_MODEL_ALIGNEDSOURCES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace cudatidy {

/// What the user vouches for: functions and members that yield aligned memory.
class AlignedSources {
public:
  /// Reads a list such as `pool_alloc=128;Tensor::data_ptr`.
  static llvm::Expected<AlignedSources> parse(llvm::StringRef List);

  /// The alignment promised for a function or member, or 0. \p Name is
  /// qualified, unless a missing header left it unresolved.
  unsigned alignmentOf(llvm::StringRef Name, bool Resolved = true) const;
  bool empty() const { return Entries.empty(); }

private:
  struct Entry {
    std::string Name;
    unsigned Alignment;
  };
  std::vector<Entry> Entries;
};

} // namespace cudatidy

#endif
