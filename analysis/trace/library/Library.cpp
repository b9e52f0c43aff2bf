// Library functions that mean the same on the host and on the device.

#include "analysis/trace/library/Library.h"

#include "analysis/domain/Logic.h"
#include "analysis/syntax/Syntax.h"
#include "llvm/ADT/StringSwitch.h"
#include <numeric>

using namespace clang;

namespace cudatidy {

static Modelled modelArithmetic(Machine &Run, const Call &Made,
                                StringRef Name) {
  if (Made.Arguments.size() != 2 || !isTracked(Made.Site->getType()) ||
      !Made.Written[0]->getType()->isIntegerType() ||
      !Made.Written[1]->getType()->isIntegerType())
    return std::nullopt;
  const Term Left = argumentValue(Run, Made, 0).Value;
  const Term Right = argumentValue(Run, Made, 1).Value;
  Term Result;
  if (Name == "min" || Name == "umin" || Name == "llmin" || Name == "ullmin")
    Result = select(less(Right, Left), Right, Left);
  else if (Name == "max" || Name == "umax" || Name == "llmax" ||
           Name == "ullmax")
    Result = select(less(Left, Right), Right, Left);
  else if (Name == "__mul24" || Name == "__umul24")
    Result = Left * Right;
  else if (Name == "ceil_div")
    Result = floorDiv(Left + Right - 1, Right);
  else if (Name == "round_up")
    Result = floorDiv(Left + Right - 1, Right) * Right;
  else if (Name == "__builtin_expect")
    Result = Left;
  else
    return std::nullopt;
  if (Made.Site->isPRValue())
    return Scalar{Result};
  Scalar Temporary = Run.Contents.newObject(Made.Site->getType());
  Run.Contents.setContent(Temporary.Value, Made.Site->getType(), {Result});
  return Temporary;
}

/// The compiler acts on this promise, so it is an access to be checked.
static Modelled modelAssumeAligned(Machine &Run, const Call &Made) {
  int64_t Alignment = 0;
  if (Made.Arguments.size() > 1)
    Alignment = Made.Arguments[1].Value.constant().value_or(0);
  else if (const auto *Template = Made.Callee->getTemplateSpecializationArgs();
           Template && Template->get(0).getKind() == TemplateArgument::Integral)
    Alignment = Template->get(0).getAsIntegral().getExtValue();
  Scalar Promised = Made.Arguments[0];
  if (Made.Arguments.size() > 2)
    Promised.Value = Promised.Value - Made.Arguments[2].Value;
  if (!llvm::isUInt<31>(Alignment) || !llvm::isPowerOf2_64(Alignment))
    return Made.Arguments[0];
  if (Run.Mode.OnDevice)
    Run.Events.recordBytes(AccessKind::Promise,
                           Run.Symbols.demandAlignment(
                               Promised, Alignment, Made.Site->getBeginLoc()),
                           Alignment, Alignment, *Made.Site);
  else
    Run.Symbols.raiseAlignment(Promised, Alignment);
  return Made.Arguments[0];
}

/// With a small constant, it is a choice among that one's divisors.
Term Library::greatestCommonDivisor(Term Left, Term Right) {
  constexpr int64_t LargestConstant = 256;
  if (Left.constant() && Right.constant())
    return Run.Pool.constant(
        std::gcd(Left.constantPart(), Right.constantPart()));
  if (Right.constant() || CommonDivisors.contains(Left))
    std::swap(Left, Right);
  if (const auto Known = CommonDivisors.find(Right);
      Known != CommonDivisors.end() && !CommonDivisors.contains(Left)) {
    const auto [First, Second] = Known->second;
    if (isChoiceOfConstants(Left))
      return greatestCommonDivisor(greatestCommonDivisor(Left, First), Second);
  }
  if (!isChoiceOfConstants(Left))
    std::swap(Left, Right);
  if (!isChoiceOfConstants(Left) || Left.lowest() < 1 ||
      Left.highest() > LargestConstant) {
    const Term Unknown = Run.Pool.opaque({Left, Right});
    CommonDivisors[Unknown] = {Left, Right};
    return Unknown;
  }
  return forEachConstant(Left, [&](int64_t Number) {
    Term Greatest = Run.Pool.constant(1);
    for (int64_t Divisor = 2; Divisor <= Number; ++Divisor)
      if (const Term By = Run.Pool.constant(Divisor); Number % Divisor == 0)
        Greatest = select(logicalNot(floorMod(Right, By)), By, Greatest);
    return Greatest;
  });
}

/// Sizes that the host has compared become one symbol, which a trial can vary.
static void mergeEqualInputs(Launch &Start, Reliance &Models) {
  for (size_t Next = 0; Next < Start.Guard.size();) {
    const Term Condition = Start.Guard[Next++];
    const ArrayRef<Term> Both = Condition.symbols();
    if (Condition.kind() != TermKind::IsZero || Both.size() != 2 ||
        !llvm::all_of(
            Both, [](Term Each) { return isKind(Each, SymbolKind::Input); }) ||
        Condition != equal(Both[0], Both[1]) || !Models.begin())
      continue;
    Substitution Same(Both[1], Both[0]);
    Start.rewrite(Same);
    Next = 0;
  }
}

void Library::normalise(Launch &Start) {
  TensorModel.normalise(Start);
  // A callee has yet to read its sizes.
  if (Start.Memory.empty())
    mergeEqualInputs(Start, Run.Models);
}

Modelled Library::model(const Call &Made) {
  const StringRef Name = apiName(nameOf(*Made.Callee));
  const size_t Count = Made.Arguments.size();
  if (llvm::is_contained({"__assert_fail", "__assertfail", "__trap", "abort"},
                         Name)) {
    Run.abortProgram();
    return Scalar();
  }
  if (Count == 1 &&
      llvm::is_contained({"move", "forward", "as_const", "addressof",
                          "__addressof", "__builtin_addressof", "launder",
                          "__builtin_launder"},
                         Name))
    return Made.Arguments[0];
  if (Count == 1 && (Name == "__builtin_assume" || Name == "__assume")) {
    Run.branch(
        nonZero(Made.Arguments[0].Value), [] {}, [&] { Run.abortProgram(); });
    return Scalar();
  }
  if (Count > 0 && Name.ends_with("assume_aligned"))
    return modelAssumeAligned(Run, Made);
  if (Count == 2 && Name == "swap" && isTracked(Made.Written[0]->getType())) {
    const QualType Type = Made.Written[0]->getType();
    const Scalar First = Run.load(Made.Arguments[0], Type, *Made.Written[0]);
    const Scalar Second = Run.load(Made.Arguments[1], Type, *Made.Written[1]);
    Run.store(Made.Arguments[0], Type, Second, *Made.Written[0]);
    Run.store(Made.Arguments[1], Type, First, *Made.Written[1]);
    return Scalar();
  }
  if (Name.starts_with("make_") && Made.Target.Value &&
      topNamespaceOf(*Made.Callee).empty() &&
      Run.Layout.leaves(Made.Site->getType()).size() == Count) {
    llvm::SmallVector<Term, 4> Elements;
    for (const Scalar &Argument : Made.Arguments)
      Elements.push_back(Argument.Value);
    Run.Contents.setElements(Made.Target, Made.Site->getType(), Elements);
    return Scalar();
  }
  if (Count == 2 && Name.ltrim('_').equals_insensitive("gcd") &&
      Made.Site->getType()->isIntegerType() &&
      llvm::all_of(
          Made.Written,
          [](const Expr *Each) { return Each->getType()->isIntegerType(); }) &&
      Run.Models.begin())
    return Scalar{greatestCommonDivisor(argumentValue(Run, Made, 0).Value,
                                        argumentValue(Run, Made, 1).Value)};
  if (Modelled Result = modelArithmetic(Run, Made, Name))
    return Result;
  return Run.Mode.OnDevice ? modelDevice(Run, Made, Name)
                           : modelHost(Made, Name);
}

} // namespace cudatidy
