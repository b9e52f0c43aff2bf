#include "tool/validate/plan/Sampling.h"

#include "analysis/domain/Substitution.h"
#include <random>

using namespace llvm;

namespace cudatidy::validate {
namespace {

/// The threads and iterations of one block that are looked at for a collision.
constexpr int64_t MaxVisited = 1024;
constexpr int64_t MaxVisitedNextDoor = 8;
/// Gives a share to within about 3%.
constexpr int TrafficSamples = 1024;
/// An estimate that is as near to the whole extent stands for it.
constexpr double NearlyAll = 0.95;

bool surelyHold(IntervalEvaluator &Known, ArrayRef<Term> Guard) {
  return all_of(
      Guard, [&](Term Holds) { return Known.exactly(Holds).value_or(0) != 0; });
}

/// For each of \p Indices, the number of its values under which \p Made
/// happens.
SmallVector<int64_t, 8> countsOf(const Access &Made, ArrayRef<Term> Indices,
                                 IntervalEvaluator &Known) {
  SmallVector<int64_t, 8> Counts;
  for (Term Index : Indices)
    Counts.push_back(isKind(Index, SymbolKind::Counter)
                         ? maximise(Index, Made.Guard, Indices, Known, 0) + 1
                         : Known(Index).Highest + 1);
  return Counts;
}

/// Calls \p Visit with the address and the thread of each of the first \p Most
/// times that \p Made happens in the block that \p Known has.
void visitBlock(const Access &Made, IntervalEvaluator Known, int64_t Most,
                function_ref<void(int64_t Address, int64_t Thread)> Visit) {
  SmallVector<Term, 8> Indices;
  for (const SymbolKind Kind : {SymbolKind::ThreadIdx, SymbolKind::Counter})
    copy_if(indicesOf(Made), std::back_inserter(Indices),
            [&](Term Index) { return isKind(Index, Kind); });
  SmallVector<int64_t, 8> Counts;
  for (Term Index : Indices)
    Counts.push_back(std::min(Known(Index).Highest + 1, MaxVisited));
  for (int64_t Number = 0; Number < Most; ++Number) {
    int64_t Rest = Number, Thread = 0;
    for (auto [Index, Count] : zip_equal(Indices, Counts)) {
      Known.set(Index, Rest % Count);
      if (isKind(Index, SymbolKind::ThreadIdx))
        Thread = Thread * Count + Rest % Count;
      Rest /= Count;
    }
    if (Rest > 0)
      return;
    if (const std::optional<int64_t> Address =
            Known.exactly(Made.Address.Value);
        Address && surelyHold(Known, Made.Guard))
      Visit(*Address, Thread);
  }
}

/// Whether \p Made stores to one of \p Taken in the block that \p Known has.
bool reachesAny(const Access &Made, IntervalEvaluator Known,
                const DenseSet<int64_t> &Taken) {
  const Range Own = Known(Made.Address.Value);
  bool Found = false;
  if (any_of(Taken, [&](int64_t Address) {
        return Own.Lowest <= Address && Address <= Own.Highest;
      }))
    visitBlock(Made, Known, MaxVisited, [&](int64_t Address, int64_t) {
      Found |= Taken.contains(Address);
    });
  return Found;
}

bool collides(const Access &Made, const IntervalEvaluator &Whole,
              const ConcreteLaunch &Start, bool InAnyBlocks, bool InOneBlock) {
  TermPool &Pool = Made.Address.Value.pool();
  auto BlockAt = [&](unsigned Along, int64_t Number) {
    IntervalEvaluator Known = Whole;
    for (const unsigned Axis : {0U, 1U, 2U})
      Known.set(Pool.builtin(SymbolKind::BlockIdx, Axis),
                Axis == Along ? Number : 0);
    return Known;
  };
  auto StartOf = [&](unsigned Along, int64_t Number) {
    return static_cast<double>(
        BlockAt(Along, Number)(Made.Address.Value).Lowest);
  };
  const double Origin = StartOf(0, 0);
  const std::array Strides = {StartOf(0, 1) - Origin, StartOf(1, 1) - Origin,
                              StartOf(2, 1) - Origin};
  for (const unsigned Axis : {0U, 1U, 2U}) {
    if (Start.Sizes[Axis] < 2 ||
        !(InAnyBlocks || Made.Address.Value.mentions(
                             Pool.builtin(SymbolKind::BlockIdx, Axis))))
      continue;
    DenseSet<int64_t> NextDoor;
    visitBlock(Made, BlockAt(Axis, 1), MaxVisitedNextDoor,
               [&](int64_t Address, int64_t) { NextDoor.insert(Address); });
    if (reachesAny(Made, BlockAt(Axis, 0), NextDoor))
      return true;
    // A row of blocks that is too long runs into the start of the next.
    for (const unsigned Other : {0U, 1U, 2U}) {
      if (Other == Axis || Strides[Other] <= 0)
        continue;
      const double Number = Strides[Axis] / Strides[Other];
      if (Number >= 1 && Number < static_cast<double>(Start.Sizes[Other]) &&
          reachesAny(Made, BlockAt(Other, static_cast<int64_t>(Number)),
                     NextDoor))
        return true;
    }
  }
  bool Found = false;
  DenseMap<int64_t, int64_t> Owners;
  if (InOneBlock)
    visitBlock(
        Made, BlockAt(0, 0), MaxVisited, [&](int64_t Address, int64_t Thread) {
          Found |= Owners.try_emplace(Address, Thread).first->second != Thread;
        });
  return Found;
}

/// The bytes of all the times that \p Made is sure to happen.
double volumeOf(const Access &Made, IntervalEvaluator Known) {
  const SmallVector<Term, 8> Indices = indicesOf(Made);
  const SmallVector<int64_t, 8> Counts = countsOf(Made, Indices, Known);
  double Volume = Made.Bytes;
  // An index that only the guard has repeats what is there, or picks one
  // thread.
  Conditions Guard;
  copy_if(Made.Guard, std::back_inserter(Guard), [&](Term Holds) {
    return none_of(Holds.symbols(), [&](Term Part) {
      return isIndex(Part) && !Made.Address.Value.mentions(Part) &&
             isKind(Part, SymbolKind::ThreadIdx);
    });
  });
  for (auto [Index, Count] : zip_equal(Indices, Counts))
    if (Made.Address.Value.mentions(Index))
      Volume *= static_cast<double>(Count);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a plan must repeat.
  std::mt19937_64 Engine;
  int Hits = 0;
  for (int Sample = 0; Sample < TrafficSamples; ++Sample) {
    for (auto [Index, Count] : zip_equal(Indices, Counts))
      Known.set(Index,
                static_cast<int64_t>(Engine() % std::max<int64_t>(Count, 1)));
    Hits += surelyHold(Known, Guard);
  }
  return Volume * Hits / TrafficSamples;
}

} // namespace

bool storesCollide(const BufferExtents &Memory, const ConcreteLaunch &Start,
                   bool IsInvented) {
  if (Start.threads() == 0)
    return false;
  const IntervalEvaluator Whole = Memory.boxOf(Start);
  const bool InOneBlock = IsInvented && !threadsMeet(Memory.kernel());
  return any_of(Memory.arrays(), [&](const Array &Each) {
    return any_of(Each.Accesses, [&](const Access *Made) {
      return Made->Kind == AccessKind::Store &&
             collides(*Made, Whole, Start, IsInvented, InOneBlock);
    });
  });
}

uint64_t movedBytes(const BufferExtents &Memory, const ConcreteLaunch &Start,
                    const Extents &Reached) {
  const IntervalEvaluator Whole = Memory.boxOf(Start);
  uint64_t Total = 0;
  for (auto [Each, Span] : zip_equal(Memory.arrays(), Reached))
    for (const AccessKind Other : {AccessKind::Store, AccessKind::Load}) {
      // Loops that go over one row in turn differ only in their counters.
      DenseMap<Term, double> ByAddress;
      for (const Access *Made : Each.Accesses) {
        if (Made->Kind == Other || Made->Kind == AccessKind::Promise)
          continue;
        Substitution Alike;
        for (Term Index : indicesOf(*Made))
          if (isKind(Index, SymbolKind::Counter))
            Alike.bind(Index, Memory.kernel().Loops.front().Counter);
        double &Known = ByAddress[Alike(Made->Address.Value)];
        Known = std::max(Known, volumeOf(*Made, Whole));
      }
      const double Bytes = sum_of(make_second_range(ByAddress));
      Total += Bytes >= NearlyAll * static_cast<double>(Span.bytes())
                   ? Span.bytes()
                   : static_cast<uint64_t>(Bytes);
    }
  return Total;
}

} // namespace cudatidy::validate
