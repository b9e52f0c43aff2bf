#include "analysis/judge/RemainderExemptions.h"

#include "analysis/domain/Logic.h"
#include "analysis/judge/Search.h"

namespace cudatidy {

/// The launches on the same buffer that are looked at, nearest first.
constexpr size_t MaxCompanions = 6;

std::optional<int64_t> allocatedBytes(const SizeTrial &Odd) {
  const Term Bytes = Odd.Buffer.Base.symbol()->Memory.Bytes;
  if (!Bytes || llvm::any_of(Bytes.symbols(), [](Term Symbol) {
        return !isKind(Symbol, SymbolKind::Input);
      }))
    return std::nullopt;
  return Odd.Values(Bytes);
}

/// Whether the part of \p Guard that depends on the size holds.
static bool isReached(llvm::ArrayRef<Term> Guard, Term Size,
                      Valuation &Values) {
  return llvm::all_of(Guard, [&](Term Condition) {
    return !Size || Condition.symbols() != llvm::ArrayRef(Size) ||
           Values(Condition) != 0;
  });
}

static bool passes(const Launch &Start, Term Base) {
  return llvm::any_of(Start.Arguments, [&](const auto &Argument) {
    return llvm::any_of(Argument, [&](const auto &Part) {
      return Part.second.Value.mentions(Base);
    });
  });
}

/// For a launch that cannot be run: a remainder is launched on a condition, at
/// an offset or with one block.
static bool looksLikeRemainder(const Launch &Other, const SizeTrial &Odd) {
  auto RoundsSize = [&](Term Value) {
    return Odd.Size && findPart(Value, [&](Term Part) {
             return (Part.kind() == TermKind::Div ||
                     Part.kind() == TermKind::Mod) &&
                    Part.mentions(Odd.Size);
           });
  };
  for (const auto &Argument : Other.Arguments)
    for (const auto &Part : Argument)
      if (RoundsSize(Part.second.Value))
        return true;
  return Other.Grid[0].is(1) || llvm::any_of(Other.Guard, RoundsSize);
}

static std::vector<const Launch *> companionsOf(Analysis &Unit,
                                                const SizeTrial &Odd) {
  const Launch &Start = *Odd.Run.launch();
  std::vector<const Launch *> Others = Unit.launchesBeside(Start);
  llvm::erase_if(Others, [&](const Launch *Other) {
    return !passes(*Other, Odd.Buffer.Base);
  });
  auto Distance = [&](const Launch *Other) {
    const auto Here = static_cast<int64_t>(Start.Order);
    return std::pair(std::abs(Here - Other->Order), Other->Order);
  };
  llvm::sort(Others, [&](const Launch *Left, const Launch *Right) {
    return Distance(Left) < Distance(Right);
  });
  Others.resize(std::min(Others.size(), MaxCompanions));
  return Others;
}

/// What \p Other touches of the buffer, or nothing if that is not known.
static std::optional<ByteSet> bytesTouchedBy(Analysis &Unit,
                                             const Launch &Other,
                                             const SizeTrial &Odd,
                                             Valuation &Values) {
  if (!isReached(Other.Guard, Odd.Size, Values))
    return ByteSet();
  if (!Other.Kernel->hasBody())
    return std::nullopt;
  LaunchContext Run(Unit.model(*Other.Kernel), Other);
  const std::optional<BufferAccesses> Found =
      BufferAccesses::of(Run, Odd.Buffer.Base, Odd.Buffer.Writes);
  if (!Found || Found->HasGathers)
    return std::nullopt;
  fillIn(Values, Found->terms(), AnySize);
  std::optional<BufferAccesses::Measure> Measured = Found->measure(Values);
  return Measured ? std::optional(std::move(Measured->All)) : std::nullopt;
}

/// A host loop that runs at the odd size and not at the round one.
static bool hostLoopsOverRest(const SizeTrial &Odd, Valuation &Round) {
  return Odd.Size &&
         llvm::any_of(Odd.Run.launch()->Trace->LoopEntries, [&](Term Enters) {
           return Enters.mentions(Odd.Size) && valueOf(Round, Enters) == 0 &&
                  valueOf(Odd.Values, Enters) == 1;
         });
}

/// Whether the host has rounded down each length that bounds the accesses, as
/// it does with `channels / groups * area`.
static bool isGivenRoundedLengths(const SizeTrial &Odd, Valuation &Round) {
  bool IsGiven = false;
  for (const Parameter &Formal : Odd.Run.kernel().Parameters) {
    const Term Passed = Odd.Run.bind(Formal.Symbol);
    auto IsBound = [&](const LaunchedAccess &Each) {
      return llvm::any_of(Each.Made->Guard, [&](Term Test) {
        return Test.mentions(Formal.Symbol);
      });
    };
    if (!isKind(Formal.Symbol, SymbolKind::Input) ||
        !Passed.mentions(Odd.Size) ||
        llvm::none_of(Odd.Buffer.Accesses, IsBound))
      continue;
    auto Share = [&](Valuation &Values) {
      return static_cast<double>(Values(Passed).value_or(0)) /
             static_cast<double>(Values(Odd.Size).value_or(1));
    };
    if (Share(Odd.Values) >= Share(Round) ||
        llvm::none_of(
            llvm::drop_begin(Odd.Buffer.Accesses, Odd.Buffer.WideCount),
            IsBound))
      return false;
    IsGiven = true;
  }
  return IsGiven;
}

bool isGivenShorterLength(const SizeTrial &Odd, Valuation &Round) {
  if (!Odd.Size || Odd.Buffer.Accesses.size() == Odd.Buffer.WideCount)
    return false;
  if (isGivenRoundedLengths(Odd, Round))
    return true;
  bool IsGiven = false;
  for (const Parameter &Formal : Odd.Run.kernel().Parameters) {
    const Term Passed = Odd.Run.bind(Formal.Symbol);
    auto Mentions = [&](Term Value) { return Value.mentions(Formal.Symbol); };
    if (!isKind(Formal.Symbol, SymbolKind::Input) ||
        !Passed.mentions(Odd.Size) ||
        llvm::none_of(Odd.Measured.Farthest->Made->Guard, Mentions))
      continue;
    if (Round(Passed) != Round(Odd.Size) ||
        Odd.Values(Passed) >= Odd.Values(Odd.Size))
      return false;
    IsGiven = true;
  }
  return IsGiven;
}

bool restIsTakenElsewhere(Analysis &Unit, const SizeTrial &Odd,
                          Valuation &Round) {
  if (!Odd.Run.launch())
    return false;
  const HostTrace &Host = *Odd.Run.launch()->Trace;
  const Term Base = Odd.Buffer.Base;
  if (llvm::is_contained(Host.SharedBuffers, Base) ||
      hostLoopsOverRest(Odd, Round))
    return true;

  ByteSet Together = Odd.Measured.All;
  for (const HostTransfer &Copy : Host.Transfers) {
    if (baseOf(Copy.Address) != Base ||
        (Copy.Kind == AccessKind::Store) != Odd.Buffer.Writes ||
        !isReached(Copy.Guard, Odd.Size, Odd.Values))
      continue;
    const std::optional<int64_t> Begin =
        valueOf(Odd.Values, Copy.Address - Base);
    const std::optional<int64_t> Bytes = valueOf(Odd.Values, Copy.Bytes);
    if (Begin && Bytes > 0 && *Bytes < Odd.Bytes)
      Together.add(*Begin, *Begin + *Bytes);
  }
  for (const Launch *Other : companionsOf(Unit, Odd)) {
    const std::optional<ByteSet> Touched =
        bytesTouchedBy(Unit, *Other, Odd, Odd.Values);
    if (!Touched && looksLikeRemainder(*Other, Odd))
      return true;
    // A launch that covers the whole buffer does other work on it.
    if (Touched && Touched->bytes() < Odd.Bytes)
      Together.add(*Touched);
  }
  return Together.bytes() >= Odd.Bytes;
}

/// `(n + 3) / 4 * 4`: the host has made room.
static bool roundsUp(Term Value, Term Size) {
  return llvm::any_of(Value.summands(), [&](const Summand &Part) {
    return llvm::any_of(Part.Monomial.factors(), [&](Term Factor) {
      if (!Factor.mentions(Size))
        return false;
      if (Factor.kind() == TermKind::Mod)
        return Value.mentions(Size) && Value != Factor;
      if (Factor.kind() != TermKind::Div)
        return Factor.kind() == TermKind::Select;
      const int64_t Divisor = Factor.operands()[1].constant().value_or(0);
      return Divisor == 0 ? Part.Monomial != Factor
                          : Part.Coefficient % Divisor == 0;
    });
  });
}

static bool passesRoundedSize(const SizeTrial &Odd) {
  const int64_t Size = Odd.Values(Odd.Size).value_or(0);
  return llvm::any_of(
      Odd.Run.kernel().Parameters, [&](const Parameter &Formal) {
        const Term Passed = Odd.Run.bind(Formal.Symbol);
        return isKind(Formal.Symbol, SymbolKind::Input) &&
               roundsUp(Passed, Odd.Size) && Odd.Values(Passed) > Size;
      });
}

/// Rows that are some other size apart, which is a whole number of vectors.
static bool hasOwnPitch(const SizeTrial &Odd) {
  for (const Summand &Part : Odd.Measured.Farthest->Offset.summands())
    if (mentionsIndex(Part.Monomial))
      for (Term Factor : Part.Monomial.factors())
        if (!mentionsIndex(Factor) &&
            !llvm::is_contained(Part.Monomial.factors(), Odd.Size) &&
            llvm::none_of(Odd.Run.block(),
                          [&](Term Extent) { return Extent == Factor; }) &&
            !isKind(Part.Monomial.factors().back(), SymbolKind::Counter))
          return true;
  return false;
}

/// A test of the size that the load is not under masks the lanes past the end.
static bool masksLanes(const SizeTrial &Odd) {
  const Conditions &Guard = Odd.Measured.Farthest->Guard;
  for (Term Test : Odd.Run.bind(Odd.Run.kernel().Tests))
    if (Test.mentions(Odd.Size) && mentionsIndex(Test) &&
        !llvm::is_contained(Guard, Test) &&
        !llvm::is_contained(Guard, logicalNot(Test)))
      return true;
  return false;
}

/// Past a length that is stored with the rows lies stale data, not padding. It
/// does no harm if it is only carried to the same place in other rows, or is
/// masked.
static bool staleLanesAreUsed(const SizeTrial &Odd) {
  const KernelModel &Kernel = Odd.Run.kernel();
  const Access &Made = *Odd.Measured.Farthest->Made;
  auto EndsLoop = [&](Term Test) {
    return llvm::any_of(
        Kernel.Loops, [&](const Loop &Each) { return Each.Continues == Test; });
  };
  auto IsInSameLoop = [&](Term Value) {
    return llvm::any_of(Made.Loops, [&](unsigned Index) {
      return Value.mentions(Kernel.Loops[Index].Counter);
    });
  };
  const auto Later = llvm::ArrayRef(Kernel.Tests).drop_until([&](Term Test) {
    return IsInSameLoop(Test);
  });
  return !Odd.Buffer.Writes &&
         llvm::none_of(Kernel.Accesses,
                       [&](const Access &Other) {
                         return Other.Kind == AccessKind::Store &&
                                storageOf(Other) != Storage::Local &&
                                !Other.Address.Casts.empty() &&
                                IsInSameLoop(Other.Address.Value);
                       }) &&
         llvm::none_of(Later, [&](Term Test) {
           return Odd.Run.bind(Test).mentions(Odd.Size) &&
                  !llvm::is_contained(Made.Guard, Test) &&
                  (IsInSameLoop(Test) ||
                   (mentionsIndex(Test) && !EndsLoop(Test)));
         });
}

bool runsIntoPadding(const SizeTrial &Odd, bool RowsHaveGaps) {
  if (Odd.Run.isStoredLength(Odd.Size))
    return !staleLanesAreUsed(Odd);
  if (const std::optional<int64_t> Bytes = allocatedBytes(Odd))
    return Odd.Measured.WideEnd <= *Bytes || *Bytes < Odd.End;
  const Term Allocated = Odd.Buffer.Base.symbol()->Memory.Bytes;
  if (passesRoundedSize(Odd) || (Allocated && roundsUp(Allocated, Odd.Size)))
    return true;
  // Of untyped rows, nothing tells how many there are.
  if (Odd.Measured.WideEnd - Odd.End >= Odd.Buffer.VectorBytes)
    return RowsHaveGaps && Odd.Buffer.ElementBytes == 1 && !Odd.Buffer.Writes;
  return RowsHaveGaps || hasOwnPitch(Odd) ||
         (!Odd.Buffer.Writes && masksLanes(Odd));
}

} // namespace cudatidy
