// Every way of starting a kernel, recorded as one kind of Launch.

#include "analysis/trace/library/Launches.h"

#include "analysis/domain/Logic.h"

using namespace clang;

namespace cudatidy {

std::array<Term, 3> shapeAt(Machine &Run, const Scalar &Address) {
  const QualType Extent = Run.Unit.AST.UnsignedIntTy;
  std::array<Term, 3> Shape;
  for (auto [Axis, Value] : llvm::enumerate(Shape))
    Value =
        Run.Contents
            .contentOf(Address.Value + Axis * Run.Layout.sizeOf(Extent), Extent)
            .Value;
  return Shape;
}

Scalar passArgument(Machine &Run, UnknownCalls &Unknown, const Call &Made,
                    size_t Index, QualType Formal) {
  if (Index >= Made.Arguments.size())
    return {};
  const Expr &Written = *Made.Written[Index];
  if (isAggregate(Formal))
    return isAggregate(Written.getType()) ? Made.Arguments[Index] : Scalar();
  Scalar Value = argumentValue(Run, Made, Index);
  if (!isTracked(Written.getType()) && !Written.getType()->isArrayType())
    return {};
  if (Formal->isPointerType() && isUnresolved(Written.getType()))
    Value = Run.Symbols.castPointer(Unknown.asPointer(Value), {},
                                    Formal->getPointeeType(),
                                    Written.getBeginLoc());
  const Scalar Copy = Run.Contents.newObject(Formal);
  Run.Contents.setContent(Copy.Value, Formal, Value);
  return Copy;
}

void recordLaunch(Machine &Run, Launch Start, Term Kernel,
                  ArgumentSource Argument) {
  if (!Run.step())
    return;
  if (Kernel.kind() == TermKind::Select) {
    ArrayRef<Term> Arms = Kernel.operands();
    return Run.branch(
        Arms[0], [&] { recordLaunch(Run, Start, Arms[1], Argument); },
        [&] { recordLaunch(Run, Start, Arms[2], Argument); });
  }
  const auto *Function = dyn_cast_if_present<FunctionDecl>(
      Kernel.symbol() ? Kernel.symbol()->Declaration : nullptr);
  if (!Function || !isKernel(*Function))
    return;
  Start.Kernel = Function->getCanonicalDecl();
  Start.Location = Kernel.symbol()->Location;
  for (const ParmVarDecl *Formal : Function->parameters()) {
    auto &Parts = Start.Arguments.emplace_back();
    if (const Scalar Home = Argument(*Formal); Home.Value)
      for (const Leaf &Part : Run.Layout.leaves(Formal->getType()))
        Parts.emplace_back(
            Part.Offset,
            Run.Contents.contentOf(Home.Value + Part.Offset, Part.Type));
  }
  Run.Events.recordLaunch(std::move(Start));
}

Modelled modelLaunch(Machine &Run, UnknownCalls &Unknown, const Call &Made,
                     StringRef Name) {
  Launch Start;
  Start.Expression = Made.Site;
  const size_t Count = Made.Arguments.size();
  auto FromArray = [&](size_t Index) {
    return
        [&Run, Array = Made.Arguments[Index].Value](const ParmVarDecl &Formal) {
          const QualType Entry = Run.Unit.AST.VoidPtrTy;
          Scalar Home = Run.Contents.contentOf(
              Array + Formal.getFunctionScopeIndex() * Run.Layout.sizeOf(Entry),
              Entry);
          // The array is untyped, so a `float *` may arrive as a `float4 *`.
          const Term Base = Home.Value.symbol() ? Home.Value : Term();
          const Cell *Held = Base ? Run.Contents.firstCell(Base) : nullptr;
          if (!Held || !Held->Type->isPointerType() ||
              !Formal.getType()->isPointerType())
            return Home;
          const Scalar Pointer = Run.Symbols.castPointer(
              Held->Content, Held->Type->getPointeeType(),
              Formal.getType()->getPointeeType(), Formal.getLocation());
          Home = Run.Contents.newObject(Formal.getType());
          Run.Contents.setContent(Home.Value, Formal.getType(), Pointer);
          return Home;
        };
  };
  if ((Name == "cudaLaunchKernel" || Name == "cudaLaunchCooperativeKernel") &&
      Count > 4) {
    Start.Grid = shapeAt(Run, Made.Arguments[1]);
    Start.Block = shapeAt(Run, Made.Arguments[2]);
    Start.SharedBytes = Made.Arguments[4].Value;
    recordLaunch(Run, std::move(Start), Made.Arguments[0].Value, FromArray(3));
    return status(Run, Made);
  }
  const bool TakesArray = Name == "cudaLaunchKernelExC" && Count == 3;
  if (!TakesArray && (Name != "cudaLaunchKernelEx" || Count < 2))
    return std::nullopt;

  // cudaLaunchConfig_t begins with the grid, the block and the shared bytes.
  const Term Configuration = Made.Arguments[0].Value;
  const int64_t ShapeBytes = 3 * Run.Layout.sizeOf(Run.Unit.AST.UnsignedIntTy);
  Start.Grid = shapeAt(Run, {Configuration});
  Start.Block = shapeAt(Run, {Configuration + ShapeBytes});
  Start.SharedBytes =
      Run.Contents
          .contentOf(Configuration + 2 * ShapeBytes, Run.Unit.AST.getSizeType())
          .Value;
  if (TakesArray)
    recordLaunch(Run, std::move(Start), Made.Arguments[1].Value, FromArray(2));
  else
    recordLaunch(Run, std::move(Start), Made.Arguments[1].Value,
                 [&](const ParmVarDecl &Formal) {
                   return passArgument(Run, Unknown, Made,
                                       Formal.getFunctionScopeIndex() + 2,
                                       Formal.getType());
                 });
  return status(Run, Made);
}

} // namespace cudatidy
