#include "analysis/judge/Remainder.h"

#include "analysis/domain/Logic.h"
#include "analysis/judge/DivisibleSizes.h"
#include "analysis/judge/RemainderExemptions.h"
#include "analysis/judge/Search.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

namespace cudatidy {

/// Evaluation steps for one kernel, and for one buffer at one size.
constexpr uint64_t MaxKernelSteps = 20'000'000;
constexpr uint64_t MaxTrialSteps = 2'000'000;
/// For one kernel too. A program's constant size cannot be made smaller for the
/// trial.
constexpr uint64_t MaxConstantSteps = 40'000'000;
constexpr int64_t UsualBlock = 256;
constexpr int64_t SmallestSize = 64;
/// Keeps the rows of a trial from overlapping.
constexpr int64_t WidePitch = 16384;
/// Every distance from a round size is tried up to this, and then its doubles.
constexpr int64_t FinestSteps = 16;
constexpr std::array<int64_t, 22> RoundSizes = {
    2,   4,   8,    16,   32,   64,   96,   128,  192,   256,   384,
    512, 768, 1024, 1536, 2048, 3072, 4096, 8192, 16384, 32768, 1};

namespace {

/// The bytes touched and their end, as linear functions of one size.
struct Expectation {
  int64_t Size = 0;
  int64_t Period = 0;
  int64_t Bytes = 0;
  int64_t BytesPerPeriod = 0;
  int64_t End = 0;
  int64_t EndPerPeriod = 0;
  bool HasGaps = false;

  int64_t bytesAt(int64_t Other) const {
    return Bytes + (Other - Size) * BytesPerPeriod / Period;
  }
  int64_t endAt(int64_t Other) const {
    return End + (Other - Size) * EndPerPeriod / Period;
  }
};

using Answers = llvm::SmallVector<Verdict<RemainderFault>, 2>;

/// What the trials of one kernel share.
struct KernelTrials {
  RemainderVerdicts Verdicts;
  uint64_t StepsLeft = MaxKernelSteps;
  uint64_t ConstantStepsLeft = MaxConstantSteps;
  /// The signatures of the buffers that were right by themselves.
  std::set<std::vector<uint64_t>> Cleared;
};

/// The trials of one buffer under one launch.
class BufferJudge {
public:
  BufferJudge(Analysis &Unit, LaunchContext &Run, const BufferAccesses &Buffer,
              KernelTrials &Shared)
      : Unit(Unit), Run(Run), Buffer(Buffer), Shared(Shared),
        Terms(Buffer.terms()) {}
  /// One verdict, or two if elements are both dropped and overrun.
  Answers run();

private:
  std::vector<uint64_t> signature() const;
  void trySizes();
  std::optional<BufferAccesses::Measure> measure(uint64_t Allowed);
  void noteExhaustion(const Valuation &Used);
  bool findRoundSizes();
  bool holdsAt(Term Size, int64_t Value, llvm::ArrayRef<Term> Needed);
  std::optional<BufferAccesses::Measure> measureAt(Term Size, int64_t Value);
  std::optional<Expectation> chooseSizes(Term Size);
  bool fit(Term Size, Expectation &Line);
  llvm::SmallVector<int64_t, 6> oddSteps(Term Size, const Expectation &Line);
  void vary(Term Size);
  bool isWhole(const Expectation &Line, int64_t Value) const;
  int64_t curingMultiple(Term Size, const Expectation &Line);
  void trySmallest(Term Size, const Expectation &Line);
  std::optional<int64_t> largestAllowed(Term Size, const Expectation &Line);
  void tryForDrop(Term Size, int64_t Value, const Expectation &Line);
  void judgeConstants();
  void judge(const SizeTrial &Odd, int64_t RoundSize, bool HasGaps);
  bool isKnown(RemainderKind Kind) const;

  Analysis &Unit;
  LaunchContext &Run;
  const BufferAccesses &Buffer;
  KernelTrials &Shared;
  const std::vector<Term> Terms;
  Conditions Accepted;
  Conditions Round;
  SymbolSet Sizes;
  Valuation Values;
  std::vector<RemainderFault> Faults;
  /// Some trial came out wrong, even if the host code excuses it.
  bool IsSuspect = false;
  bool RanOut = false;
};

} // namespace

bool BufferJudge::isKnown(RemainderKind Kind) const {
  auto IsSame = [&](const RemainderFault &Fault) {
    return Fault.Kind == Kind &&
           llvm::any_of(Buffer.Accesses, [&](const LaunchedAccess &Each) {
             return Each.Made == Fault.Where.Made;
           });
  };
  return llvm::any_of(Shared.Verdicts.Refuted, IsSame) ||
         llvm::any_of(Faults, IsSame);
}

void BufferJudge::noteExhaustion(const Valuation &Used) {
  RanOut |= Used.stepsLeft() == 0;
}

/// Adds that in `given ? n : 1024` the size is given.
static void addOverrides(Conditions &Into, Term Value) {
  findPart(Value, [&](Term Part) {
    if (Part.kind() != TermKind::Select)
      return false;
    const llvm::ArrayRef<Term> Arms = Part.operands();
    for (const size_t Given : {1, 2})
      if (Arms[3 - Given].constant() &&
          isKind(Arms[Given], SymbolKind::Input) &&
          !Arms[0].mentions(Arms[Given]))
        Into.push_back(Given == 1 ? Arms[0] : logicalNot(Arms[0]));
    return false;
  });
}

/// The inputs that set rows apart and bound nothing.
static std::vector<Term> pitchesOf(const BufferAccesses &Buffer) {
  SymbolSet Pitches;
  auto IsColumn = [](const Summand &Part) { return isIndex(Part.Monomial); };
  for (const LaunchedAccess &Each : Buffer.Accesses)
    if (const auto Parts = Each.Offset.summands();
        llvm::any_of(Parts, IsColumn))
      for (const Summand &Part : Parts)
        if (mentionsIndex(Part.Monomial))
          Pitches.insert_range(Part.Monomial.symbols());

  Pitches.remove_if([&](Term Symbol) {
    return !isKind(Symbol, SymbolKind::Input) ||
           llvm::any_of(Buffer.Accesses, [&](const LaunchedAccess &Each) {
             return llvm::any_of(Each.terms(), [&](Term Value) {
               return Value != Each.Offset && Value.mentions(Symbol);
             });
           });
  });
  return {Pitches.begin(), Pitches.end()};
}

/// Whether the size of the grid makes no difference to what is touched.
static bool stridesOverGrid(const BufferAccesses &Buffer) {
  const Term Address = Buffer.Accesses.front().Made->Address.Value;
  return mentionsKind(Address, SymbolKind::GridDim) &&
         mentionsKind(Address, SymbolKind::Counter);
}

bool BufferJudge::findRoundSizes() {
  Conditions Needed = Accepted;
  llvm::append_range(Needed, Round);
  fillIn(Values, Run.block(), UsualBlock);
  fillIn(Values, pitchesOf(Buffer), WidePitch);

  fillIn(Values, Terms, RoundSizes.front());
  fillIn(Values, Needed, RoundSizes.front());
  Conditions Preferred = Needed;
  for (Term Value : Terms)
    addOverrides(Preferred, Value);
  fillIn(Values, Preferred, RoundSizes.front());
  const Valuation Start = Values;
  if (Preferred.size() > Needed.size() &&
      satisfy(Values, Preferred, RoundSizes))
    return true;
  Values = Start;
  const bool Found = satisfy(Values, Needed, RoundSizes);
  noteExhaustion(Values);
  return Found;
}

bool BufferJudge::holdsAt(Term Size, int64_t Value,
                          llvm::ArrayRef<Term> Needed) {
  Values.allow(MaxTrialSteps);
  Values.set(Size, Value);
  const bool Holds =
      Value <= Size.highest() && llvm::all_of(Needed, [&](Term Condition) {
        return !Condition.mentions(Size) || Values.holds(Condition);
      });
  noteExhaustion(Values);
  return Holds;
}

std::optional<BufferAccesses::Measure> BufferJudge::measure(uint64_t Allowed) {
  Values.allow(Allowed);
  std::optional<BufferAccesses::Measure> Measured = Buffer.measure(Values);
  if (!Measured)
    noteExhaustion(Values);
  return Measured;
}

std::optional<BufferAccesses::Measure> BufferJudge::measureAt(Term Size,
                                                              int64_t Value) {
  const uint64_t Allowed = std::min(Shared.StepsLeft, MaxTrialSteps);
  Values.set(Size, Value);
  std::optional<BufferAccesses::Measure> Measured = measure(Allowed);
  Shared.StepsLeft -= Allowed - Values.stepsLeft();
  Values.allow(MaxTrialSteps);
  return Measured;
}

/// Three round sizes in a row that the program accepts.
std::optional<Expectation> BufferJudge::chooseSizes(Term Size) {
  const int64_t Found = Values(Size).value_or(0);
  for (const int64_t Period : RoundSizes) {
    const auto Small =
        static_cast<int64_t>(llvm::alignTo(SmallestSize, Period));
    for (const int64_t First : {Small, Found})
      if (llvm::all_of(llvm::seq(3), [&](int Step) {
            return holdsAt(Size, First + Step * Period, Round) &&
                   holdsAt(Size, First + Step * Period, Accepted);
          }))
        return Expectation{First, Period};
  }
  return std::nullopt;
}

bool BufferJudge::fit(Term Size, Expectation &Line) {
  for (const int Step : llvm::seq(3)) {
    const std::optional<BufferAccesses::Measure> Measured =
        measureAt(Size, Line.Size + Step * Line.Period);
    if (!Measured || !Measured->Farthest)
      return false;
    const ByteSet &All = Measured->All;
    Line.HasGaps |= All.hasGaps();
    if (Step == 0) {
      Line.Bytes = All.bytes();
      Line.End = All.end();
    } else if (Step == 1) {
      Line.BytesPerPeriod = All.bytes() - Line.Bytes;
      Line.EndPerPeriod = All.end() - Line.End;
      if (Line.BytesPerPeriod <= 0)
        return false;
    } else if (All.bytes() != Line.Bytes + 2 * Line.BytesPerPeriod ||
               All.end() != Line.End + 2 * Line.EndPerPeriod) {
      return false;
    }
  }
  // With gaps, a part of a period need not hold its share of the bytes.
  return !Line.HasGaps ||
         (Run.launch() &&
          Line.BytesPerPeriod % (Line.Period * Buffer.ElementBytes) == 0);
}

/// Whether the size \p Value is a whole number of elements.
bool BufferJudge::isWhole(const Expectation &Line, int64_t Value) const {
  const int64_t Step = Value - Line.Size;
  return Step * Line.BytesPerPeriod % (Line.Period * Buffer.ElementBytes) ==
             0 &&
         Step * Line.EndPerPeriod % Line.Period == 0;
}

/// Distances from a round size to accepted ones that are not round: the least,
/// those within a vector that remainders get wrong, and the greatest.
llvm::SmallVector<int64_t, 6> BufferJudge::oddSteps(Term Size,
                                                    const Expectation &Line) {
  const int64_t Lanes = Buffer.VectorBytes / Buffer.ElementBytes;
  llvm::SmallVector<int64_t, 6> Steps;
  auto Add = [&](int64_t Step) {
    if (Step <= 0 || Step >= Line.Period || !isWhole(Line, Line.Size + Step) ||
        llvm::is_contained(Steps, Step) ||
        !holdsAt(Size, Line.Size + Step, Accepted))
      return false;
    Steps.push_back(Step);
    return true;
  };
  int64_t Least = 1;
  while (Least < Line.Period && !Add(Least))
    Least += Least < FinestSteps ? 1 : Least;
  if (!Steps.empty())
    for (const int64_t Step : {Least * (Lanes - 1), Least * Lanes / 2,
                               Least * Lanes, Line.Period - Least})
      Add(Step);
  return Steps;
}

void BufferJudge::judge(const SizeTrial &Odd, int64_t RoundSize, bool HasGaps) {
  const LaunchedAccess *Culprit = Odd.Measured.Farthest;
  auto Report = [&](RemainderKind Kind, int64_t Bytes) {
    llvm::SmallVector<Term, 4> Chosen(Sizes.getArrayRef());
    llvm::erase_if(Chosen, [&](Term Size) {
      // The trial's other sizes need not leave room for a stored length.
      return Size != Odd.Size &&
             (Size.symbol()->Name.empty() || Run.isStoredLength(Odd.Size));
    });
    std::ranges::rotate(Chosen, llvm::find(Chosen, Odd.Size));
    Faults.push_back(
        {Kind,
         {&Run.kernel(), Culprit->Made, Run.launch(), Buffer.Base,
          Run.hostCasts(*Culprit->Made)},
         Run.witness(Odd.Values, Chosen),
         Buffer.VectorBytes,
         Buffer.ElementBytes,
         static_cast<int64_t>(llvm::divideCeil(Bytes, Buffer.ElementBytes)),
         RoundSize,
         /*Multiple=*/0,
         Run.isStoredLength(Odd.Size)});
  };
  if (!Culprit)
    return;
  IsSuspect |=
      Odd.Measured.WideEnd > Odd.End || Odd.Measured.All.bytes() < Odd.Bytes;
  if (Odd.Measured.WideEnd > Odd.End && !Culprit->MayBeBounded &&
      !isKnown(RemainderKind::Overrun) && !runsIntoPadding(Odd, HasGaps))
    Report(RemainderKind::Overrun, Odd.Measured.WideEnd - Odd.End);

  const int64_t Missing = Odd.Bytes - Odd.Measured.All.bytes();
  if (Missing <= 0 || Buffer.HasGathers || isKnown(RemainderKind::Dropped) ||
      allocatedBytes(Odd).value_or(Odd.End) < Odd.End)
    return;
  Valuation AtRoundSize = Odd.Values;
  if (Odd.Size)
    AtRoundSize.set(Odd.Size, RoundSize);
  if (!isGivenShorterLength(Odd, AtRoundSize) &&
      !restIsTakenElsewhere(Unit, Odd, AtRoundSize))
    Report(RemainderKind::Dropped, Missing);
  else
    noteExhaustion(Odd.Values);
}

/// The least divisor of the period whose multiples are covered exactly.
int64_t BufferJudge::curingMultiple(Term Size, const Expectation &Line) {
  for (int64_t Multiple = 2; Multiple < Line.Period; ++Multiple) {
    auto IsExact = [&](int64_t Step) {
      const int64_t Value = Line.Size + Step;
      if (!isWhole(Line, Value) || !holdsAt(Size, Value, Accepted))
        return false;
      const std::optional<BufferAccesses::Measure> Measured =
          measureAt(Size, Value);
      return Measured && Measured->All.bytes() >= Line.bytesAt(Value) &&
             Measured->WideEnd <= Line.endAt(Value);
    };
    if (Line.Period % Multiple == 0 && IsExact(Multiple) &&
        IsExact(Line.Period - Multiple))
      return Multiple;
  }
  return Line.Period;
}

void BufferJudge::tryForDrop(Term Size, int64_t Value,
                             const Expectation &Line) {
  Values.set(Size, Value);
  std::optional<BufferAccesses::Measure> Measured =
      Run.isEmpty(Values) ? BufferAccesses::Measure() : measureAt(Size, Value);
  if (!Measured)
    return;
  Measured->Farthest = &Buffer.Accesses.front();
  Measured->WideEnd = 0;
  judge({Run, Buffer, Size, Values, *Measured, Line.bytesAt(Value),
         Line.endAt(Value)},
        Line.Size, Line.HasGaps);
}

/// Sizes below a vector or two, for which a grid may have no block at all.
void BufferJudge::trySmallest(Term Size, const Expectation &Line) {
  const Conditions Attempted = Run.related(Run.attempted(), Terms);
  for (int64_t Value = 1;
       Value <= 2 * Buffer.VectorBytes / Buffer.ElementBytes && Faults.empty();
       ++Value)
    if (isWhole(Line, Value) && Value >= Size.lowest() &&
        holdsAt(Size, Value, Attempted))
      tryForDrop(Size, Value, Line);
}

/// The limit under which the host makes a launch of a fixed shape.
std::optional<int64_t> BufferJudge::largestAllowed(Term Size,
                                                   const Expectation &Line) {
  constexpr int64_t LargestLimit = 1 << 16;
  const Launch &Start = *Run.launch();
  auto Mentions = [&](Term Value) { return Value.mentions(Size); };
  if (llvm::any_of(Start.Grid, Mentions) ||
      llvm::none_of(Run.guaranteed(), [&](Term Holds) {
        return Holds.kind() == TermKind::IsNegative &&
               Holds.symbols() == llvm::ArrayRef(Size) &&
               !holdsAt(Size, LargestLimit, Holds);
      }))
    return std::nullopt;
  const auto Periods = llvm::seq<int64_t>(0, LargestLimit / Line.Period);
  const int64_t Past = *llvm::partition_point(Periods, [&](int64_t Count) {
    return holdsAt(Size, Line.Size + Count * Line.Period, Accepted);
  });
  return Line.Size + (Past - 1) * Line.Period;
}

void BufferJudge::vary(Term Size) {
  std::optional<Expectation> Line = chooseSizes(Size);
  if (!Line)
    return;
  const std::optional<int64_t> Largest =
      Run.launch() ? largestAllowed(Size, *Line) : std::nullopt;
  if ((!Largest && oddSteps(Size, *Line).empty()) || !fit(Size, *Line))
    return;
  const size_t Known = Faults.size();
  for (const int64_t Step : oddSteps(Size, *Line))
    if (const std::optional<BufferAccesses::Measure> Measured =
            measureAt(Size, Line->Size + Step))
      judge({Run, Buffer, Size, Values, *Measured,
             Line->bytesAt(Line->Size + Step), Line->endAt(Line->Size + Step)},
            Line->Size, Line->HasGaps);

  // What follows adds to a verdict that stands without it.
  const llvm::SaveAndRestore Settled(RanOut);
  if (Faults.size() > Known) {
    const int64_t Multiple = curingMultiple(Size, *Line);
    for (RemainderFault &Fault : llvm::drop_begin(Faults, Known))
      Fault.Multiple = Multiple;
  }
  // Where the bytes are not in proportion to the size, the line need not reach
  // that far.
  if (IsSuspect || !Run.launch() || Line->bytesAt(0) != 0 || Line->HasGaps)
    return;
  trySmallest(Size, *Line);
  if (Largest && Faults.empty())
    tryForDrop(Size, *Largest, *Line);
}

/// With no size to vary, the allocation says what is meant, if the launch is
/// given its length or divides it.
void BufferJudge::judgeConstants() {
  const Term Allocated = Buffer.Base.symbol()->Memory.Bytes;
  const int64_t Bytes = Allocated ? Allocated.constant().value_or(0) : 0;
  if (!Run.launch() || Bytes % Buffer.VectorBytes == 0 ||
      llvm::any_of(Terms,
                   [&](Term Value) {
                     return llvm::any_of(Value.symbols(), [&](Term Symbol) {
                       return Run.isHeld(Symbol);
                     });
                   }) ||
      !findRoundSizes())
    return;
  const int64_t Elements = Bytes / Buffer.ElementBytes;
  auto IsLength = [&](int64_t Value) {
    return Value == Elements || Value == Bytes;
  };
  const bool KnowsLength =
      llvm::any_of(Run.launch()->Trace->RoundedDown, IsLength) ||
      llvm::any_of(Run.kernel().Parameters, [&](const Parameter &Formal) {
        return IsLength(Run.bind(Formal.Symbol).constant().value_or(0));
      });
  const std::optional<BufferAccesses::Measure> Measured =
      measure(Shared.ConstantStepsLeft);
  Shared.ConstantStepsLeft = Values.stepsLeft();
  Values.allow(MaxTrialSteps);
  if (!Measured)
    return;
  // Whether a short count is a fault depends on what else the launch passes.
  IsSuspect |= Measured->All.bytes() < Bytes;
  const bool MissesOnlyTail =
      KnowsLength && !Measured->All.hasGaps() &&
      Bytes - Measured->All.bytes() < Buffer.VectorBytes;
  judge({Run, Buffer, {}, Values, *Measured, MissesOnlyTail ? Bytes : 0, Bytes},
        Elements, false);
}

void BufferJudge::trySizes() {
  for (Term Value : Terms)
    for (Term Symbol : Value.symbols())
      if (isKind(Symbol, SymbolKind::Input))
        Sizes.insert(Symbol);
  if (Sizes.empty())
    return judgeConstants();
  Round = divisibleSizesOf(Buffer.Accesses);
  const std::vector<Term> Pitches = pitchesOf(Buffer);
  auto CanVary = [&](Term Size) {
    return !llvm::is_contained(Pitches, Size) &&
           llvm::any_of(Round,
                        [&](Term Holds) { return Holds.mentions(Size); }) &&
           !Run.obscures(Accepted, Size) && !Run.obscures(Terms, Size);
  };
  const auto Varied = llvm::filter_to_vector<4>(Sizes, CanVary);
  if (Varied.empty() ||
      (Run.guessesWorkPerThread() && !stridesOverGrid(Buffer)) ||
      !findRoundSizes())
    return;
  // Two rows show all that more would, so one count of rows is enough.
  const auto Counts = llvm::filter_to_vector<4>(Sizes, [&](Term Size) {
    return Values(Size) == 2 && !llvm::is_contained(Varied, Size) &&
           llvm::any_of(llvm::seq(3U), [&](unsigned Axis) {
             return Run.extentOf(Size.pool().builtin(SymbolKind::BlockIdx,
                                                     Axis)) == Size;
           });
  });
  for (Term Count :
       llvm::ArrayRef(Counts).drop_front(std::min<size_t>(Counts.size(), 1)))
    if (!holdsAt(Count, 1, Accepted))
      Values.set(Count, 2);
  for (Term Size : Varied) {
    const Valuation AllRound = Values;
    vary(Size);
    Values = AllRound;
  }
}

/// All that the trials read, until one of them comes out wrong.
std::vector<uint64_t> BufferJudge::signature() const {
  std::vector<uint64_t> Parts{Buffer.VectorBytes, Buffer.ElementBytes,
                              Buffer.WideCount, Run.guessesWorkPerThread()};
  auto Add = [&](llvm::ArrayRef<Term> List) {
    Parts.push_back(List.size());
    for (Term Value : List)
      Parts.push_back(Value ? Value.id() : 0);
  };
  for (const LaunchedAccess &Each : Buffer.Accesses) {
    Parts.push_back(Each.Made - Run.kernel().Accesses.data());
    Add(Each.terms());
  }
  Add(Accepted);
  Add(Run.block());
  Add(Buffer.Base.symbol()->Memory.Bytes);
  return Parts;
}

Answers BufferJudge::run() {
  assert(Buffer.WideCount > 0 && Buffer.ElementBytes > 0);
  if (isKnown(RemainderKind::Dropped) && isKnown(RemainderKind::Overrun))
    return {};
  Accepted = Run.related(Run.accepted(), Terms);
  std::vector<uint64_t> Signature = signature();
  if (Shared.Cleared.contains(Signature))
    return {NoFaultFound()};
  trySizes();
  if (!Faults.empty())
    return Answers(Faults.begin(), Faults.end());
  if (RanOut)
    return {NotJudged{"the search for a missing remainder runs out of steps"}};
  if (!IsSuspect)
    Shared.Cleared.insert(std::move(Signature));
  return {NoFaultFound()};
}

RemainderVerdicts judgeRemainders(Analysis &Unit, const KernelModel &Kernel,
                                  View Of) {
  return judgeRemaindersUnder(Unit, LaunchContext::ofEvery(Unit, Kernel, Of));
}

RemainderVerdicts judgeRemaindersUnder(Analysis &Unit,
                                       std::vector<LaunchContext> Runs) {
  KernelTrials Shared;
  for (LaunchContext &Run : Runs) {
    if (!Run.allowsWitness())
      continue;
    Run.varyStoredLengths();
    do {
      for (const BufferAccesses &Buffer : BufferAccesses::wideIn(Run))
        for (auto &Given : BufferJudge(Unit, Run, Buffer, Shared).run())
          Shared.Verdicts.add(std::move(Given));
    } while (Run.chooseStoredLengths());
  }
  Shared.Verdicts.WereCostly =
      Shared.StepsLeft < MaxKernelSteps - MaxTrialSteps;
  return std::move(Shared.Verdicts);
}

} // namespace cudatidy
