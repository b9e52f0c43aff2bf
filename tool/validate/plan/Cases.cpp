#include "tool/validate/plan/Cases.h"

#include "analysis/syntax/Syntax.h"
#include "tool/validate/plan/InputSpace.h"
#include "tool/validate/plan/Sampling.h"
#include "tool/validate/plan/Textures.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using cudatidy::runtime::Case;
using cudatidy::runtime::CaseRole;
using cudatidy::runtime::Purpose;

namespace cudatidy::validate {
namespace {

/// Around the lengths of packs, of a warp and of a block.
constexpr int64_t SmallSizes[] = {0, 1, 3, 4, 5, 17, 1023};
constexpr int64_t OddSize = 1023;
/// A whole number of packs and of blocks, which no kernel should get wrong.
constexpr int64_t RoundSize = 1024;
constexpr int64_t LeastRoundSize = 16;
/// Odd, and more than one round of a grid that strides.
constexpr int64_t LargeOddSize = (1 << 20) + 7;
constexpr int64_t TimedLengths[] = {1 << 10, 1 << 16, 1 << 20, 1 << 24};
constexpr size_t MaxVariedSizes = 3;
constexpr size_t MaxShiftedArrays = 6;
constexpr int64_t MaxComparedBytes = 256 << 20;

uint64_t footprintOf(const Case &Input) {
  return sum_of(map_range(Input.Buffers, std::mem_fn(&runtime::Buffer::Bytes)));
}

/// The key of the variable that the user calls \p Name, or an empty one.
std::string keyNamed(const LaunchModel &Model, StringRef Name) {
  for (const Parameter &Formal : Model.kernel().Parameters)
    if (parameterName(Formal) == Name && Model.argument(Formal).symbol())
      return Model.symbols().lookup(Model.argument(Formal));
  return Model.symbolFor(Name) ? Name.str() : "";
}

/// Makes the cases of one launch.
class CaseMaker {
public:
  CaseMaker(const LaunchVersions &Versions, const CaseOptions &Options,
            const Assignment &Pinned, std::string Suffix)
      : Versions(Versions), Original(Versions.front()), Options(Options),
        Arch(*Original.kernel().Arch), Memory(Original.kernel(), Options.Hints),
        Repaired(Versions.back().kernel(), Options.Hints),
        Space(Original, Memory, Pinned), Suffix(std::move(Suffix)) {}

  const std::string &obstacle() const { return Obstacle; }
  std::vector<Case> &cases() { return Cases; }
  /// Whether some case has a result to compare, or a failure to show.
  bool hasWork() const { return HasWork; }

  void addWitnesses() {
    for (Assignment Wanted : Options.Faults.Witnesses) {
      // The launch may pass a parameter a variable of another name.
      for (const auto &[Name, Value] : Assignment(Wanted))
        if (const std::string Key = keyNamed(Original, Name); !Key.empty())
          Wanted.try_emplace(Key, Value);
      add(Space.near(Wanted), CaseRole::Witness);
    }
  }

  void addCompared() {
    std::vector<std::string> Sizes = Space.sizes();
    ArrayRef<std::string> Varied = ArrayRef(Sizes).take_back(MaxVariedSizes);
    unsigned Variation = 0;
    for (int64_t Size : SmallSizes)
      for (const std::string &Key : Varied)
        add(Space.near({{Key, Size}}, Variation++));
    for (const std::string &Key : Varied)
      add(Space.near({{Key, RoundSize}}));
    for (const std::string &Key : Varied)
      add(Space.near({{Key, LargeOddSize}}));

    // The original may need round sizes, and so fail on all but the last.
    Assignment Round;
    for (const std::string &Key : Sizes)
      Round[Key] = Sizes.size() == 1 || Options.Faults.RaggedSizes.contains(Key)
                       ? RoundSize
                   : Sizes.size() == 2 ? 128
                                       : LeastRoundSize;
    add(Space.near(Round));
    add(Space.typical({}));
    for (const Assignment &Wanted :
         {Sizes.empty() ? Round : Assignment{{Sizes.back(), OddSize}}, Round})
      if (std::optional<Assignment> Values = Space.near(Wanted)) {
        addShifted(Values, /*Singly=*/Wanted == Round);
        addInPlace(*Values);
      }
    if (Sizes.empty())
      return;
    addShifted(Space.near({{Sizes.back(), 5}}), /*Singly=*/false);
    // A small launch keeps its grid, and so may never take a pack.
    if (std::optional<Assignment> Values =
            Space.near({{Sizes.back(), LargeOddSize}})) {
      addShifted(Values, /*Singly=*/false);
      addInPlace(*Values);
    }
  }

  void addTimed(const Assignment &Given) {
    const int64_t Largest = std::min(Options.Largest, longestAllocation());
    std::vector<int64_t> Lengths;
    copy_if(TimedLengths, std::back_inserter(Lengths),
            [&](int64_t Length) { return Length < Largest; });
    Lengths.push_back(Largest);
    size_t First = Cases.size();
    add(Space.typical(Given), CaseRole::Time);
    uint64_t Wanted = Cases.size() > First ? footprintOf(Cases.back()) : 0;
    for (const Assignment &Values : Space.growTo(Lengths))
      add(Values, CaseRole::Time);
    // The last timed case decides, and the user's size is to be that one.
    if (!Given.empty())
      erase_if(Cases, [&](const Case &Input) {
        return Input.Role == CaseRole::Time && footprintOf(Input) > Wanted;
      });
  }

private:
  /// The elements of the longest array, if the program gives each a fixed size.
  int64_t longestAllocation() const {
    int64_t Longest = 0;
    for (const Array &Each : Memory.arrays()) {
      const Term Base = baseOf(Original.argument(*Each.Pointer));
      if (!Base || Each.Accesses.empty())
        continue;
      const Term Bytes = Base.symbol()->Memory.Bytes;
      Longest = std::max(Longest, Bytes && Bytes.constant()
                                      ? Bytes.constantPart() /
                                            runtime::layoutOf(Each.Type).Bytes
                                      : INT64_MAX);
    }
    return Longest > 0 ? Longest : INT64_MAX;
  }

  /// The key of the host's pointer behind \p Each; empty for a null pointer.
  std::string keyOf(const Array &Each) const {
    return Original.symbols().lookup(baseOf(Original.argument(*Each.Pointer)));
  }

  void addShifted(const std::optional<Assignment> &Aligned, bool Singly) {
    // A warning is confirmed only by the kind of input that it names.
    if (!Aligned || Options.Goal == Purpose::Warning || Options.KeepsAlignment)
      return;
    Assignment All = *Aligned;
    size_t Count = 0;
    for (const Array &Each : Memory.arrays()) {
      if (Each.Alignment >= Arch.MaxVectorBytes || Each.Accesses.empty() ||
          keyOf(Each).empty())
        continue;
      Assignment One = *Aligned;
      All[keyOf(Each)] = One[keyOf(Each)] = Each.Alignment;
      if (Singly && Count++ < MaxShiftedArrays)
        add(One, CaseRole::Compare,
            ", '" + parameterName(*Each.Pointer) + "' offset");
    }
    if (All == *Aligned)
      return;
    if (Count != 1)
      add(All, CaseRole::Compare, ", all offset");
    // A guard may test for too little alignment.
    for (int64_t Bytes : {4, 8}) {
      Assignment Further = All;
      for (const Array &Each : Memory.arrays())
        if (auto Shift = Further.find(keyOf(Each)); Shift != Further.end())
          Shift->second = std::max(Shift->second, Bytes);
      if (Singly && Further != All)
        add(Further, CaseRole::Compare,
            formatv(", all {0} bytes offset", Bytes));
    }
  }

  void addInPlace(const Assignment &Values) {
    if (any_of(Versions.back().kernel().Parameters, isRestricted))
      return;
    for (const Array &Output : Memory.arrays())
      for (const Array &Input : Memory.arrays())
        if (Output.Stored && !Input.Stored &&
            BufferExtents::mayCoincide(Output, Input))
          return add(Values, CaseRole::Compare, ", in place",
                     {Input.Index, Output.Index});
  }

  /// The launch of each version; none if one has no value for this input.
  std::vector<ConcreteLaunch> bindAll(const Assignment &Values,
                                      const ConcreteLaunch &Before) {
    std::vector<ConcreteLaunch> Starts = {Before};
    for (const LaunchModel &Later : drop_begin(Versions)) {
      Assignment Own = Values;
      std::optional<ConcreteLaunch> Bound =
          bindLike(Later, Own, Original.kernel(), Before);
      if (!Bound) {
        Obstacle = "the new launch depends on values that the old one does not";
        return {};
      }
      if (!Later.boxOf(Own).mayHold(Later.required()))
        Bound->Sizes[0] = Refused;
      Starts.push_back(*Bound);
    }
    return Starts;
  }

  /// What the repaired version touches, as extents of the original's arrays.
  std::optional<Extents> repairedExtents(const ConcreteLaunch &Start) const {
    std::optional<Extents> Own = expectedToOptional(Repaired.measure(Start));
    if (!Own || !Repaired.obstacle().empty())
      return std::nullopt;
    Extents Reached(Memory.arrays().size());
    for (auto [Later, Span] : zip_equal(Repaired.arrays(), *Own))
      for (auto [Earlier, Slot] : zip_equal(Memory.arrays(), Reached))
        if (counterpart(*Later.Pointer, Original.kernel()) == Earlier.Index)
          Slot = Span;
    return Reached;
  }

  /// Whether the original may drop or overrun elements for \p Values.
  bool isRagged(const Assignment &Values) const {
    std::vector<std::string> Sizes = Space.sizes();
    auto IsNamed = [&](const std::string &Key) {
      return Options.Faults.RaggedSizes.contains(Key);
    };
    if (any_of(Sizes, IsNamed))
      erase_if(Sizes, std::not_fn(IsNamed));
    return !Options.Faults.Ragged.empty() &&
           (Sizes.empty() || any_of(Sizes, [&](const std::string &Key) {
              return Values.at(Key) % RoundSize != 0;
            }));
  }

  /// How the versions are expected to fare on one input.
  struct Forecast {
    /// What the buffers hold: what a right kernel would touch.
    Extents Meant;
    bool OriginalFails = false;
    bool NewOneFails = false;
  };

  Forecast forecast(const Assignment &Values, ArrayRef<ConcreteLaunch> Starts,
                    const Extents &Reached, bool Named) const {
    Forecast Seen{Reached, Memory.misaligns(Starts.front())};
    bool Runs = Versions.size() > 1 && Starts.back().Sizes[0] != Refused;
    // A repair that is meant to be whole must pass the inputs that the warnings
    // name, but no pointer or stride that the program never passes.
    Seen.NewOneFails = Runs &&
                       (Options.StillFaulty || Options.IsGiven || !Named) &&
                       Repaired.misaligns(Starts.back());
    if (!isRagged(Values))
      return Seen;
    Seen.OriginalFails = true;
    Seen.Meant = evenExtents(Options.Faults, Original, Memory, Values, Reached);
    std::optional<Extents> Later =
        Runs ? repairedExtents(Starts.back()) : std::nullopt;
    if (!Later)
      return Seen;
    for (auto [Meant, Old, New] : zip_equal(Seen.Meant, Reached, *Later)) {
      if (Meant == Old)
        Meant = New;
      Seen.NewOneFails |= Options.StillFaulty && Meant != New;
    }
    return Seen;
  }

  void add(const std::optional<Assignment> &Values,
           CaseRole Role = CaseRole::Compare, const std::string &Remark = "",
           std::pair<size_t, size_t> Alias = {}) {
    std::optional<ConcreteLaunch> Before =
        Values ? Original.bind(*Values) : std::nullopt;
    if (!Before || !Original.boxOf(*Values).mayHold(Original.required()) ||
        Memory.overrunsLocalArray(*Before))
      return;
    if (Alias.first != Alias.second)
      Before->Arguments[Alias.first] = Before->Arguments[Alias.second];
    std::string Label = Space.describe(*Values) + Remark + Suffix;
    if (!Labels.insert(Role == CaseRole::Time ? Label + ", timed" : Label)
             .second)
      return;
    if (Role != CaseRole::Witness &&
        storesCollide(Memory, *Before, Original.isInvented())) {
      Obstacle =
          "its threads would store to the same places under each made-up "
          "launch; give 'values' with --inputs, or a --recording";
      return;
    }
    Expected<Extents> Reached = Memory.measure(*Before);
    if (!Reached) {
      Obstacle = toString(Reached.takeError());
      return;
    }
    std::vector<ConcreteLaunch> Starts = bindAll(*Values, *Before);
    if (Starts.empty())
      return;

    auto [Meant, Fails, StillFails] =
        forecast(*Values, Starts, *Reached, Role == CaseRole::Witness);
    Fails |= Role == CaseRole::Witness;
    bool IsRefused = Starts.back().Sizes[0] == Refused;
    bool WantsWitnesses =
        Options.Goal == Purpose::Repair || Options.Goal == Purpose::Warning;
    if (Fails ? !WantsWitnesses || StillFails || Alias.first != Alias.second ||
                    Role == CaseRole::Time
              : IsRefused || Options.Goal == Purpose::Warning)
      return;

    Case Input{Label, Fails ? CaseRole::Witness : Role};
    Input.Speculative =
        Role == CaseRole::Compare &&
        (Fails || any_of(Space.sizes(), [&](const std::string &Key) {
           return Values->at(Key) % LeastRoundSize != 0;
         }));
    if (IsRefused)
      Input.Refused = true;
    Placement Pointers = place(*Before, Meant, Input);
    for (auto [Each, Span, Touched] :
         zip_equal(Memory.arrays(), Meant, *Reached))
      if (Span.End > Touched.End && Each.isAlwaysOverwritten() &&
          Pointers.contains(Each.Index))
        Input.Buffers[Pointers[Each.Index].Target].WrittenToEnd = true;
    if (Role == CaseRole::Compare && Input.Traffic > MaxComparedBytes &&
        !Space.sizes().empty())
      return;
    if (Role == CaseRole::Time)
      Input.Traffic =
          std::min(Input.Traffic, movedBytes(Memory, *Before, Meant));
    for (auto [Version, Start] : zip_equal(Versions, Starts))
      Input.Calls.push_back(makeCall(Version.kernel(), Start, Original.kernel(),
                                     Pointers, Options.Hints));
    if (libraryCallee(Original.launch().Expression) ==
        "cudaLaunchCooperativeKernel")
      for (runtime::KernelCall &Call : Input.Calls)
        Call.Cooperative = true;
    assert(all_of(Input.Calls,
                  [&](const runtime::KernelCall &Call) {
                    return Call.fits(Input.Buffers.size());
                  }) &&
           "the runner would refuse the manifest");
    for (auto [Each, Span] : zip_equal(Memory.arrays(), Meant))
      HasWork |= Span.bytes() > 0 && (Each.Stored || Fails);
    Cases.push_back(std::move(Input));
  }

  /// Gives \p Input a buffer for each address that is passed.
  Placement place(const ConcreteLaunch &Start, const Extents &Reached,
                  Case &Input) const {
    Placement Pointers;
    for (const Array &Each : Memory.arrays()) {
      int64_t Address = Start.Arguments[Each.Index];
      if (Address == 0 || Pointers.contains(Each.Index))
        continue;
      Extent Span;
      for (auto [Other, Own] : zip_equal(Memory.arrays(), Reached))
        if (Start.Arguments[Other.Index] == Address) {
          Span = {std::min(Span.Begin, Own.Begin), std::max(Span.End, Own.End)};
          Input.Traffic += Own.bytes() * (Other.Loaded + Other.Stored);
        }
      uint64_t Unit = runtime::layoutOf(Each.Type).Bytes;
      uint64_t Lead = alignTo(-Span.Begin, Unit);
      for (const Array &Other : Memory.arrays())
        if (Start.Arguments[Other.Index] == Address)
          Pointers[Other.Index] = {
              .Target = static_cast<uint32_t>(Input.Buffers.size()),
              .Offset = Lead};
      uint64_t Shift = (Address - Lead) % Arch.AllocationAlignment;
      Input.Buffers.push_back(
          {parameterName(*Each.Pointer),
           Shift % Unit == 0 ? Each.Type : runtime::ElementType::Int8,
           Lead + alignTo(Span.End, Unit), Shift, Each.Values.Low,
           Each.Values.High});
    }
    for (auto [Index, Formal] : enumerate(Original.kernel().Parameters)) {
      if (!isTexture(Formal))
        continue;
      Pointers[Index] = {.Target = static_cast<uint32_t>(Input.Buffers.size())};
      Input.Buffers.push_back(
          *makeTexture(Original.kernel(), Memory.longest(Reached)));
      Input.Buffers.back().Name = parameterName(Formal);
      // The layout of the program's own texture may give other times.
      if (Input.Role == CaseRole::Time &&
          !StringRef(Input.Label).ends_with("texture"))
        Input.Label += ", made-up texture";
    }
    return Pointers;
  }

  /// Marks the grid of a launch that the host's checks do not let through.
  static constexpr int64_t Refused = -1;

  const LaunchVersions &Versions;
  const LaunchModel &Original;
  const CaseOptions &Options;
  const Target &Arch;
  BufferExtents Memory;
  BufferExtents Repaired;
  InputSpace Space;
  std::string Suffix;
  StringSet<> Labels;
  std::vector<Case> Cases;
  std::string Obstacle;
  bool HasWork = false;
};

Error checkNames(const KernelHints &Hints, const LaunchModel &Model) {
  auto IsParameter = [&](StringRef Name) {
    return any_of(Model.kernel().Function->parameters(),
                  [&](const clang::ParmVarDecl *Formal) {
                    return Formal->getName() == Name.split('.').first;
                  });
  };
  for (StringRef Name : make_first_range(Hints.Sizes))
    if (keyNamed(Model, Name).empty())
      return createStringError("--inputs gives the size '" + Name +
                               "', which is no variable of its launch");
  for (const std::string &Name : concat<const std::string>(
           make_first_range(Hints.Values), make_first_range(Hints.Ranges),
           make_first_range(Hints.Lengths)))
    if (!IsParameter(Name) && keyNamed(Model, Name).empty())
      return createStringError("--inputs names '" + Name +
                               "', which is neither a parameter nor a "
                               "variable of its launch");
  return Error::success();
}

/// The user's values, and those that a later version has built in.
Assignment pinnedValues(const LaunchVersions &Versions,
                        const KernelHints &Hints) {
  const LaunchModel &Original = Versions.front();
  Assignment Pinned;
  for (const auto &[Name, Value] : Hints.Values)
    if (std::string Key = keyNamed(Original, Name); !Key.empty())
      Pinned[Key] = std::llround(Value);
  for (const auto &[Symbol, Key] : Original.symbols())
    if (Symbol.symbol()->Typical &&
        any_of(Versions,
               [&](const LaunchModel &Later) { return !Later.symbolFor(Key); }))
      Pinned.try_emplace(Key, *Symbol.symbol()->Typical);
  return Pinned;
}

/// A launch whose sizes are all constants would be tried at one size only. The
/// same grid also serves any smaller length.
void releaseLengths(LaunchVersions &Versions, const BufferExtents &Memory) {
  const KernelModel &Original = Versions.front().kernel();
  for (auto [Index, Formal] : enumerate(Original.Parameters)) {
    std::optional<int64_t> Length =
        Versions.front().argument(Formal).constant();
    if (!Length || !limitsWork(Formal, Memory))
      continue;
    auto Alike = [&](const LaunchModel &Version) -> const Parameter * {
      for (const Parameter &Own : Version.kernel().Parameters)
        if (counterpart(Own, Original) == Index &&
            Version.argument(Own).is(*Length))
          return &Own;
      return nullptr;
    };
    if (all_of(Versions, Alike))
      for (LaunchModel &Version : Versions)
        Version.release(*Alike(Version));
  }
}

std::string lineSuffix(const LaunchModel &Model) {
  const clang::SourceManager &Sources =
      Model.kernel().Function->getASTContext().getSourceManager();
  clang::SourceLocation Where = Model.launch().Location;
  return Where.isInvalid() ? " (another launch)"
                           : formatv(" (launch at line {0})",
                                     Sources.getExpansionLineNumber(Where))
                                 .str();
}

} // namespace

Expected<std::vector<Case>> makeCases(std::vector<LaunchVersions> Launches,
                                      const CaseOptions &Options) {
  assert(!Launches.empty() && !Launches.front().empty());
  const LaunchModel &First = Launches.front().front();
  BufferExtents Memory(First.kernel(), Options.Hints);
  if (Error Unknown = checkNames(Options.Hints, First))
    return Unknown;
  if (!Memory.obstacle().empty())
    return createStringError(Memory.obstacle());

  std::vector<Case> Cases;
  std::string Obstacle;
  auto Has = [&](CaseRole Role) {
    return any_of(Cases, [&](const Case &Input) { return Input.Role == Role; });
  };
  for (LaunchVersions &Versions : Launches) {
    const LaunchModel &Original = Versions.front();
    if (InputSpace(Original, Memory, {}).sizes().empty())
      releaseLengths(Versions, Memory);
    CaseMaker Maker(Versions, Options, pinnedValues(Versions, Options.Hints),
                    Cases.empty() ? "" : lineSuffix(Original));
    Maker.addWitnesses();
    Maker.addCompared();
    Assignment Given;
    for (const auto &[Name, Size] : Options.Hints.Sizes)
      Given[keyNamed(Original, Name)] = Size;
    if (Options.Largest > 0 && !Has(CaseRole::Time) &&
        Options.Goal != Purpose::Warning)
      Maker.addTimed(Given);
    // What is left of an unbounded launch are the cases that store nothing.
    if (Maker.hasWork() || Maker.obstacle().empty())
      append_range(Cases, Maker.cases());
    else
      Obstacle = Maker.obstacle();
  }
  if (Cases.empty() && Obstacle.empty())
    Obstacle =
        Options.Goal == Purpose::Warning
            ? "no input was found whose failure a run would show"
            : "no input was found that its launch accepts; give 'values' "
              "with --inputs, or a --recording";
  if (Cases.empty())
    return createStringError(Obstacle);

  std::multimap<std::pair<int, uint64_t>, Case> Ordered;
  for (Case &Input : Cases) {
    bool Timed = Input.Role == CaseRole::Time;
    Ordered.emplace(std::pair(Timed ? 2 : Input.Role == CaseRole::Witness,
                              Timed ? footprintOf(Input) : 0),
                    std::move(Input));
  }
  Cases.clear();
  append_range(Cases, make_second_range(Ordered));
  return Cases;
}

} // namespace cudatidy::validate
