#ifndef CUDA_TIDY_CHECKS_CHECKINFO_H
#define CUDA_TIDY_CHECKS_CHECKINFO_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <memory>

namespace clang::tidy {
class ClangTidyCheck;
class ClangTidyCheckFactories;
class ClangTidyContext;
} // namespace clang::tidy

namespace cudatidy {

enum class CheckKind : uint8_t {
  Fault,        ///< Names an input that breaks the kernel.
  Doubt,        ///< Names what must hold and is not proved.
  Optimisation, ///< The kernel is right, and could be faster.
};

/// From the gravest to the least.
inline constexpr CheckKind AllKinds[] = {CheckKind::Fault, CheckKind::Doubt,
                                         CheckKind::Optimisation};

/// What reports and `--fail-on` call the findings of \p Kind.
inline llvm::StringRef severityOf(CheckKind Kind) {
  constexpr llvm::StringLiteral Names[] = {"fault", "unproven", "optimisation"};
  return Names[static_cast<size_t>(Kind)];
}

using CheckFactory = std::unique_ptr<clang::tidy::ClangTidyCheck>(
    llvm::StringRef Name, clang::tidy::ClangTidyContext *Context);

/// The name and the value of a check's option; unused if the name is empty.
using OptionSetting = std::pair<llvm::StringRef, llvm::StringRef>;

struct FixVariant {
  llvm::StringRef Label;
  OptionSetting Settings[2];
};

/// All that the rest of the product knows of a check.
struct CheckInfo {
  llvm::StringRef Name;
  CheckKind Kind = CheckKind::Optimisation;
  CheckFactory *Create = nullptr;
  /// It reads the option `UnsafeFixes`, which `--unsafe-fixes` sets.
  bool HasUnsafeFixes = false;
  /// Its fix of a helper or template holds only for the uses that it has
  /// judged.
  bool FixNeedsEveryUse = false;
  /// The other forms of its fix that `validate` tries.
  llvm::ArrayRef<FixVariant> Variants;
  /// Its fix is proved only for the pointers that the program passes.
  bool FixRestsOnLaunches = false;
  /// It also runs on a file that is read only because it leads to a launch.
  bool IsOfHostCode = false;
};

/// Sorted by name.
llvm::ArrayRef<CheckInfo> allChecks();

/// The entry of \p Name, or a blank one: a stored finding may have any name.
CheckInfo checkNamed(llvm::StringRef Name);

void addCheckFactories(clang::tidy::ClangTidyCheckFactories &Factories);

inline constexpr llvm::StringLiteral BrokenAssumptionCheckName =
    "cuda-broken-assumption";

} // namespace cudatidy

#endif
