#include "tool/validate/plan/LaunchModel.h"

#include "clang/AST/Decl.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace cudatidy::validate {

/// Where pointers lie while conditions are evaluated: aligned, and far apart.
constexpr int64_t PointerSpacing = int64_t{1} << 40;

LaunchModel::LaunchModel(Analysis &Unit, const KernelModel &Kernel,
                         const Launch *Form)
    : Pool(&Unit.terms()), Kernel(&Kernel) {
  assert(Kernel.Function && Kernel.Arch);
  if (Form)
    Start = *Form;
  else
    inventShape();
  Start.Arguments.resize(Kernel.Function->getNumParams());
  for (const Parameter &Formal : Kernel.Parameters) {
    const Scalar *Passed = Start.argument(Formal);
    Term Value = Passed ? Passed->Value : Term();
    bool Points = isPointer(Formal.Symbol);
    if (!Value || (Points && !baseOf(Value) && !Value.is(0)))
      setArgument(Formal, Formal.Symbol);
    addKeys(argument(Formal));
  }
  for (Term Size : shape())
    addKeys(Size);

  Required = Start.Guard;
  requireAsserted();

  const auto Reached = filter_to_vector(
      Unit.launches(*Kernel.Function),
      [&](const Launch *Real) { return Real->Expression == Start.Expression; });
  requireCallersLimits(Reached);
  for (const Launch *Real : Reached) {
    for (const Parameter &Formal : Kernel.Parameters)
      if (const Scalar *Passed = Real->argument(Formal))
        learnTypical(argument(Formal), Passed->Value);
    for (unsigned Axis = 0; Axis < 3; ++Axis) {
      learnTypical(Start.Grid[Axis], Real->Grid[Axis]);
      learnTypical(Start.Block[Axis], Real->Block[Axis]);
    }
  }
  requireWholeBlocks(Reached);
}

/// A grid that rounds down covers its elements because the program's own size
/// leaves no remainder. A fix may count on that.
void LaunchModel::requireWholeBlocks(ArrayRef<const Launch *> Reached) {
  for (auto [Axis, Blocks] : enumerate(Start.Grid)) {
    if (!Blocks || Blocks.kind() != TermKind::Div || Reached.empty() ||
        !Blocks.operands().front().symbol() ||
        any_of(Reached, [&](const Launch *Real) {
          return !Real->Grid[Axis] || !Real->Grid[Axis].constant();
        }))
      continue;
    const Term Left = floorMod(Blocks.operands()[0], Blocks.operands()[1]);
    if (boxOf({}).exactly(Left) == 0)
      Required.push_back(equal(Left, Pool->constant(0)));
  }
}

/// The most that \p Passed can be under \p Guard. A constant is taken for an
/// example, such as a default.
static int64_t limitOf(Term Passed, ArrayRef<Term> Guard) {
  if (!Passed || Passed.constant())
    return INT64_MAX;
  int64_t Most = Passed.highest();
  for (Term Holds : Guard)
    if (Holds.kind() == TermKind::IsNegative)
      if (const std::optional<int64_t> Bound =
              (Passed - Holds.operands().front()).constant())
        Most = std::min(Most, *Bound - 1);
  return Most;
}

void LaunchModel::requireCallersLimits(ArrayRef<const Launch *> Reached) {
  for (const Parameter &Formal : Kernel->Parameters) {
    int64_t Most = Reached.empty() || isPointer(Formal.Symbol) ? INT64_MAX : 0;
    for (const Launch *Real : Reached) {
      const Scalar *Passed = Real->argument(Formal);
      Most =
          std::max(Most, limitOf(Passed ? Passed->Value : Term(), Real->Guard));
    }
    if (Most < std::min<int64_t>(argument(Formal).highest(), INT32_MAX))
      Required.push_back(lessEqual(argument(Formal), Pool->constant(Most)));
  }
}

bool threadsMeet(const KernelModel &Kernel) {
  return any_of(Kernel.Effects, [](const Effect &Done) {
    return Done.Kind == EffectKind::Barrier ||
           Done.Kind == EffectKind::WarpOperation;
  });
}

Term LaunchModel::newSymbol(StringRef Name, SymbolKind Kind) {
  return Pool->symbol({.Kind = Kind, .Name = Name.str(), .Lowest = 0});
}

void LaunchModel::setArgument(const Parameter &Formal, Term Value) {
  auto &Parts = Start.Arguments[Formal.Declaration->getFunctionScopeIndex()];
  erase_if(Parts,
           [&](const auto &Part) { return Part.first == Formal.Offset; });
  Parts.emplace_back(Formal.Offset, Scalar{Value});
}

/// As many axes as the kernel's addresses use, and 256 threads in a block. But
/// along an axis that some store ignores, several threads would race.
void LaunchModel::inventShape() {
  const bool Meet = threadsMeet(*Kernel);
  auto SetsApart = [&](SymbolKind Kind, unsigned Axis) {
    const Term Index = Pool->builtin(Kind, Axis);
    return (Meet && Kind == SymbolKind::ThreadIdx) ||
           all_of(Kernel->Accesses, [&](const Access &Made) {
             return Made.Kind != AccessKind::Store || !isInGlobalMemory(Made) ||
                    Made.Address.Value.mentions(Index) ||
                    mentionsKind(Made.Address.Value, SymbolKind::Data) ||
                    any_of(Made.Guard,
                           [&](Term Holds) { return Holds.mentions(Index); });
           });
  };
  auto Uses = [&](SymbolKind Kind, unsigned Axis) {
    return SetsApart(Kind, Axis) &&
           any_of(Kernel->Accesses, [&](const Access &Made) {
             return Made.Address.Value.mentions(Pool->builtin(Kind, Axis));
           });
  };
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Start.Grid[Axis] = Uses(SymbolKind::BlockIdx, Axis)
                           ? newSymbol(std::string("gridDim.") + "xyz"[Axis],
                                       SymbolKind::Input)
                           : Pool->constant(1);
  bool IsSquare = Uses(SymbolKind::ThreadIdx, 1);
  Start.Block = {SetsApart(SymbolKind::ThreadIdx, 0)
                     ? newSymbol("blockDim.x", SymbolKind::Input)
                     : Pool->constant(1),
                 IsSquare ? newSymbol("blockDim.y", SymbolKind::Input)
                          : Pool->constant(1),
                 Pool->constant(1)};
  Start.SharedBytes = Pool->constant(0);
}

void LaunchModel::addKeys(Term Value) {
  for (Term Part : Value.symbols()) {
    if (Keys.contains(Part))
      continue;
    StringRef Name = Part.symbol()->Name;
    std::string Stem = Name.empty() ? "unnamed" : Name.str();
    std::string Key = Stem;
    for (unsigned Count = 2; symbolFor(Key); ++Count)
      Key = Stem + "#" + std::to_string(Count);
    Keys[Part] = Key;
    if (std::optional<int64_t> Given = Part.symbol()->Typical)
      Typical[Part] = *Given;
  }
}

void LaunchModel::learnTypical(Term Value, Term Actual) {
  if (Value.symbol() && !isPointer(Value) && Actual && Actual.constant())
    Typical.try_emplace(Value, Actual.constantPart());
}

Shape<Term> LaunchModel::shape() const {
  return {Start.Grid[0],  Start.Grid[1],  Start.Grid[2],    Start.Block[0],
          Start.Block[1], Start.Block[2], Start.SharedBytes};
}

Term LaunchModel::symbolFor(StringRef Key) const {
  const auto *Found =
      find_if(Keys, [&](const auto &Entry) { return Entry.second == Key; });
  return Found == Keys.end() ? Term() : Found->first;
}

std::optional<int64_t> LaunchModel::typical(Term Symbol) const {
  auto Found = Typical.find(Symbol);
  return Found == Typical.end() ? std::nullopt : std::optional(Found->second);
}

void LaunchModel::release(const Parameter &Formal) {
  Term Constant = argument(Formal);
  assert(Constant.constant() && "only a constant can be released");
  Term Free = newSymbol(parameterName(Formal), SymbolKind::Input);
  setArgument(Formal, Free);
  addKeys(Free);
  learnTypical(Free, Constant);
  Required.push_back(lessEqual(Free, Constant));
  requireAsserted();
}

void LaunchModel::requireAsserted() {
  Substitution Bound = bindLaunch(*Kernel, Start);
  for (Term Asserted : Kernel->Asserted)
    Required.push_back(Bound(Asserted));
}

IntervalEvaluator LaunchModel::boxOf(const Assignment &Values) const {
  IntervalEvaluator Known;
  int64_t Address = 0;
  for (const auto &[Symbol, Key] : Keys) {
    auto Given = Values.find(Key);
    std::optional<int64_t> Value =
        Given == Values.end() ? typical(Symbol) : Given->second;
    if (isPointer(Symbol))
      Value = (Address += PointerSpacing) + Value.value_or(0);
    if (Value)
      Known.set(Symbol, *Value);
  }
  return Known;
}

std::optional<ConcreteLaunch>
LaunchModel::bind(const Assignment &Values) const {
  IntervalEvaluator Known = boxOf(Values);
  ConcreteLaunch Bound;
  for (auto [Size, Formula] : zip_equal(Bound.Sizes, shape())) {
    std::optional<int64_t> Value = Known.exactly(Formula);
    if (!Value)
      return std::nullopt;
    Size = *Value;
  }
  for (const Parameter &Formal : Kernel->Parameters) {
    std::optional<int64_t> Value = Known.exactly(argument(Formal));
    if (!Value || *Value < Formal.Symbol.lowest() ||
        *Value > Formal.Symbol.highest())
      return std::nullopt;
    Bound.Arguments.push_back(*Value);
  }
  return Bound;
}

std::optional<ConcreteLaunch>
LaunchModel::bindLegal(const Assignment &Values) const {
  const int64_t Threads = Kernel->Arch->MaxBlockThreads;
  const Shape<int64_t> Limits = {INT32_MAX, 65535, 65535,    Threads,
                                 Threads,   64,    227 << 10};
  std::optional<ConcreteLaunch> Bound = bind(Values);
  if (!Bound)
    return std::nullopt;
  for (auto [Size, Most] : zip_equal(Bound->Sizes, Limits))
    if (Size < 0 || Size > Most)
      return std::nullopt;
  if (Bound->blockThreads() == 0 || Bound->blockThreads() > Threads)
    return std::nullopt;
  return Bound;
}

} // namespace cudatidy::validate
