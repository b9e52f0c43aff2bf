#include "fixits/vectorize/PartMemory.h"

#include "analysis/domain/Substitution.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace cudatidy {

MaybeShare either(MaybeShare Left, MaybeShare Right) {
  if (!Left || !Right)
    return Left ? Left : Right;
  return Share{Left->Open | Right->Open,
               Left->Partner & Right->Partner,
               Left->IsEach && Right->IsEach,
               Left->IsLoaded || Right->IsLoaded,
               Left->Awaits ? Left->Awaits : Right->Awaits,
               Left->Stored & Right->Stored,
               Left->SkipsFirst || Right->SkipsFirst};
}

bool isInExchange(Share Value, const Step &Taken) {
  return Value.Awaits && llvm::is_contained(Taken.Loops, *Value.Awaits);
}

bool isPartial(MaybeShare Value, const Step &Taken) {
  return Value && (Value->Open || isInExchange(*Value, Taken));
}

bool PartMemory::takesAll(ArrayRef<Term> Guard, RankBits Open) const {
  TermPool &Pool = Work.Threads.Rank.pool();
  return llvm::all_of(Guard, [&](Term Holds) {
    if (llvm::is_contained(Entry, Holds) || !Work.Threads.varies(Holds))
      return true;
    if (mentionsKind(Holds, SymbolKind::BlockIdx) && (Open & BlocksBit))
      return false;
    const RankBits Ranks = Open & rankBits({}, Work.target());
    for (RankBits Rank = 0; Rank <= Ranks && Rank < Work.Threads.Size.highest();
         ++Rank) {
      if (Rank & ~Ranks)
        continue;
      Substitution Thread;
      for (unsigned Axis : {0U, 1U, 2U})
        Thread.bind(Pool.builtin(SymbolKind::ThreadIdx, Axis),
                    Pool.constant(Axis == 0 ? Rank : 0));
      if ((Open & ~BlocksBit) && !Thread(Holds).is(1))
        return false;
    }
    return true;
  });
}

MaybeShare PartMemory::heldIn(Term Base, const Step &Read) const {
  const auto Writes = Held.find(Base);
  if (Writes == Held.end())
    return std::nullopt;
  const bool IsLocal = Base.symbol()->Memory.Where == Storage::Local;
  MaybeShare Content;
  bool SomeHaveOther = false;
  for (const Write &Last : llvm::reverse(Writes->second)) {
    const auto Extra = llvm::filter_to_vector(*Last.Guard, [&](Term Holds) {
      return !llvm::is_contained(Read.Guard, Holds) &&
             !llvm::is_contained(Entry, Holds);
    });
    const bool IsOfSome = llvm::any_of(
        Extra, [&](Term Holds) { return Work.Threads.varies(Holds); });
    Content = either(Content, Last.Value);
    if (IsLocal && !Last.Value) {
      SomeHaveOther |= IsOfSome;
      if (Extra.empty())
        break;
      continue;
    }
    if (IsLocal && Content->Open && !Last.Value->IsLoaded &&
        !Last.Value->Awaits &&
        (IsOfSome ? !takesAll(Extra, Content->Open) : SomeHaveOther))
      Content->Open |= SiftedBit;
    // Which threads and iterations take a step is part of the exchange.
    if (llvm::all_of(Extra, [](Term Holds) {
          return dependsOnThread(Holds) ||
                 !mentionsKind(Holds, SymbolKind::Input);
        }))
      break;
  }
  return Content;
}

/// The bits of the index that \p Fold combines, where it reads the element \p
/// Offset in each iteration: those of the elements that it is sure to get to.
static RankBits bitsOfFold(const Loop &Fold, Term Offset, const Step &Read,
                           const Target &Arch) {
  TermPool &Pool = Offset.pool();
  const Term Width = Pool.builtin(SymbolKind::BlockDim, 0);
  const Term Lanes = Pool.constant(Arch.WarpSize);
  if (Fold.Continues == less(Offset, Width))
    return rankBits({}, Arch);
  for (Term Threads : {Width, Width + Lanes - 1})
    if (Fold.Continues == less(Offset, floorDiv(Threads, Lanes)))
      return rankBits(Arch.MaxBlockThreads / Arch.WarpSize, Arch);
  const std::optional<int64_t> Count =
      Fold.Continues.kind() == TermKind::IsNegative
          ? (Offset - Fold.Continues.operands().front()).constant()
          : std::nullopt;
  if (!Count || *Count < 1)
    return 0;
  const Term Bytes = baseOf(Read.Source.Address).symbol()->Memory.Bytes;
  const bool IsAll = Bytes && Bytes.is(*Count * Read.Source.Bytes);
  return rankBits(IsAll ? *Count
                        : static_cast<int64_t>(
                              llvm::bit_floor(static_cast<uint64_t>(*Count))),
                  Arch);
}

MaybeShare PartMemory::load(const Step &Read) const {
  if (auto Choice = Chosen.find(Read.Source.Address); Choice != Chosen.end())
    return Choice->second;
  MaybeShare Value;
  for (Term Symbol : Read.Source.Address.symbols())
    Value = either(Value, heldIn(Symbol, Read));
  const Term Base = baseOf(Read.Source.Address);
  if (!Value || !Base || Base.symbol()->Memory.Where == Storage::Local ||
      Read.Source.Bytes == 0)
    return Value;
  // Its index tells whose element it is.
  TermPool &Pool = Base.pool();
  const Term Offset = Substitution(Pool.builtin(SymbolKind::ThreadIdx, 0),
                                   Pool.constant(0))(
      floorDiv(Read.Source.Address - Base, Pool.constant(Read.Source.Bytes)));
  Value->IsLoaded = true;
  Value->Partner = partnerBits(Offset, Read, Kernel);
  if (!Read.Loops.empty() && !dependsOnThread(Read.Source.Address)) {
    const Term Counter = Kernel.Loops[Read.Loops.back()].Counter;
    Value->IsEach =
        !dependsOn(Offset - Counter, Counter) && Offset.constantPart() <= 1;
    Value->SkipsFirst = Value->IsEach && Offset.constantPart() == 1;
  }
  if (Value->IsEach)
    Value->Partner = bitsOfFold(Kernel.Loops[Read.Loops.back()], Offset, Read,
                                Work.target());
  if (Value->Partner && !Offset.constant())
    Value->Awaits = Read.Loops.back();
  // What an exchange leaves in the other elements is not the whole.
  Value->Open |= Offset.constant().value_or(0) & rankBits({}, Work.target());
  return Value;
}

/// \p Value as the elements of a shared array hold it, where the bits are
/// those of the index. Nothing if they are not seen to hold all parts.
MaybeShare PartMemory::publish(const Step &Taken, MemoryRange Place,
                               Share Value) const {
  const Term Base = baseOf(Place.Address);
  if (Place.Bytes == 0 || (Value.Open & SiftedBit) ||
      (!isInExchange(Value, Taken) && !takesAll(Taken.Guard, Value.Open)))
    return std::nullopt;
  TermPool &Pool = Base.pool();
  const Term Index = floorDiv(Place.Address - Base, Pool.constant(Place.Bytes));
  const Term Lanes = Pool.constant(Work.target().WarpSize);
  const RankBits Ranks = Value.Open & ~BlocksBit;
  RankBits Open = Ranks;
  if (llvm::any_of(threadNumbers(Pool), [&](Term Thread) {
        return !dependsOnThread(Index - floorDiv(Thread, Lanes));
      })) {
    if (Ranks & rankBits(Lanes.constant(), Work.target()))
      return std::nullopt;
    Open = Ranks / Work.target().WarpSize;
  } else if (Ranks && Work.Threads.varies(Index - Work.Threads.Rank) &&
             !llvm::is_contained(threadNumbers(Pool), Index)) {
    return std::nullopt;
  }
  // There are no more threads than elements.
  if (const ValueDecl *Array = Base.symbol()->Declaration;
      Array && Array->getType()->isConstantArrayType())
    Open &= rankBits(Array->getASTContext()
                             .getTypeSizeInChars(Array->getType())
                             .getQuantity() /
                         Place.Bytes,
                     Work.target());
  return Share{.Open = Open | (Value.Open & BlocksBit),
               .Awaits = Value.Awaits,
               .Stored = Ranks};
}

bool PartMemory::store(const Step &Taken, MemoryRange Place, MaybeShare Value) {
  const Term Base = baseOf(Place.Address);
  if (!Base || isInGlobalMemory(Base))
    return !isPartial(Value, Taken);
  const ValueDecl *Variable = Base.symbol()->Declaration;
  const auto *Set = dyn_cast<BinaryOperator>(Taken.Node);
  if (Base.symbol()->Memory.Where == Storage::Local) {
    // The elements of a thread's array or struct are not told apart.
    if (Place.Bytes == 0 || (Variable && !Variable->getType()->isScalarType()))
      Value = either(Value, heldIn(Base, Taken));
  } else if (Value) {
    const bool IsLess = isPartial(Value, Taken);
    Value = publish(Taken, Place, *Value);
    if (!Value && IsLess)
      return false;
  } else if (!Set || Set->getOpcode() != BO_Assign ||
             Set->getRHS()->isEvaluatable(Kernel.Function->getASTContext())) {
    // Padding, rather than the start of the array's next reduction.
    return true;
  }
  Held[Base].push_back({&Taken.Guard, Value});
  return true;
}

} // namespace cudatidy
