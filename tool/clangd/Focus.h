// A look at only the kernels that one stretch of the open file bears on, which
// is quick where a look at all of them is not.

#ifndef CUDA_TIDY_TOOL_CLANGD_FOCUS_H
#define CUDA_TIDY_TOOL_CLANGD_FOCUS_H

#include "tool/lint/Report.h"
#include "clang/AST/Decl.h"
#include <set>

namespace clang {
class Sema;
} // namespace clang

namespace cudatidy {

class Analysis;
class SharedAnalysis;

/// Offsets in the open file. Both ends belong to it.
struct TextSpan {
  unsigned Begin = 0;
  unsigned End = 0;

  /// Nothing if \p Range is not written in the open file.
  static std::optional<TextSpan> of(clang::SourceRange Range,
                                    const clang::SourceManager &Sources);
  bool meets(const TextSpan &Other) const {
    return Begin <= Other.End && Other.Begin <= End;
  }
};

class KernelFocus {
public:
  /// On the kernels in \p Stretch, and on those that call or are launched by a
  /// function there, unless \p Slow has their names.
  KernelFocus(clang::Sema &Semantics, TextSpan Stretch,
              const std::set<std::string> &Slow = {});

  bool empty() const { return Inside.empty(); }
  /// Whether a kernel runs one of those functions.
  bool hasDeviceCode() const;
  /// Whether one of those functions has a part of \p Stretch.
  bool meets(TextSpan Stretch) const;
  /// The names of those functions.
  std::string name() const;

  /// Makes \p Shared list no other kernels. It still follows one where it is
  /// launched on the same buffer.
  Analysis &confine(SharedAnalysis &Shared) const;

  /// Launches that are made apart from those of these kernels may be hidden in
  /// a header's template. Brings them to light, and returns whether there was
  /// any such code.
  bool revealOtherLaunches() const;

  /// Whether \p Found, as \p File shows it, is about these kernels alone.
  bool covers(const Finding &Found, llvm::StringRef File) const;

private:
  clang::Sema &Semantics;
  std::vector<const clang::FunctionDecl *> Written, Inside, Outside;
  /// The host functions that lead to Inside, and those that lead only
  /// elsewhere.
  std::vector<const clang::FunctionDecl *> Launchers, OtherLaunchers;
};

} // namespace cudatidy

#endif
