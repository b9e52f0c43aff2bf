#include "tool/validate/plan/InputSpace.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy::validate {
namespace {

constexpr int64_t SmallSize = 3;
constexpr int64_t UsualBlockThreads = 256;
/// Twice what the largest devices hold at once.
constexpr double BusyThreads = 1 << 19;
constexpr int64_t AmpleSpread = 1 << 24;
/// A size that the grid does not follow grows past this only as a last resort.
constexpr int64_t UsualRow = 4096;
constexpr int64_t MaxTotalBytes = int64_t{4} << 30;
constexpr int64_t FirstGrowingSize = 16;
constexpr int64_t LargestTile = 256;

bool mentions(ArrayRef<Term> Terms, Term Symbol) {
  return any_of(Terms, [&](Term Each) { return Each.mentions(Symbol); });
}

/// The bytes by which \p Formal multiplies an index into \p Memory; 0 if it
/// does not, or only together with another parameter.
int64_t strideUnit(Term Formal, const Array &Memory) {
  for (const Access *Made : Memory.Accesses)
    for (auto [Coefficient, Monomial] : Made->Address.Value.summands()) {
      SmallVector<Term, 4> Factors = Monomial.factors();
      if (Factors.size() > 1 && is_contained(Factors, Formal) &&
          count_if(Factors, [](Term Factor) {
            return Factor.symbol() &&
                   Factor.symbol()->Kind == SymbolKind::Input;
          }) == 1)
        return std::abs(Coefficient);
    }
  return 0;
}

/// What \p Passed is divided by, if the program always gives that one value.
std::optional<int64_t> fixedDivisor(Term Passed) {
  if (Passed.kind() != TermKind::Div)
    return std::nullopt;
  Term Divisor = Passed.operands()[1];
  return Divisor.symbol() ? Divisor.symbol()->Typical : Divisor.constant();
}

/// How much \p Symbol must grow for \p Passed to grow by one, as in
/// `pitch / sizeof(float)`; 0 if it is not of that form.
int64_t stepOf(Term Symbol, Term Passed) {
  ArrayRef<Term> Parts = Passed.operands();
  if (Passed.kind() == TermKind::Select)
    return std::max(stepOf(Symbol, Parts[1]), stepOf(Symbol, Parts[2]));
  std::optional<int64_t> Divisor = fixedDivisor(Passed);
  return Divisor > 0 ? *Divisor * stepOf(Symbol, Parts[0]) : Passed == Symbol;
}

void addConstants(Term Value, SetVector<int64_t> &Found) {
  if (Value.kind() == TermKind::Constant || Value.kind() == TermKind::Sum)
    if (int64_t Size = std::abs(std::max(Value.constantPart(), -INT64_MAX));
        Size <= INT32_MAX)
      Found.insert_range(ArrayRef{Size - 1, Size, Size + 1});
  for (Term Part : Value.operands())
    addConstants(Part, Found);
}

} // namespace

bool limitsWork(const Parameter &Formal, const BufferExtents &Memory) {
  if (isPointer(Formal.Symbol) || Formal.Type->isBooleanType() ||
      Formal.Type->isEnumeralType())
    return false;
  for (const Array &Each : Memory.arrays())
    for (const Access *Made : Each.Accesses) {
      if (mentions(Made->Guard, Formal.Symbol))
        return true;
      for (auto [Coefficient, Monomial] : Made->Address.Value.summands())
        if (Monomial != Formal.Symbol && Monomial.mentions(Formal.Symbol) &&
            (strideUnit(Formal.Symbol, Each) == 0 ||
             !is_contained(Monomial.factors(), Formal.Symbol)))
          return true;
    }
  return false;
}

InputSpace::InputSpace(const LaunchModel &Model, const BufferExtents &Memory,
                       const Assignment &Pinned)
    : Model(Model), Memory(Memory), Start(Pinned) {
  for (const auto &[Symbol, Key] : Model.symbols()) {
    if (isPointer(Symbol))
      continue;
    Role Plays = Pinned.contains(Key) ? Role::Pinned : roleOf(Symbol);
    Variables.push_back(
        {Symbol, Key, Plays, mentions(Model.launch().Grid, Symbol)});
    Start.try_emplace(Key, Plays == Role::Size ? SmallSize
                                               : Model.typical(Symbol).value_or(
                                                     Plays == Role::Mode));
  }
  chooseBlock();
  findSpreads();
}

InputSpace::Role InputSpace::roleOf(Term Symbol) const {
  const Launch &Form = Model.launch();
  bool Limits = false;
  bool Strides = false;
  for (const Parameter &Formal : Model.kernel().Parameters) {
    if (!Model.argument(Formal).mentions(Symbol))
      continue;
    if (Term Passed = Model.argument(Formal);
        fixedDivisor(Passed) && Passed.operands()[1] == Symbol)
      return Role::Pinned;
    Limits |= limitsWork(Formal, Memory);
    Strides |= stepOf(Symbol, Model.argument(Formal)) > 0 &&
               any_of(Memory.arrays(), [&](const Array &Each) {
                 return strideUnit(Formal.Symbol, Each) > 0;
               });
  }
  if (Symbol.highest() <= 1 || Symbol.symbol()->Kind == SymbolKind::Counter)
    return mentions(Form.Block, Symbol) ? Role::Block : Role::Mode;
  if (Limits)
    return Role::Size;
  if (mentions(Form.Block, Symbol))
    return Strides ? Role::Size : Role::Block;
  if (mentions(Form.Grid, Symbol))
    return Role::Size;
  return Strides ? Role::Stride : Role::Mode;
}

/// The one value that, given to all open variables of the block, brings it
/// nearest to the usual size.
void InputSpace::chooseBlock() {
  Assignment Values = Start;
  for (const Variable &Each : playing(Role::Size))
    Values[Each.Key] = Model.typical(Each.Symbol).value_or(UsualBlockThreads);
  double Nearest = INFINITY;
  for (int64_t Candidate :
       {256, 16, 8, 32, 64, 128, 512, 1024, 4, 3, 2, 1, 0}) {
    for (const Variable &Each : playing(Role::Block))
      Values[Each.Key] = Model.typical(Each.Symbol).value_or(Candidate);
    std::optional<ConcreteLaunch> Bound = Model.bindLegal(Values);
    if (!Bound)
      continue;
    double Distance =
        std::abs(std::log2(1.0 * Bound->blockThreads() / UsualBlockThreads));
    if (Distance >= Nearest)
      continue;
    Nearest = Distance;
    for (const Variable &Each : playing(Role::Block))
      Start[Each.Key] = Values[Each.Key];
  }
}

void InputSpace::findSpreads() {
  for (Variable &Each : Variables) {
    if (Each.Plays != Role::Size ||
        any_of(Model.kernel().Parameters,
               [&](const Parameter &Formal) {
                 return Model.argument(Formal).mentions(Each.Symbol);
               }) ||
        mentions(Model.launch().Block, Each.Symbol))
      continue;
    Assignment Values = Start;
    // Large enough for whole vectors, and small beside the grids tried here.
    for (const Variable &Other : Variables)
      if (Other.Plays == Role::Stride || Other.Plays == Role::Size)
        Values[Other.Key] = FirstGrowingSize;
    Values[Each.Key] = 1 << 11;
    std::optional<Extents> Fewer = measure(Values);
    Values[Each.Key] = 1 << 13;
    if (Fewer && Fewer == measure(Values))
      Each.Plays = Role::Spread;
  }
}

std::vector<std::string> InputSpace::sizes() const {
  std::vector<std::string> Keys;
  for (const Variable &Each : playing(Role::Size))
    Keys.push_back(Each.Key);
  return Keys;
}

std::optional<Extents> InputSpace::measure(const Assignment &Values) const {
  std::optional<ConcreteLaunch> Bound = Model.bindLegal(Values);
  if (!Bound)
    return std::nullopt;
  return expectedToOptional(Memory.measure(*Bound));
}

size_t InputSpace::violations(const Assignment &Values) const {
  IntervalEvaluator Known = Model.boxOf(Values);
  return !Model.bindLegal(Values) +
         count_if(Model.required(),
                  [&](Term Condition) { return !Known.mayHold(Condition); });
}

/// A local search: each step changes the one variable that mends the most. It
/// prefers those that were not asked for, and then the smallest change.
bool InputSpace::satisfy(Assignment &Values, const Assignment &Wanted) const {
  for (size_t Broken = violations(Values); Broken > 0;) {
    SetVector<int64_t> Numbers;
    IntervalEvaluator Known = Model.boxOf(Values);
    for (Term Condition : Model.required())
      if (!Known.mayHold(Condition))
        addConstants(Condition, Numbers);
    for (int64_t Power = 1; Power <= UsualRow; Power *= 2)
      Numbers.insert(Power);
    Numbers.insert_range(make_second_range(Values));

    std::tuple<size_t, bool, int64_t> Best(Broken, false, 0);
    Assignment Chosen;
    for (const Variable &Each : Variables) {
      if (Each.Plays == Role::Pinned)
        continue;
      Assignment Trial = Values;
      int64_t Old = Values[Each.Key];
      for (int64_t Number : Numbers) {
        int64_t Multiple =
            alignTo(std::max<int64_t>(Old, 1), std::max<int64_t>(Number, 1));
        for (int64_t Value : {Multiple, Number}) {
          Trial[Each.Key] = Value;
          std::tuple Cost(violations(Trial), Wanted.contains(Each.Key),
                          std::abs(Value - Old) + (Value < Old ? Old : 0));
          if (Value >= 0 && Cost < Best)
            std::tie(Best, Chosen) = std::tie(Cost, Trial);
        }
      }
    }
    if (std::get<0>(Best) == Broken)
      return false;
    Broken = std::get<0>(Best);
    Values = std::move(Chosen);
  }
  return true;
}

void InputSpace::widen(Assignment &Values, const Variable &Spread) const {
  for (int64_t &Value = Values[Spread.Key] = AmpleSpread; Value > 1; Value /= 2)
    if (Model.bindLegal(Values))
      return;
}

/// The program's own value or the least power of two, with which the grid still
/// reaches everything and keeps a device busy.
void InputSpace::narrow(Assignment &Values, const Variable &Spread) const {
  std::optional<Extents> Whole = measure(Values);
  if (!Whole)
    return;
  int64_t &Value = Values[Spread.Key];
  auto Reaches = [&](int64_t Candidate) {
    Value = Candidate;
    return measure(Values) == Whole;
  };
  auto Powers = seq<unsigned>(0, Log2_64(Value));
  if (std::optional<int64_t> Own = Model.typical(Spread.Symbol);
      Own && Reaches(*Own))
    return;
  double Threads = std::min<double>(BusyThreads, Memory.longest(*Whole));
  auto Least = partition_point(Powers, [&](unsigned Power) {
    return !Reaches(int64_t{1} << Power) ||
           Model.bind(Values)->threads() < Threads;
  });
  Value = int64_t{1} << (Least - Powers.begin());
}

/// While a stride is 0, an array's extent is the length of one of its rows.
void InputSpace::separateRows(Assignment &Values, const Variable &Stride,
                              bool Padded) const {
  std::optional<Extents> Rows = measure(Values);
  int64_t &Value = Values[Stride.Key] = 1;
  if (!Rows)
    return;
  for (const Parameter &Formal : Model.kernel().Parameters)
    for (auto [Each, Row] : zip_equal(Memory.arrays(), *Rows))
      if (int64_t Unit = strideUnit(Formal.Symbol, Each); Unit > 0)
        Value = std::max<int64_t>(
            Value,
            stepOf(Stride.Symbol, Model.argument(Formal)) *
                divideCeil(Row.bytes() + Padded * Each.ElementBytes, Unit));
}

std::optional<Assignment> InputSpace::near(const Assignment &Wanted,
                                           unsigned Variation) const {
  Assignment Values = Start;
  for (auto [Number, Mode] : enumerate(playing(Role::Mode)))
    if (Variation > 0 && Mode.Symbol.highest() <= 1)
      Values[Mode.Key] = Variation >> Number % 3 & 1;
  for (const Variable &Each : Variables) {
    if (Each.Plays != Role::Pinned && Wanted.contains(Each.Key))
      Values[Each.Key] = Wanted.at(Each.Key);
    else if (Each.Plays == Role::Spread)
      Values[Each.Key] = 1;
  }
  auto Open = [&](Role Wants) {
    return make_filter_range(playing(Wants), [&](const Variable &Each) {
      return !Wanted.contains(Each.Key);
    });
  };
  // Strides follow from sizes, so those have to be settled first.
  satisfy(Values, Wanted);
  for (const Variable &Spread : Open(Role::Spread))
    widen(Values, Spread);
  for (const Variable &Stride : Open(Role::Stride))
    Values[Stride.Key] = 0;
  for (const Variable &Stride : Open(Role::Stride))
    separateRows(Values, Stride, Variation % 2 == 1);
  // A grid spreads along x before it does along the other axes.
  for (const Variable &Spread : reverse(Open(Role::Spread)))
    narrow(Values, Spread);
  if (!satisfy(Values, Wanted))
    return std::nullopt;
  return Values;
}

std::optional<Assignment> InputSpace::typical(const Assignment &Given) const {
  Assignment Wanted = Given;
  for (const Variable &Each : Variables) {
    std::optional<int64_t> Own = Model.typical(Each.Symbol);
    if (Own && (Given.empty() || Each.Plays == Role::Size))
      Wanted.try_emplace(Each.Key, *Own);
    if (Each.Plays != Role::Size || Wanted.contains(Each.Key))
      continue;
    if (Given.empty())
      return std::nullopt;
    Wanted[Each.Key] = FirstGrowingSize;
  }
  return near(Wanted);
}

std::vector<Assignment> InputSpace::growTo(ArrayRef<int64_t> Lengths) const {
  Assignment Sizes;
  for (const Variable &Each : playing(Role::Size)) {
    std::optional<int64_t> Own = Model.typical(Each.Symbol);
    bool IsRow = !Each.InGrid && Own && *Own <= UsualRow;
    Sizes[Each.Key] = IsRow ? *Own : FirstGrowingSize;
  }
  std::optional<Assignment> Best = near(Sizes);
  std::optional<Extents> Reached = Best ? measure(*Best) : std::nullopt;
  auto Total = [](const Extents &Spans) {
    return sum_of(map_range(Spans, std::mem_fn(&Extent::bytes)));
  };
  // A grid that is rounded down is empty until every size fills a tile.
  if (Reached && Total(*Reached) == 0) {
    for (int64_t &Value : make_second_range(Sizes))
      Value = std::max(Value, LargestTile);
    Best = near(Sizes);
    Reached = Best ? measure(*Best) : std::nullopt;
  }
  if (!Reached)
    return {};

  auto Double = [&](const Variable &Each, int64_t Length) {
    Assignment Trial = Sizes;
    std::optional<Assignment> Next;
    std::optional<Extents> Spans;
    // A size below one tile touches as much as its double does.
    int64_t &Value = Trial[Each.Key] = std::max<int64_t>(Best->at(Each.Key), 1);
    do {
      Value *= 2;
      Next = near(Trial);
      Spans = Next ? measure(*Next) : std::nullopt;
    } while (Spans == Reached && Value < LargestTile * 2);

    if (!Spans || Memory.longest(*Spans) > Length ||
        Total(*Spans) <= Total(*Reached) || Total(*Spans) > MaxTotalBytes)
      return false;
    Best = Next;
    Reached = Spans;
    for (auto &[Key, Value] : Sizes)
      Value = Best->at(Key);
    return true;
  };
  std::vector<Assignment> Grown;
  for (int64_t Length : Lengths) {
    for (bool Rows : {false, true})
      for (bool Grew = true; std::exchange(Grew, false);)
        for (const Variable &Each : playing(Role::Size))
          if (Rows || Each.InGrid ||
              (!Model.typical(Each.Symbol) && Best->at(Each.Key) < UsualRow))
            Grew |= Double(Each, Length);
    Grown.push_back(*Best);
  }
  return Grown;
}

std::string InputSpace::describe(const Assignment &Values) const {
  std::vector<std::string> Parts;
  for (const Variable &Each : Variables)
    if (int64_t Value = Values.at(Each.Key);
        Each.Plays == Role::Size || Each.Plays == Role::Stride ||
        (Each.Plays != Role::Spread && Value != Start.at(Each.Key)))
      Parts.push_back(Each.Key + " = " + std::to_string(Value));
  return Parts.empty() ? "as launched" : join(Parts, ", ");
}

} // namespace cudatidy::validate
