#ifndef CUDA_TIDY_TOOL_LINT_PLAUSIBLEARGUMENTS_H
#define CUDA_TIDY_TOOL_LINT_PLAUSIBLEARGUMENTS_H

#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringSet.h"
#include <optional>

namespace clang {
class Sema;
} // namespace clang

namespace cudatidy {

/// Which floating-point type the data is taken to have.
enum class Guess : uint8_t { Float, Half };
inline constexpr Guess AllGuesses[] = {Guess::Float, Guess::Half};

/// Makes up template arguments from the names and uses of the parameters.
class PlausibleArguments {
public:
  /// \p Kernel is what the arguments must suit in the end.
  PlausibleArguments(clang::Sema &Semantics,
                     const clang::FunctionTemplateDecl &Kernel, Guess Attempt);

  /// Nothing if some parameter suggests none.
  std::optional<clang::TemplateArgumentListInfo>
  of(clang::TemplateDecl &Generic);

private:
  clang::QualType typeFor(const clang::TemplateTypeParmDecl &Parameter,
                          const clang::TemplateDecl &Generic);
  clang::QualType classWith(const llvm::StringSet<> &Members);

  clang::Sema &Semantics;
  const Guess Attempt;
  /// The members that the kernel uses of objects of unknown types.
  llvm::StringSet<> UsedMembers;
  /// The classes whose own arguments are being made up.
  llvm::SmallVector<const clang::CXXRecordDecl *, 2> Open;
};

} // namespace cudatidy

#endif
