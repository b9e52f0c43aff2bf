#ifndef CUDA_TIDY_FIXITS_EDIT_FRESHNAMES_H
#define CUDA_TIDY_FIXITS_EDIT_FRESHNAMES_H

#include "fixits/edit/SourceText.h"
#include "fixits/edit/UnitText.h"

namespace cudatidy {

/// Hands out names that hide nothing that a function uses, and that no macro of
/// any build names.
class FreshNames {
public:
  FreshNames(const clang::FunctionDecl &Function, SourceText &Source,
             UnitText &Unit);

  /// The first of \p Wishes that is free, or else the first with a number.
  std::string take(llvm::ArrayRef<llvm::StringRef> Wishes);

private:
  UnitText &Unit;
  llvm::StringSet<> Taken;
};

} // namespace cudatidy

#endif
