#ifndef CUDA_TIDY_ANALYSIS_MODEL_NAMEPATTERN_H
#define CUDA_TIDY_ANALYSIS_MODEL_NAMEPATTERN_H

#include "llvm/Support/GlobPattern.h"
#include <memory>
#include <string>

namespace cudatidy {

/// A glob for the name of a declaration, with as much of its scope as the user
/// cares to write: `hidden`, `Config::*_size`, `Tensor::{data,raw}`.
class NamePattern {
public:
  static llvm::Expected<NamePattern> parse(llvm::StringRef Text);

  bool matches(llvm::StringRef Qualified) const;

private:
  /// The glob points into it.
  std::shared_ptr<const std::string> Text;
  llvm::GlobPattern Glob;
};

/// The entries of an option: what stands between `;` and line ends, without
/// blanks around it and without comments, which begin with `#`.
llvm::SmallVector<llvm::StringRef> entriesOf(llvm::StringRef List);

} // namespace cudatidy

#endif
