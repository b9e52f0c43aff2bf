#ifndef CUDA_TIDY_FIXITS_PLAN_KERNELUSES_H
#define CUDA_TIDY_FIXITS_PLAN_KERNELUSES_H

#include "analysis/unit/Analysis.h"
#include "fixits/edit/UnitText.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/TinyPtrVector.h"

namespace cudatidy {

/// The call that names the kernel: the launch itself, or a wrapper's call.
const clang::CallExpr *launchSite(const Launch &Form);

/// Where a unit names and launches its kernels. Each table is made for all
/// kernels when first needed, since a search for each would take quadratic
/// time.
class KernelUses {
public:
  explicit KernelUses(Analysis &Unit) : Unit(Unit), Words(Unit.context()) {}

  UnitText &text() { return Words; }

  struct Mention {
    const clang::Expr *Name;
    /// Null outside functions.
    const clang::FunctionDecl *User;
    /// Null unless it names the callee of a call.
    const clang::CallExpr *Call;
  };

  /// The uses of a kernel, other than in queries, of a field of the user's, or
  /// of any instantiation of another function.
  llvm::ArrayRef<Mention> mentionsOf(const clang::ValueDecl &Named);
  /// A mention of \p Kernel that is neither a known launch nor a query, if any.
  clang::SourceLocation escapeOf(const clang::FunctionDecl &Kernel);
  /// Whether the site of \p Form, as it is written, also starts other kernels.
  bool isShared(const Launch &Form);
  /// Whether an overload or a specialisation has the name of \p Kernel.
  bool hasNamesake(const clang::FunctionDecl &Kernel);

  /// The places where the name of \p Named stands in code that this parse
  /// leaves out, and that the host pass or another build may see. Of a local
  /// variable, those in its function.
  llvm::SmallVector<clang::SourceLocation, 1>
  unseenPlacesOf(const clang::NamedDecl &Named);
  /// The first such place for \p Function, or for a template that names it.
  clang::SourceLocation findUnseenUse(const clang::FunctionDecl &Function);

  /// Refuses, with \p Advice after the reason, unless \p Kernel is launched and
  /// has no use but those launches.
  llvm::Error checkLaunchesAreSeen(const clang::FunctionDecl &Kernel,
                                   llvm::StringRef Advice = "");

  bool isFollowedBy(clang::SourceLocation Place,
                    clang::tok::TokenKind Kind) const;

  /// What the parse has made of the names that are written.
  struct WrittenNames {
    /// For each name that it sees, the templates that hold it.
    llvm::DenseMap<clang::SourceLocation,
                   llvm::TinyPtrVector<const clang::NamedDecl *>>
        Places;
    llvm::DenseMap<clang::DeclarationName,
                   llvm::SmallDenseSet<const clang::Decl *, 1>>
        Kernels;
  };

private:
  clang::SourceLocation placeOf(const Launch &Form) const;
  const WrittenNames &written();
  /// Of a file that another unit parses, only its launches are known.
  bool isSeenByOtherUnit(clang::SourceLocation Place);

  Analysis &Unit;
  UnitText Words;
  std::optional<WrittenNames> Written;
  /// By first declaration.
  std::optional<
      llvm::DenseMap<const clang::Decl *, llvm::SmallVector<Mention, 1>>>
      Mentions;
  /// The kernels, as they are written, that each site starts.
  std::optional<llvm::DenseMap<clang::SourceLocation,
                               llvm::SmallDenseSet<const clang::Decl *, 2>>>
      Started;
};

} // namespace cudatidy

#endif
