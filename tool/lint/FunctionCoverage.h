#ifndef CUDA_TIDY_TOOL_LINT_FUNCTIONCOVERAGE_H
#define CUDA_TIDY_TOOL_LINT_FUNCTIONCOVERAGE_H

#include "tool/lint/ParsedUnit.h"
#include "tool/lint/Report.h"
#include "llvm/ADT/StringMap.h"

namespace cudatidy {

class Judge;

/// Turns positions in a parsed unit into places that outlive it.
class Locator {
public:
  explicit Locator(ParsedUnit &Parsed) : Parsed(Parsed) {}

  /// The real path of the file that Clang calls \p Name.
  const std::string &fileOf(llvm::StringRef Name);
  Place at(llvm::StringRef Name, unsigned Offset);
  /// For a place in a macro, where that is used.
  Place at(clang::SourceLocation Location);

private:
  struct Lines {
    std::string File;
    std::vector<unsigned> Starts;
  };
  Lines &linesOf(llvm::StringRef Name);

  ParsedUnit &Parsed;
  llvm::StringMap<Lines> ByName;
};

/// The functions that are written outside system headers.
class FunctionCoverage {
public:
  FunctionCoverage(ParsedUnit &Parsed, Locator &Places, Judge &Verdicts);

  /// Sorted by place.
  const std::vector<KernelStatus> &kernels() const { return Kernels; }
  /// The helpers and kernel templates in headers that access memory in this
  /// unit, whose work may differ from what it is in another. Sorted by place.
  const std::vector<KernelStatus> &sharedCode() const { return SharedCode; }
  /// Other units' kernels whose launches are lost here. They have no place.
  const std::vector<KernelStatus> &foreignGaps() const { return ForeignGaps; }
  /// The functions with errors, once for each launch that those may hide.
  std::vector<std::string> brokenLaunchers() const;
  /// The name of the function around \p Where; empty if there is none.
  std::string functionAt(const Place &Where) const;

private:
  ParsedUnit &Parsed;
  Locator &Places;
  std::vector<KernelStatus> Kernels;
  std::vector<KernelStatus> Functions;
  std::vector<KernelStatus> SharedCode;
  std::vector<KernelStatus> ForeignGaps;
};

/// The message of \p Failure, after the first of its places in the user's code.
std::string describe(const ParseError &Failure, ParsedUnit &Parsed,
                     Locator &Places);

} // namespace cudatidy

#endif
