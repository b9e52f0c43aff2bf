// The toolkit's host functions: allocations, copies and Thrust's vectors.

#include "analysis/trace/Tracer.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cudatidy {

/// A library call is taken to succeed, which keeps error handling out of every
/// later condition. Launch forms must reach every launch, so they do not.
Scalar Tracer::status(const Call &Made) {
  const QualType Type = Made.Site->getType();
  const EnumDecl *Codes = Type->getAsEnumDecl();
  if (Codes && !Options.FormVariables && Layout.isLibrary(*Made.Callee))
    for (const EnumConstantDecl *Code : Codes->enumerators())
      if (Code->getInitVal() == 0 &&
          Code->getName().ends_with_insensitive("success"))
        return constant(0);
  return fresh(Type, SymbolKind::Opaque);
}

Term Tracer::allocate(QualType Element, Term Bytes, std::string Name,
                      SourceLocation Where) {
  const Term Base =
      newRegion({Storage::Allocated, Unit.Arch.AllocationAlignment,
                 Layout.elementBytes(Element), Bytes},
                std::move(Name), Where);
  Recorded.Allocations.push_back(Base);
  return Base;
}

Tracer::Modelled Tracer::modelAllocation(const Call &Made, StringRef Name) {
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
    Held = Unit.AST.VoidPtrTy;
  const Term Slot = Made.Arguments[0].Value;
  Term Bytes = IsPlain ? argumentValue(Made, 1).Value : Term();
  if (!IsPlain) {
    const QualType Size = Unit.AST.getSizeType();
    const Term Pitch = fresh(Size, SymbolKind::Opaque, "pitch").Value *
                       Unit.Arch.PitchAlignment;
    setContent(IsVolume ? Slot + Layout.sizeOf(Held) : Made.Arguments[1].Value,
               Size, {Pitch});
    Bytes = IsPitched ? Pitch * argumentValue(Made, 3).Value : Term();
  }
  setContent(Slot, Held,
             {allocate(Held->getPointeeType(), Bytes,
                       StringRef(textOf(*Made.Written[0])).ltrim('&').str(),
                       Made.Site->getBeginLoc())});
  return status(Made);
}

/// The host may copy or fill the elements that a kernel leaves.
Tracer::Modelled Tracer::modelTransfer(const Call &Made, StringRef Name) {
  Name.consume_back("Async");
  if ((Name != "cudaMemcpy" && Name != "cudaMemset") ||
      Made.Arguments.size() < 3)
    return std::nullopt;
  const Term Bytes = argumentValue(Made, 2).Value;
  auto Record = [&](AccessKind Kind, Term Address) {
    if (const Term Base = Address ? baseOf(Address) : Term();
        Base && Base != Address && Bytes)
      Recorded.Transfers.push_back({Kind, Address, Bytes, Now.guard()});
  };
  const Term Target = argumentValue(Made, 0).Value;
  Record(AccessKind::Store, Target);
  if (Name == "cudaMemcpy")
    Record(AccessKind::Load, argumentValue(Made, 1).Value);
  if (Target)
    overwrite(Target, Bytes ? Bytes.constant().value_or(0) : 0);
  return status(Made);
}

static QualType firstTypeArgument(const RecordDecl *Record) {
  const auto *Instance =
      dyn_cast_if_present<ClassTemplateSpecializationDecl>(Record);
  if (!Instance ||
      Instance->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
    return {};
  return Instance->getTemplateArgs()[0].getAsType();
}

/// Thrust's pointers and references hold the raw pointer as their first member.
Tracer::Modelled Tracer::modelThrust(const Call &Made, StringRef Name) {
  if (topNamespaceOf(*Made.Callee) != "thrust")
    return std::nullopt;
  const QualType Raw = Unit.AST.VoidPtrTy;
  auto Yield = [&](const Scalar &Pointer) {
    if (Made.Target.Value)
      setContent(Made.Target.Value, Raw, Pointer);
    return Pointer;
  };
  if (Name == "raw_pointer_cast" && Made.Arguments.size() == 1)
    return isAggregate(Made.Written[0]->getType())
               ? contentOf(Made.Arguments[0].Value, Made.Site->getType())
               : argumentValue(Made, 0);
  if (!Made.This.Value)
    return std::nullopt;
  QualType Owner =
      (Made.Receiver ? Made.Receiver->IgnoreParenImpCasts() : Made.Site)
          ->getType();
  if (Owner->isPointerType())
    Owner = Owner->getPointeeType();
  const RecordDecl *Class = Owner->getAsRecordDecl();
  const QualType Element = firstTypeArgument(Class);
  if (Element.isNull())
    return std::nullopt;
  const OverloadedOperatorKind Operator = Made.Callee->getOverloadedOperator();
  const Term Count =
      !Made.Written.empty() && Made.Written[0]->getType()->isIntegerType()
          ? argumentValue(Made, 0).Value
          : Term();
  if (nameOf(*Class) == "device_ptr" || nameOf(*Class) == "device_reference") {
    const Scalar Pointer =
        contentOf(Made.This.Value, Unit.AST.getPointerType(Element));
    if (Name == "get" || Operator == OO_Amp)
      return Yield(Pointer);
    if (Operator == OO_Plus && Count)
      return Yield(advance(Pointer, Element, Count));
    return std::nullopt;
  }
  if (nameOf(*Class) != "device_vector")
    return std::nullopt;

  const bool Sizes = isa<CXXConstructorDecl>(Made.Callee) || Name == "resize";
  const Term Home = baseOf(Made.This.Value);
  Term &Buffer = ThrustBuffers[Made.This.Value];
  if (!Buffer || Sizes || Operator == OO_Equal)
    Buffer = allocate(
        Element, Sizes && Count ? Count * Layout.sizeOf(Element) : Term(),
        Home ? Home.symbol()->Name : "", Made.Site->getBeginLoc());
  if (Name == "data")
    return Yield({Buffer});
  if (Operator == OO_Subscript && Count)
    return Yield(advance({Buffer}, Element, Count));
  if (const Term Bytes = Buffer.symbol()->Memory.Bytes; Name == "size" && Bytes)
    return Scalar{floorDiv(Bytes, Pool.constant(Layout.sizeOf(Element)))};
  return std::nullopt;
}

Tracer::Modelled Tracer::modelHost(const Call &Made, StringRef Name) {
  if (Modelled Result = modelAllocation(Made, Name))
    return Result;
  if (Modelled Result = modelTransfer(Made, Name))
    return Result;
  if (Modelled Result = modelLaunch(Made, Name))
    return Result;
  return modelThrust(Made, Name);
}

} // namespace cudatidy
