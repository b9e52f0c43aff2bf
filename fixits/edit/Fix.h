// What every rewrite hands back: edits, or the reason why there are none.

#ifndef CUDA_TIDY_FIXITS_EDIT_FIX_H
#define CUDA_TIDY_FIXITS_EDIT_FIX_H

#include "clang/AST/Stmt.h"
#include "llvm/Support/Error.h"
#include <vector>

namespace cudatidy {

/// Replaces the characters from Begin up to End, both places in a file.
struct SourceEdit {
  clang::SourceLocation Begin;
  clang::SourceLocation End;
  std::string Text;

  bool operator==(const SourceEdit &) const = default;
};

using Edits = std::vector<SourceEdit>;

/// Why a rewrite is not offered. The reason is a clause that can follow
/// "no fix: ".
class Refusal : public llvm::ErrorInfo<Refusal> {
public:
  Refusal(clang::SourceLocation Location, std::string Reason)
      : Location(Location), Reason(std::move(Reason)) {}

  void log(llvm::raw_ostream &Out) const override { Out << Reason; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  clang::SourceLocation Location;
  std::string Reason;
  static inline char ID = 0;
};

inline llvm::Error refuse(clang::SourceLocation Location,
                          const llvm::Twine &Reason) {
  return llvm::make_error<Refusal>(Location, Reason.str());
}

inline llvm::Error refuse(const clang::Stmt *Place, const llvm::Twine &Reason) {
  return refuse(Place->getBeginLoc(), Reason);
}

} // namespace cudatidy

#endif
