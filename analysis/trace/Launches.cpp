// Every way of starting a kernel, recorded as one kind of Launch.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "analysis/syntax/Syntax.h"

using namespace clang;

namespace cudatidy {

std::array<Term, 3> Tracer::shapeAt(const Scalar &Address) {
  const QualType Extent = Unit.AST.UnsignedIntTy;
  std::array<Term, 3> Shape;
  for (auto [Axis, Value] : llvm::enumerate(Shape))
    Value =
        contentOf(Address.Value + Axis * Layout.sizeOf(Extent), Extent).Value;
  return Shape;
}

std::array<Term, 3> Tracer::evaluateShape(const Expr *Node) {
  if (isAggregate(Node->getType()))
    return shapeAt(evaluate(Node));
  return {integer(Node), Pool.constant(1), Pool.constant(1)};
}

/// The address of a copy of the argument, converted where the call did not.
Scalar Tracer::passArgument(const Call &Made, size_t Index, QualType Formal) {
  if (Index >= Made.Arguments.size())
    return {};
  const Expr &Written = *Made.Written[Index];
  if (isAggregate(Formal))
    return isAggregate(Written.getType()) ? Made.Arguments[Index] : Scalar();
  Scalar Value = argumentValue(Made, Index);
  if (!isTracked(Written.getType()) && !Written.getType()->isArrayType())
    return {};
  if (Formal->isPointerType() && isUnresolved(Written.getType()))
    Value = castPointer(asPointer(Value), {}, Formal->getPointeeType(),
                        Written.getBeginLoc());
  const Scalar Copy = newObject(Formal);
  setContent(Copy.Value, Formal, Value);
  return Copy;
}

void Tracer::recordLaunch(Launch Start, Term Kernel, ArgumentSource Argument) {
  if (!step())
    return;
  if (Kernel.kind() == TermKind::Select) {
    ArrayRef<Term> Arms = Kernel.operands();
    return branch(
        Arms[0], [&] { recordLaunch(Start, Arms[1], Argument); },
        [&] { recordLaunch(Start, Arms[2], Argument); });
  }
  const auto *Function = dyn_cast_if_present<FunctionDecl>(
      Kernel.symbol() ? Kernel.symbol()->Declaration : nullptr);
  if (!Function || !isKernel(*Function))
    return;
  Start.Kernel = Function->getCanonicalDecl();
  Start.Location = Kernel.symbol()->Location;
  Start.Calls = Calls;
  Start.Guard = Now.guard();
  for (const ParmVarDecl *Formal : Function->parameters()) {
    auto &Parts = Start.Arguments.emplace_back();
    if (const Scalar Home = Argument(*Formal); Home.Value)
      for (const Leaf &Part : Layout.leaves(Formal->getType()))
        Parts.emplace_back(Part.Offset,
                           contentOf(Home.Value + Part.Offset, Part.Type));
  }
  Recorded.Launches.push_back(std::move(Start));
}

void Tracer::evaluateLaunch(const CUDAKernelCallExpr &Site) {
  Launch Start;
  Start.Expression = &Site;
  const ArrayRef<const Expr *> Configuration = configurationOf(Site);
  if (Configuration.size() < 2)
    return;
  const Term Kernel = read(Site.getCallee()).Value;
  Start.Grid = evaluateShape(Configuration[0]);
  Start.Block = evaluateShape(Configuration[1]);
  Start.SharedBytes =
      Configuration.size() > 2 ? integer(Configuration[2]) : Pool.constant(0);
  Call Made{&Site};
  evaluateArguments(Made, {Site.getArgs(), Site.getNumArgs()});
  if (OnDevice) {
    for (const Scalar &Argument : Made.Arguments)
      Recorded.Escapes.push_back(Argument.Value);
  } else if (Kernel) {
    recordLaunch(std::move(Start), Kernel, [&](const ParmVarDecl &Formal) {
      return passArgument(Made, Formal.getFunctionScopeIndex(),
                          Formal.getType());
    });
  }
}

Tracer::Modelled Tracer::modelLaunch(const Call &Made, StringRef Name) {
  Launch Start;
  Start.Expression = Made.Site;
  const size_t Count = Made.Arguments.size();
  auto FromArray = [&](size_t Index) {
    return [this,
            Array = Made.Arguments[Index].Value](const ParmVarDecl &Formal) {
      const QualType Entry = Unit.AST.VoidPtrTy;
      Scalar Home = contentOf(
          Array + Formal.getFunctionScopeIndex() * Layout.sizeOf(Entry), Entry);
      // The array is untyped, so a `float *` may arrive as a `float4 *`.
      const Term Base = Home.Value.symbol() ? Home.Value : Term();
      const Cell *Held = Base ? Now.object(Base).find(0) : nullptr;
      if (!Held || !Held->Type->isPointerType() ||
          !Formal.getType()->isPointerType())
        return Home;
      const Scalar Pointer =
          castPointer(Held->Content, Held->Type->getPointeeType(),
                      Formal.getType()->getPointeeType(), Formal.getLocation());
      Home = newObject(Formal.getType());
      setContent(Home.Value, Formal.getType(), Pointer);
      return Home;
    };
  };
  if ((Name == "cudaLaunchKernel" || Name == "cudaLaunchCooperativeKernel") &&
      Count > 4) {
    Start.Grid = shapeAt(Made.Arguments[1]);
    Start.Block = shapeAt(Made.Arguments[2]);
    Start.SharedBytes = Made.Arguments[4].Value;
    recordLaunch(std::move(Start), Made.Arguments[0].Value, FromArray(3));
    return status(Made);
  }
  const bool TakesArray = Name == "cudaLaunchKernelExC" && Count == 3;
  if (!TakesArray && (Name != "cudaLaunchKernelEx" || Count < 2))
    return std::nullopt;

  // cudaLaunchConfig_t begins with the grid, the block and the shared bytes.
  const Term Configuration = Made.Arguments[0].Value;
  const int64_t ShapeBytes = 3 * Layout.sizeOf(Unit.AST.UnsignedIntTy);
  Start.Grid = shapeAt({Configuration});
  Start.Block = shapeAt({Configuration + ShapeBytes});
  Start.SharedBytes =
      contentOf(Configuration + 2 * ShapeBytes, Unit.AST.getSizeType()).Value;
  if (TakesArray)
    recordLaunch(std::move(Start), Made.Arguments[1].Value, FromArray(2));
  else
    recordLaunch(std::move(Start), Made.Arguments[1].Value,
                 [&](const ParmVarDecl &Formal) {
                   return passArgument(Made, Formal.getFunctionScopeIndex() + 2,
                                       Formal.getType());
                 });
  return status(Made);
}

} // namespace cudatidy
