// The rewrite of one sweep, as plain data.
//
// The sweep's body becomes a lambda of one element. One loop calls it for the
// *lanes* of whole *packs* of elements, which it loads and stores at once. A
// second calls it for the elements that remain: all of them, if a test at run
// time finds the arrays misaligned or overlapping. Both loops stride, so the
// result is right under any grid.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_PLAN_H
#define CUDA_TIDY_FIXITS_VECTORIZE_PLAN_H

#include "fixits/edit/FreshNames.h"
#include "fixits/edit/SourceText.h"
#include "fixits/edit/TypeSpelling.h"
#include "fixits/vectorize/SweepSyntax.h"
#include "fixits/vectorize/Vectorize.h"

namespace cudatidy {

class Analysis;

struct StreamPlan {
  const Stream *Facts = nullptr;
  /// The variable that its address starts from.
  const clang::ValueDecl *Root = nullptr;
  /// The pointer that the index is added to, or that the rows are counted from.
  std::string Pointer;
  ElementType Type;
  /// False if some elements are not read: it then stays as it is written.
  bool Packed = true;
  bool Loads = false;
  bool Stores = false;
  bool Wraps = false;
  /// The body stores to it, or binds it to a reference that could.
  bool Mutable = false;
  /// The intrinsics, such as `__ldcs`, that its accesses go through.
  llvm::StringRef LoadHint, StoreHint;
  /// Its lvalues and intrinsic calls.
  llvm::SmallVector<const clang::Expr *, 2> Uses;
  /// In a run, the element that each use is of.
  llvm::SmallVector<unsigned, 2> Lanes;

  bool isHinted() const {
    return Packed && !(LoadHint.empty() && StoreHint.empty());
  }
};

/// Two streams that must not overlap, as indices into the plan's streams.
struct Separation {
  unsigned Written;
  unsigned Other;
  /// They may also be the very same elements.
  bool MayCoincide;
};

/// A single operand, which must lie outside a written stream.
struct Exclusion {
  unsigned Written;
  std::string Address;
};

/// An expression that must be a multiple of the width, or of a vector's bytes.
struct Multiple {
  std::string Value;
  bool OfBytes = false;

  bool operator==(const Multiple &) const = default;
};

struct Plan {
  const Sweep *Work = nullptr;
  VectorizeOptions Options;
  SweepSyntax Shape;
  std::vector<StreamPlan> Streams;
  std::vector<Separation> Separations;
  std::vector<Exclusion> Exclusions;
  std::vector<Multiple> Multiples;
  /// The statements of the body that address the streams that wrap.
  Statements Addressing;
  /// The tests under which all elements of a run are accessed.
  Addends WholeIf;
  /// A single element must be accessed just when the body does so, which costs
  /// it its cache hint.
  bool PassesElements = false;
  /// Declarations of the body that only served to address the streams.
  Statements Unneeded;
  /// The code counts on a width of the block that its launches do not show.
  bool TestsBlockWidth = false;
  /// The body still needs the element's number.
  bool PassesIndex = false;
  /// The parameter that a kernel bounded only by its grid gains.
  std::string LengthParameter;

  /// A thread takes a constant number of elements that fills whole packs, so it
  /// needs either packs or single elements, never both.
  bool hasNoRemainder() const;
  bool isRun() const { return Work->Kind == SweepKind::WrittenOut; }
};

/// Fills in the streams and all that follows from them.
llvm::Error planStreams(Plan &Rewrite, const FunctionSyntax &Syntax,
                        SourceText &Source);

/// Adds what it takes for \p Use, of a stream that wraps, to be contiguous and
/// aligned within a pack. Returns the pointer that its rows are counted from,
/// or null if that cannot be tested.
const clang::Expr *planWrapping(const clang::Expr *Use, Plan &Rewrite,
                                const FunctionSyntax &Syntax,
                                SourceText &Source);
/// Fills in WholeIf.
llvm::Error planWholeRun(Plan &Rewrite, const FunctionSyntax &Syntax);

std::string spellSum(const Addends &Parts, SourceText &Source);

/// One packed stream for each type that may be the largest in some build.
llvm::SmallVector<const StreamPlan *, 2> widestStreams(const Plan &Rewrite);
/// The number of elements in a pack.
unsigned lanesOf(const Plan &Rewrite);
/// An expression for the largest of \p Sizes.
std::string spellLargest(llvm::ArrayRef<std::string> Sizes);

/// The edits of the kernel itself.
Edits rewriteKernel(const Plan &Rewrite, const FunctionSyntax &Syntax,
                    SourceText &Source, FreshNames &Names);
Edits rewriteRun(const Plan &Rewrite, const FunctionSyntax &Syntax,
                 SourceText &Source, FreshNames &Names);

} // namespace cudatidy

#endif
