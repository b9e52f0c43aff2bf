// Library functions that mean the same on the host and on the device.

#include "analysis/trace/Tracer.h"

#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cudatidy {

Scalar Tracer::argumentValue(const Call &Made, size_t Index) {
  const Expr &Written = *Made.Written[Index];
  if (!Written.isGLValue() || isAggregate(Written.getType()) ||
      Written.getType()->isFunctionType())
    return Made.Arguments[Index];
  return contentOf(Made.Arguments[Index].Value, Written.getType());
}

void Tracer::setElements(const Scalar &Target, QualType Type,
                         ArrayRef<Term> Values) {
  for (auto [Part, Value] : llvm::zip(Layout.leaves(Type), Values))
    setContent(Target.Value + Part.Offset, Part.Type, {Value});
}

Tracer::Modelled Tracer::modelArithmetic(const Call &Made, StringRef Name) {
  if (Made.Arguments.size() != 2 || !isTracked(Made.Site->getType()) ||
      !Made.Written[0]->getType()->isIntegerType() ||
      !Made.Written[1]->getType()->isIntegerType())
    return std::nullopt;
  const Term Left = argumentValue(Made, 0).Value;
  const Term Right = argumentValue(Made, 1).Value;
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
  Scalar Temporary = newObject(Made.Site->getType());
  setContent(Temporary.Value, Made.Site->getType(), {Result});
  return Temporary;
}

/// The compiler acts on this promise, so it is an access to be checked.
Tracer::Modelled Tracer::modelAssumeAligned(const Call &Made) {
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
  if (OnDevice)
    recordBytes(AccessKind::Promise,
                demandAlignment(Promised, Alignment, Made.Site->getBeginLoc()),
                Alignment, Alignment, *Made.Site);
  else
    raiseAlignment(Promised, Alignment);
  return Made.Arguments[0];
}

Tracer::Modelled Tracer::modelLibrary(const Call &Made) {
  const StringRef Name = nameOf(*Made.Callee);
  const size_t Count = Made.Arguments.size();
  if (llvm::is_contained({"__assert_fail", "__assertfail", "__trap", "abort"},
                         Name)) {
    abortProgram();
    return Scalar();
  }
  if (Count == 1 &&
      llvm::is_contained({"move", "forward", "as_const", "addressof",
                          "__addressof", "__builtin_addressof", "launder",
                          "__builtin_launder"},
                         Name))
    return Made.Arguments[0];
  if (Count == 1 && (Name == "__builtin_assume" || Name == "__assume")) {
    branch(nonZero(Made.Arguments[0].Value), [] {}, [&] { abortProgram(); });
    return Scalar();
  }
  if (Count > 0 && Name.ends_with("assume_aligned"))
    return modelAssumeAligned(Made);
  if (Count == 2 && Name == "swap" && isTracked(Made.Written[0]->getType())) {
    const QualType Type = Made.Written[0]->getType();
    const Scalar First = load(Made.Arguments[0], Type, *Made.Written[0]);
    const Scalar Second = load(Made.Arguments[1], Type, *Made.Written[1]);
    store(Made.Arguments[0], Type, Second, *Made.Written[0]);
    store(Made.Arguments[1], Type, First, *Made.Written[1]);
    return Scalar();
  }
  if (Name.starts_with("make_") && Made.Target.Value &&
      topNamespaceOf(*Made.Callee).empty() &&
      Layout.leaves(Made.Site->getType()).size() == Count) {
    llvm::SmallVector<Term, 4> Elements;
    for (const Scalar &Argument : Made.Arguments)
      Elements.push_back(Argument.Value);
    setElements(Made.Target, Made.Site->getType(), Elements);
    return Scalar();
  }
  if (Modelled Result = modelArithmetic(Made, Name))
    return Result;
  return OnDevice ? modelDevice(Made, Name) : modelHost(Made, Name);
}

} // namespace cudatidy
