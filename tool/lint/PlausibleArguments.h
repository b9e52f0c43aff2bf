#ifndef CUDA_TIDY_TOOL_LINT_PLAUSIBLEARGUMENTS_H
#define CUDA_TIDY_TOOL_LINT_PLAUSIBLEARGUMENTS_H

#include "clang/AST/DeclTemplate.h"
#include <optional>

namespace clang {
class Sema;
} // namespace clang

namespace cudatidy {

/// Which floating-point type the data is taken to have.
enum class Guess : uint8_t { Float, Half };
inline constexpr Guess AllGuesses[] = {Guess::Float, Guess::Half};

/// Arguments that a user of \p Generic might give it, judged by the names and
/// types of its parameters. Nothing if one of them suggests none.
std::optional<clang::TemplateArgumentListInfo>
plausibleArguments(clang::Sema &Semantics, clang::TemplateDecl &Generic,
                   Guess Attempt);

} // namespace cudatidy

#endif
