#ifndef CUDA_TIDY_FIXITS_VECTORIZE_CALLTEXT_H
#define CUDA_TIDY_FIXITS_VECTORIZE_CALLTEXT_H

#include "fixits/vectorize/HelperParts.h"
#include "fixits/vectorize/Plan.h"
#include "fixits/vectorize/Spelling.h"

namespace cudatidy {

/// Spells the call of the helper, but for its lambdas.
class CallText {
public:
  CallText(const Plan &Rewrite, HelperUse &Shared, SourceText &Source)
      : Rewrite(Rewrite), Work(*Rewrite.Work), Shape(Rewrite.Shape),
        Shared(Shared), Source(Source) {}

  /// All that stands in front of the body, as `wide::each(wide::grid(i, n), `.
  std::string opening();
  /// The argument for \p Array, as `wide::in(x)`. If it wraps, \p Locator is
  /// the function that finds its elements.
  std::string argument(const StreamPlan &Array, llvm::StringRef Locator);
  /// The parameter of the body, called \p Name, for \p Array.
  std::string parameter(const StreamPlan &Array, llvm::StringRef Name);

private:
  std::string qualified(llvm::StringRef Name) { return Shared.qualified(Name); }
  std::string test(Addend Test);
  std::string member(llvm::StringRef Name, const Strings &Arguments);
  std::string openRun();
  std::string end();
  std::string indices();
  std::string conditions();
  unsigned unrollCount() const;
  std::string distance(llvm::ArrayRef<Addend> Parts);
  std::string address(const StreamPlan &Array);
  std::string lengthOf(const Exclusion &Read);
  std::string exclusion(const Exclusion &Read);

  const Plan &Rewrite;
  const Sweep &Work;
  const SweepSyntax &Shape;
  HelperUse &Shared;
  SourceText &Source;
};

} // namespace cudatidy

#endif
