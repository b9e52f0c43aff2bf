// Kernels that only a `-D` flag switches on, or only generated code
// instantiates, are judged for faults in a parse of their own.

#ifndef CUDA_TIDY_TOOL_LINT_GUESSING_H
#define CUDA_TIDY_TOOL_LINT_GUESSING_H

#include "tool/lint/FunctionCoverage.h"
#include "tool/lint/UnitResult.h"

namespace cudatidy {

/// Copies of some of \p Units, under whose guesses the kernels that \p Whole
/// has no code for may be judged. Each kernel is left to one of them.
std::vector<Unit> planGuesses(llvm::ArrayRef<Unit> Units,
                              llvm::ArrayRef<UnitResult> Results,
                              const Report &Whole);

/// Cuts the \p Result of such a unit down to the kernels that it is for, and
/// says of each, and of each finding, what was guessed.
void describeGuesses(UnitResult &Result, const Unit &Source, ParsedUnit &Parsed,
                     Locator &Places);

/// Marks the kernels that \p Guessed has judged in \p Whole, and returns the
/// findings on them.
std::vector<Finding> takeGuessed(Report &Whole, const UnitResult &Guessed);

} // namespace cudatidy

#endif
