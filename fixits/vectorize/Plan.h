// The rewrite of one sweep, as plain data.
//
// The sweep's body becomes a lambda of one element, and is handed to the helper
// in helper/. That calls it for the *lanes* of whole *packs* of elements, which
// it loads and stores at once, and for the elements that remain: all of them,
// if its tests at run time fail.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_PLAN_H
#define CUDA_TIDY_FIXITS_VECTORIZE_PLAN_H

#include "fixits/edit/TypeSpelling.h"
#include "fixits/vectorize/SweepSyntax.h"
#include "fixits/vectorize/Vectorize.h"

namespace cudatidy {

/// Memory that the body reads, and that a written stream must lie outside of.
struct Exclusion {
  enum Reach : uint8_t {
    One,     ///< `*Where`
    Divisor, ///< `Where[e % By]`
    Rows,    ///< `Where[index / By]`
    All,     ///< `Where[index]`
  };
  Reach Extent = One;
  /// A pointer, which may be null, and its offsets.
  Addends Where;
  const clang::Expr *By = nullptr;
};

/// Which elements of a stream the body accesses.
enum class Presence : uint8_t {
  All,
  Optional, ///< All or none, as an invariant test decides.
  Some,     ///< It assigns some, and reads none.
};

struct StreamPlan {
  const Stream *Facts = nullptr;
  /// The variable that its address starts from.
  const clang::ValueDecl *Root = nullptr;
  /// Has no parts if the stream wraps, or if the index is added to Root itself.
  IndexSum Address;
  ElementType Type;
  /// False if some elements are not read: it then stays as it is written.
  bool Packed = true;
  Presence Accessed = Presence::All;
  /// The test under which an Optional stream is accessed.
  Addend Given = {nullptr};
  bool Loads = false;
  bool Stores = false;
  bool Wraps = false;
  /// The body stores to it, or binds it to a reference that could.
  bool Mutable = false;
  /// One of its elements is bound to a reference.
  bool IsLent = false;
  /// The intrinsics, such as `__ldcs`, that its accesses go through.
  llvm::StringRef LoadHint, StoreHint;
  /// Its lvalues and intrinsic calls.
  llvm::SmallVector<const clang::Expr *, 2> Uses;
  /// In a run, the element that each use is of.
  llvm::SmallVector<unsigned, 2> Lanes;
  /// For each use, the nodes at which its element is sure to be accessed.
  llvm::SmallVector<Statements, 2> Touches;
  /// Those of the body that assign to it.
  Statements Assignments;
  /// In a run, the first element, if it can be named in front of the body.
  const clang::Expr *FirstElement = nullptr;
  /// If it wraps, the statements of the body that its address needs.
  Statements Addressing;
  std::vector<Exclusion> Exclusions;
};

/// A product that must be a multiple of the lanes, or of a vector's bytes.
struct Multiple {
  llvm::SmallVector<const clang::Expr *, 2> Factors;
  bool OfBytes = false;
};

struct Plan {
  const Sweep *Work = nullptr;
  VectorizeOptions Options;
  SweepSyntax Shape;
  std::vector<StreamPlan> Streams;
  /// The accesses of the body that belong to no packed stream.
  std::vector<const Access *> Operands;
  std::vector<Multiple> Multiples;
  /// The tests under which all elements of a run are accessed.
  Addends WholeIf;
  /// The order of an element's accesses matters if two arrays are the same.
  bool NeedsDistinctArrays = false;
  /// An access that may meet a written stream in a way that no test can show.
  const clang::Expr *UntestedOverlap = nullptr;
  /// Statements of the body that only served to address the streams.
  Statements Unneeded;
  /// The code counts on a width of the block that its launches do not show.
  bool TestsBlockWidth = false;
  /// Its launches do not show that a block has whole teams.
  bool TestsWholeTeams = false;
  /// Some launch is not seen to have a thread for every element.
  bool CountsThreads = false;
  /// The parameter that a kernel gains if its grid may bound its elements.
  std::string LengthParameter;
  /// The body needs no more of its index than the quotient by this, if any.
  const clang::Expr *SharedDivisor = nullptr;
  /// In a loop over tiles, the sums in the body that number the element.
  llvm::SmallVector<const clang::BinaryOperator *, 2> TileSums;

  /// A thread takes a small constant number of elements that fills whole packs,
  /// so its loops are unrolled in full.
  bool hasNoRemainder() const;
  bool isRun() const { return Work->Kind == SweepKind::WrittenOut; }
};

/// The most iterations that a fix unrolls in full.
inline constexpr int64_t LongestUnrolled = 64;

/// The part of \p Use that names the element: an lvalue, or a hint's pointer.
const clang::Expr *placeOf(const clang::Expr *Use);

/// One packed stream for each type that may be the largest in some build.
llvm::SmallVector<const StreamPlan *, 2> widestStreams(const Plan &Rewrite);
/// The number of elements in a pack.
unsigned lanesOf(const Plan &Rewrite);
/// Whether 0 is an index, so that a pointer plus its offset is in the array.
bool startsAtZero(const Plan &Rewrite);

} // namespace cudatidy

#endif
