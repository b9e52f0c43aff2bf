// Finds neighbouring accesses that one thread makes without a loop.

#include "analysis/idiom/Sweep.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/MapVector.h"
#include <set>

using namespace clang;

namespace cudatidy {

static bool mayBeInRun(const Access &Place, unsigned VectorBytes) {
  // The compiler merges the members of an aligned struct by itself.
  return (Place.Kind == AccessKind::Load || Place.Kind == AccessKind::Store) &&
         Place.Bytes != 0 && Place.Bytes < VectorBytes &&
         !Place.Type.isNull() && !Place.Type.isVolatileQualified() &&
         Place.Expression &&
         !isa<MemberExpr>(Place.Expression->IgnoreParenImpCasts()) &&
         baseOf(Place.Address.Value) && isInGlobalMemory(Place) &&
         dependsOnThread(Place.Address.Value);
}

/// The number of elements in \p Array, if they fill whole vectors, or one
/// narrower access, from an offset that can be aligned. Sets its Start.
static unsigned completeRun(Stream &Array, unsigned VectorBytes) {
  std::set<int64_t> Offsets;
  for (const Access *Place : Array.Accesses) {
    const Access &First = *Array.Accesses.front();
    if (Place->Bytes != First.Bytes || Place->Calls != First.Calls ||
        Place->Loops != First.Loops)
      return 0;
    Offsets.insert(Place->Address.Value.constantPart());
  }
  int64_t Lowest = *Offsets.begin();
  int64_t Span = *Offsets.rbegin() - Lowest + Array.ElementBytes;
  int64_t Width = std::min<int64_t>(llvm::PowerOf2Ceil(Span), VectorBytes);
  if (Offsets.size() < 2 ||
      Span != static_cast<int64_t>(Offsets.size() * Array.ElementBytes) ||
      Span % Width != 0 || Lowest % Width != 0 ||
      !canAlignEachThread(Array.Start, Width))
    return 0;
  Array.Start = Array.Start + Lowest;
  return Offsets.size();
}

std::vector<Sweep> findWrittenOutSweeps(const KernelModel &Kernel) {
  llvm::MapVector<Term, Stream> Neighbours;
  for (const Access &Place : Kernel.Accesses) {
    if (!mayBeInRun(Place, Kernel.Arch->MaxVectorBytes))
      continue;
    Term Address = Place.Address.Value;
    Term Start = Address - Address.constantPart();
    Neighbours.insert({Start, {Start, Place.Bytes}})
        .first->second.Accesses.push_back(&Place);
  }

  std::vector<Sweep> Sweeps;
  for (Stream &Array : llvm::make_second_range(Neighbours)) {
    unsigned Count = completeRun(Array, Kernel.Arch->MaxVectorBytes);
    if (Count == 0)
      continue;
    const Access &First = *Array.Accesses.front();
    auto Same = llvm::find_if(Sweeps, [&](const Sweep &Work) {
      const Access &Other = *Work.Streams.front().Accesses.front();
      return Work.Length.is(Count) && Other.Calls == First.Calls &&
             Other.Loops == First.Loops;
    });
    if (Same == Sweeps.end())
      Same = Sweeps.insert(Same, {.Kind = SweepKind::WrittenOut,
                                  .Kernel = &Kernel,
                                  .Length = Array.Start.pool().constant(Count),
                                  .Calls = First.Calls});
    Same->Streams.push_back(std::move(Array));
  }
  return Sweeps;
}

} // namespace cudatidy
