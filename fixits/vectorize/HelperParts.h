#ifndef CUDA_TIDY_FIXITS_VECTORIZE_HELPERPARTS_H
#define CUDA_TIDY_FIXITS_VECTORIZE_HELPERPARTS_H

#include "fixits/edit/Helper.h"
#include "fixits/vectorize/Plan.h"
#include <set>

namespace cudatidy {

/// The names of the helper that one fix spells, and so the parts that it needs.
class HelperUse {
public:
  HelperUse(const Plan &Rewrite, UnitText &Words)
      : Rewrite(Rewrite), Shared(*Rewrite.Work->holder(),
                                 Rewrite.Options.HelperNamespace, Words) {}

  /// \p Name with its namespace.
  std::string qualified(llvm::StringRef Name) {
    return Shared.qualified(member(Name));
  }
  std::string member(llvm::StringRef Name) {
    return *Names.emplace(Name).first;
  }
  /// The edits that put the parts in front of the kernel.
  llvm::Expected<Edits> define();

private:
  const Plan &Rewrite;
  Helper Shared;
  std::set<std::string> Names;
};

/// `Ldcs` for `__ldcs`.
std::string nameOfHint(llvm::StringRef Intrinsic);

} // namespace cudatidy

#endif
