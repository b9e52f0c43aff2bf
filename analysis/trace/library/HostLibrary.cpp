// The toolkit's host functions: allocations, copies and Thrust's vectors.

#include "analysis/trace/library/Library.h"

#include "analysis/trace/library/Holders.h"
#include "analysis/trace/library/Launches.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cudatidy {

static Term allocate(Machine &Run, QualType Element, Term Bytes,
                     std::string Name, SourceLocation Where) {
  const Term Base = Run.Symbols.newRegion(
      {Storage::Allocated, Run.Unit.Arch.AllocationAlignment,
       Run.Layout.elementBytes(Element), Bytes},
      std::move(Name), Where);
  Run.Events.recordAllocation(Base);
  return Base;
}

static Modelled modelAllocation(Machine &Run, const Call &Made,
                                StringRef Name) {
  Name.consume_back("_v2");
  const bool IsPitched = Name == "cudaMallocPitch" || Name == "cuMemAllocPitch";
  const bool IsVolume = Name == "cudaMalloc3D";
  const bool IsPlain = llvm::is_contained(
      {"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync",
       "cudaMallocFromPoolAsync", "cudaMallocHost", "cudaHostAlloc",
       "cuMemAlloc", "cuMemAllocManaged", "cuMemAllocAsync", "cuMemAllocHost"},
      Name);
  if (!(IsPitched || IsVolume || IsPlain) ||
      Made.Arguments.size() < (IsPitched ? 4 : 2))
    return std::nullopt;

  const QualType Written = Made.Written[0]->IgnoreParenCasts()->getType();
  QualType Held =
      Written->isPointerType() ? Written->getPointeeType() : QualType();
  if (IsVolume || !isTracked(Held) || isUnresolved(Held))
    Held = Run.Unit.AST.VoidPtrTy;
  const Term Slot = Made.Arguments[0].Value;
  Term Bytes = IsPlain ? argumentValue(Run, Made, 1).Value : Term();
  if (!IsPlain) {
    const QualType Size = Run.Unit.AST.getSizeType();
    const Term Pitch =
        Run.Symbols.fresh(Size, SymbolKind::Opaque, "pitch").Value *
        Run.Unit.Arch.PitchAlignment;
    Run.Contents.setContent(IsVolume ? Slot + Run.Layout.sizeOf(Held)
                                     : Made.Arguments[1].Value,
                            Size, {Pitch});
    Bytes = IsPitched ? Pitch * argumentValue(Run, Made, 3).Value : Term();
  }
  Run.Contents.setContent(
      Slot, Held,
      {allocate(
          Run, Held->getPointeeType(), Bytes,
          StringRef(Run.Symbols.textOf(*Made.Written[0])).ltrim('&').str(),
          Made.Site->getBeginLoc())});
  return status(Run, Made);
}

/// The host may copy or fill the elements that a kernel leaves.
static Modelled modelTransfer(Machine &Run, const Call &Made, StringRef Name) {
  Name.consume_back("Async");
  if ((Name != "cudaMemcpy" && Name != "cudaMemset") ||
      Made.Arguments.size() < 3)
    return std::nullopt;
  const Term Bytes = argumentValue(Run, Made, 2).Value;
  auto Record = [&](AccessKind Kind, Term Address) {
    if (const Term Base = Address ? baseOf(Address) : Term();
        Base && Base != Address && Bytes)
      Run.Events.recordTransfer(Kind, Address, Bytes);
  };
  const Term Target = argumentValue(Run, Made, 0).Value;
  Record(AccessKind::Store, Target);
  if (Name == "cudaMemcpy")
    Record(AccessKind::Load, argumentValue(Run, Made, 1).Value);
  if (Target)
    Run.Contents.overwrite(Target, Bytes ? Bytes.constant().value_or(0) : 0);
  return status(Run, Made);
}

/// Thrust's pointers and references hold the raw pointer as their first member.
Modelled Library::modelThrust(const Call &Made, StringRef Name) {
  if (topNamespaceOf(*Made.Callee) != "thrust")
    return std::nullopt;
  const QualType Raw = Run.Unit.AST.VoidPtrTy;
  auto Yield = [&](const Scalar &Pointer) {
    if (Made.Target.Value)
      Run.Contents.setContent(Made.Target.Value, Raw, Pointer);
    return Pointer;
  };
  if (Name == "raw_pointer_cast" && Made.Arguments.size() == 1)
    return isAggregate(Made.Written[0]->getType())
               ? Run.Contents.contentOf(Made.Arguments[0].Value,
                                        Made.Site->getType())
               : argumentValue(Run, Made, 0);
  if (!Made.This.Value)
    return std::nullopt;
  QualType Owner =
      (Made.Receiver ? Made.Receiver->IgnoreParenImpCasts() : Made.Site)
          ->getType();
  if (Owner->isPointerType())
    Owner = Owner->getPointeeType();
  const RecordDecl *Class = Owner->getAsRecordDecl();
  const QualType Element = firstTypeArgument(Owner);
  if (Element.isNull())
    return std::nullopt;
  const OverloadedOperatorKind Operator = Made.Callee->getOverloadedOperator();
  const Term Count =
      !Made.Written.empty() && Made.Written[0]->getType()->isIntegerType()
          ? argumentValue(Run, Made, 0).Value
          : Term();
  if (nameOf(*Class) == "device_ptr" || nameOf(*Class) == "device_reference") {
    const Scalar Pointer = Run.Contents.contentOf(
        Made.This.Value, Run.Unit.AST.getPointerType(Element));
    if (Name == "get" || Operator == OO_Amp)
      return Yield(Pointer);
    if (Operator == OO_Plus && Count)
      return Yield(Run.Symbols.advance(Pointer, Element, Count));
    return std::nullopt;
  }
  if (nameOf(*Class) != "device_vector")
    return std::nullopt;

  const bool Sizes = isa<CXXConstructorDecl>(Made.Callee) || Name == "resize";
  const Term Home = baseOf(Made.This.Value);
  Term &Buffer = ThrustBuffers[Made.This.Value];
  if (!Buffer || Sizes || Operator == OO_Equal)
    Buffer =
        allocate(Run, Element,
                 Sizes && Count ? Count * Run.Layout.sizeOf(Element) : Term(),
                 Home ? Home.symbol()->Name : "", Made.Site->getBeginLoc());
  if (Name == "data")
    return Yield({Buffer});
  if (Operator == OO_Subscript && Count)
    return Yield(Run.Symbols.advance({Buffer}, Element, Count));
  if (const Term Bytes = Buffer.symbol()->Memory.Bytes; Name == "size" && Bytes)
    return Scalar{
        floorDiv(Bytes, Run.Pool.constant(Run.Layout.sizeOf(Element)))};
  return std::nullopt;
}

Modelled Library::modelHost(const Call &Made, StringRef Name) {
  if (Modelled Result = modelAllocation(Run, Made, Name))
    return Result;
  if (Modelled Result = modelTransfer(Run, Made, Name))
    return Result;
  if (Modelled Result = modelLaunch(Run, Unknown, Made, Name))
    return Result;
  if (Modelled Result = modelHolder(Run, Made, Name))
    return Result;
  return modelThrust(Made, Name);
}

} // namespace cudatidy
