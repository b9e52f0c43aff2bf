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
  if (!Start.Arguments.empty()) {
    Start.KernelSymbol = Run.Symbols.stringAt(Kernel);
    Start.Location = Start.Expression->getBeginLoc();
    if (!Start.KernelSymbol.empty())
      return Run.Events.recordLaunch(std::move(Start));
    Start.Arguments.clear();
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

/// The source of the arguments that \p Array points to one by one.
static auto argumentsIn(Machine &Run, Term Array) {
  return [&Run, Array](const ParmVarDecl &Formal) {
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
}

/// The driver may know the kernel by its name alone, so the arguments are also
/// taken as they lie in memory.
static void launchByDriver(Machine &Run, Launch Start, Term Kernel,
                           Term Array) {
  const int64_t EntryBytes = Run.Layout.sizeOf(Run.Unit.AST.VoidPtrTy);
  for (Term Entry = Array; const Term Home = Run.Contents.peek(Entry).Value;
       Entry = Entry + EntryBytes) {
    auto &Parts = Start.Arguments.emplace_back();
    for (const HeldValue &Held : Run.Contents.reachableFrom(Home))
      if (const Term Offset = Held.Address - Home;
          Held.Content.Value && Offset.constant() >= 0)
        Parts.emplace_back(Offset.constantPart(), Held.Content);
  }
  recordLaunch(Run, std::move(Start), Kernel, argumentsIn(Run, Array));
}

namespace {

/// A struct of the toolkit that an argument points to.
class Fields {
public:
  Fields(Machine &Run, const Call &Made, size_t Index)
      : Run(Run), Address(Made.Arguments[Index].Value),
        Record(Made.Written[Index]
                   ->getType()
                   ->getPointeeOrArrayElementType()
                   ->getAsRecordDecl()) {}

  bool has(StringRef Name) const { return find(Name); }
  /// Of one that it lacks, an unknown value.
  Term operator[](StringRef Name) const {
    const FieldDecl *Field = find(Name);
    if (!Field)
      return Run.Pool.opaque();
    Scalar Member{Address};
    Run.Contents.adjustToField(Member, *Field);
    return isAggregate(Field->getType())
               ? Member.Value
               : Run.Contents.contentOf(Member.Value, Field->getType()).Value;
  }
  /// A `dim3`, or else the three members that end in X, Y and Z.
  std::array<Term, 3> shape(const std::string &Name) const {
    if (has(Name))
      return shapeAt(Run, {(*this)[Name]});
    return {(*this)[Name + "X"], (*this)[Name + "Y"], (*this)[Name + "Z"]};
  }
  Launch launch(const Call &Made) const {
    return {.Expression = Made.Site,
            .Grid = shape("gridDim"),
            .Block = shape("blockDim"),
            .SharedBytes = (*this)["sharedMemBytes"]};
  }

private:
  const FieldDecl *find(StringRef Name) const {
    if (Record)
      for (const FieldDecl *Field : Record->fields())
        if (nameOf(*Field) == Name)
          return Field;
    return nullptr;
  }

  Machine &Run;
  Term Address;
  const RecordDecl *Record;
};

} // namespace

/// A node is launched with its graph, and copies its arguments now.
static Modelled modelGraphNode(Machine &Run, const Call &Made, StringRef Name) {
  Name.consume_back("_v2");
  if ((!Name.ends_with("GraphAddKernelNode") &&
       !Name.ends_with("KernelNodeSetParams")) ||
      Made.Arguments.empty() || !Run.Models.begin())
    return std::nullopt;
  const Fields Node(Run, Made, Made.Arguments.size() - 1);
  launchByDriver(Run, Node.launch(Made), Node["func"], Node["kernelParams"]);
  return status(Run, Made);
}

static Modelled modelDriver(Machine &Run, const Call &Made, StringRef Name) {
  const size_t Count = Made.Arguments.size();
  auto Value = [&](size_t Index) { return Made.Arguments[Index].Value; };
  // A handle is taken to be the name, or the function, that it was made from.
  const bool MakesHandle =
      Count > 1 &&
      llvm::is_contained({"cuModuleGetFunction", "cuLibraryGetKernel",
                          "cudaLibraryGetKernel", "cuKernelGetFunction",
                          "cudaGetFuncBySymbol", "cudaGetKernel"},
                         Name);
  const bool IsPlain = Count > 9 && (Name == "cuLaunchKernel" ||
                                     Name == "cuLaunchCooperativeKernel");
  if ((!MakesHandle && !IsPlain &&
       (Name != "cuLaunchKernelEx" || Count != 4)) ||
      !Run.Models.begin())
    return std::nullopt;
  if (MakesHandle)
    Run.Contents.setContent(Value(0), Run.Unit.AST.VoidPtrTy,
                            Made.Arguments.back());
  else if (IsPlain)
    launchByDriver(Run,
                   {.Expression = Made.Site,
                    .Grid = {Value(1), Value(2), Value(3)},
                    .Block = {Value(4), Value(5), Value(6)},
                    .SharedBytes = Value(7)},
                   Value(0), Value(9));
  else
    launchByDriver(Run, Fields(Run, Made, 0).launch(Made), Value(1), Value(2));
  return status(Run, Made);
}

Modelled modelLaunch(Machine &Run, UnknownCalls &Unknown, const Call &Made,
                     StringRef Name) {
  Launch Start;
  Start.Expression = Made.Site;
  const size_t Count = Made.Arguments.size();
  auto FromArray = [&](size_t Index) {
    return argumentsIn(Run, Made.Arguments[Index].Value);
  };
  if (Modelled Result = modelGraphNode(Run, Made, Name))
    return Result;
  if (Modelled Result = modelDriver(Run, Made, Name))
    return Result;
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
