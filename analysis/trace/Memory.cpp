// Regions, and reading and writing the integers and pointers in them.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

constexpr size_t MaxTableEntries = 16;

Term Tracer::newRegion(Region Memory, std::string Name, SourceLocation Where) {
  Symbol Description;
  Description.Kind = SymbolKind::Base;
  Description.Name = std::move(Name);
  Description.Location = Where;
  Description.Lowest = Memory.Where == Storage::Unknown ? 0 : 1;
  Description.Memory = Memory;
  return Pool.symbol(std::move(Description));
}

/// The alignment that the declaration guarantees. The compiler often gives
/// more, but need not.
static unsigned declaredAlignment(const ValueDecl &Variable, unsigned OfType) {
  for (const auto *Request : Variable.specific_attrs<AlignedAttr>())
    if (Request->isAlignmentDependent())
      return OfType;
  return std::max(OfType, Variable.getMaxAlignment() / CHAR_BIT);
}

Scalar Tracer::newObject(QualType Type, const ValueDecl *Variable) {
  Region Memory{Storage::Local, Layout.alignOf(Type),
                Layout.elementBytes(Type)};
  if (!Variable) {
    frame().Objects.push_back(newRegion(Memory, "", {}));
    return {frame().Objects.back()};
  }
  Memory.Alignment = declaredAlignment(*Variable, Memory.Alignment);
  const Term Base =
      newRegion(Memory, nameOf(*Variable).str(), Variable->getLocation());
  Pool.edit(Base).Declaration = Variable;
  frame().Objects.push_back(Base);
  return {Base};
}

Scalar Tracer::addressOfStatic(const VarDecl &Variable) {
  if (auto Found = Statics.find(Variable.getCanonicalDecl());
      Found != Statics.end())
    return Found->second;
  const QualType Type = Variable.getType().getNonReferenceType();
  Region Memory{Storage::Global,
                declaredAlignment(Variable, Layout.alignOf(Type)),
                Layout.elementBytes(Type)};
  if (Variable.hasAttr<CUDASharedAttr>())
    Memory.Where = Variable.hasExternalStorage() ? Storage::DynamicShared
                                                 : Storage::Shared;
  if (Memory.Where == Storage::DynamicShared)
    Memory.Alignment =
        std::max(Memory.Alignment, Unit.Arch.DynamicSharedAlignment);
  const Scalar Home{
      newRegion(Memory, nameOf(Variable).str(), Variable.getLocation())};
  Pool.edit(Home.Value).Declaration = &Variable;
  Statics[Variable.getCanonicalDecl()] = Home;

  const Expr *Value = Variable.getAnyInitializer();
  if (!Value || isa<ParmVarDecl>(Variable) || Variable.isInvalidDecl() ||
      !Type.isConstant(Unit.AST) || Variable.getType()->isReferenceType() ||
      Layout.leaves(Type).empty())
    return Home;
  // A constant is set up once, on no particular path.
  const llvm::SaveAndRestore Apart(Now, State());
  const Log::Mark Before = Recorded.mark();
  const Scalar Draft = newObject(Type);
  if (Term Folded = fold(*Value)) {
    Scalar Content{Folded};
    if (Options.FormVariables && Options.FormVariables->contains(&Variable)) {
      Content = fresh(Type, SymbolKind::Input);
      Pool.edit(Content.Value).Typical = Folded.constant();
      nameAfter(Content, Variable);
    }
    setContent(Draft.Value, Type, Content);
  } else if (!Variable.isLocalVarDecl() || Variable.isConstexpr()) {
    initialise(Draft, Type, Value);
  }
  Recorded.truncate(Before);
  Tables[Home.Value] = Now.object(Draft.Value);
  return Home;
}

Scalar Tracer::fresh(QualType Type, SymbolKind Kind, std::string Name,
                     ArrayRef<Term> Sources) {
  Symbol Description;
  Description.Kind = Kind;
  Description.Name = std::move(Name);
  for (Term Source : Sources) {
    for (Term Part : Source ? Source.symbols() : ArrayRef<Term>()) {
      Description.Sources.push_back(Part);
      Description.PerThread |= Part.symbol()->PerThread;
    }
  }
  // Such a value may come from a thread's own data or registers.
  Description.PerThread |= OnDevice && Kind == SymbolKind::Opaque;
  if (isAddress(Type)) {
    const QualType Pointee = Type->getPointeeType();
    Description.Kind = SymbolKind::Base;
    Description.Lowest = 0;
    Description.Memory = {Storage::Unknown, Layout.alignOf(Pointee),
                          Layout.elementBytes(Pointee)};
    if (const auto *Alias = Type->getAs<TypedefType>())
      Description.Memory.Alignment = std::max(
          Description.Memory.Alignment, promisedAlignment(*Alias->getDecl()));
  } else if (const IntegerType Integer = integerType(Type); Integer.Bits < 64) {
    Description.Lowest = Integer.Signed ? llvm::minIntN(Integer.Bits) : 0;
    Description.Highest = Integer.Signed ? llvm::maxIntN(Integer.Bits)
                                         : llvm::maxUIntN(Integer.Bits);
  } else if (!Integer.Signed) {
    Description.Lowest = 0;
  }
  return {Pool.symbol(std::move(Description))};
}

void Tracer::nameAfter(const Scalar &Value, const ValueDecl &Variable) {
  const Symbol *Alone = Value.Value ? Value.Value.symbol() : nullptr;
  if (!Alone || Alone->Declaration || Alone->Kind < SymbolKind::Input ||
      Alone->Memory.Where == Storage::Local)
    return;
  Symbol &Description = Pool.edit(Value.Value);
  Description.Name = nameOf(Variable);
  Description.Declaration = &Variable;
  if (Description.Location.isInvalid())
    Description.Location = Variable.getLocation();
}

/// Other threads write device memory too, so only a thread's own is followed.
bool Tracer::isFollowed(Term Base) const {
  return !OnDevice || Base.symbol()->Memory.Where == Storage::Local;
}

Scalar Tracer::unwritten(Term Address, unsigned Version, QualType Type,
                         const Expr *Site) {
  const Term Base = baseOf(Address);
  auto Make = [&] {
    const Scalar Value =
        fresh(Type, SymbolKind::Data, Site ? textOf(*Site) : "",
              Base ? Address - Base : Address);
    Symbol &Description = Pool.edit(Value.Value);
    Description.PerThread |=
        OnDevice && (!Base || isFollowed(Base) || Base.symbol()->PerThread ||
                     Written.contains(Base));
    if (Site)
      Description.Location = Site->getBeginLoc();
    return Value;
  };
  if (!Base || Written.contains(Base) || Type.isVolatileQualified())
    return Make();
  const std::pair Key(Address, Version);
  Scalar Known = Unwritten.lookup(Key);
  if (Known.Value &&
      (Known.Value.symbol()->Kind == SymbolKind::Base) == isAddress(Type))
    return Known;
  return Unwritten[Key] = Make();
}

/// `sizes[i]` for a small array whose entries are all known.
Scalar Tracer::tableEntry(Term Base, Term Offset, QualType Type) {
  const auto Constant = Tables.find(Base);
  const Object &Table =
      Constant != Tables.end() ? Constant->second : Now.object(Base);
  const ValueDecl *Variable = Base.symbol()->Declaration;
  const int64_t Bytes = Layout.sizeOf(Type);
  if (!Variable || Table.Cells.empty() ||
      Table.Cells.size() > MaxTableEntries ||
      !Variable->getType()->isArrayType() ||
      Layout.sizeOf(Variable->getType()) !=
          Bytes * static_cast<int64_t>(Table.Cells.size()))
    return {};
  Scalar Entry = Table.Cells.back().Content;
  for (const Cell &Held : llvm::drop_begin(llvm::reverse(Table.Cells)))
    Entry =
        choose(equal(Offset, Pool.constant(Held.Offset)), Held.Content, Entry);
  return Entry;
}

Scalar Tracer::contentOf(Term Address, QualType Type, const Expr *Site) {
  if (!isTracked(Type))
    return {};
  // `c ? a : b` and std::min yield one of two addresses.
  if (Address.kind() == TermKind::Select && !baseOf(Address) && step()) {
    const Scalar IfTrue = contentOf(Address.operands()[1], Type, Site);
    return choose(Address.operands()[0], IfTrue,
                  contentOf(Address.operands()[2], Type, Site));
  }
  const Term Base = baseOf(Address);
  if (!Base)
    return unwritten(Address, 0, Type, Site);
  const Term Offset = Address - Base;
  const auto Constant = Tables.find(Base);
  const Object &Holder =
      Constant != Tables.end() ? Constant->second : Now.object(Base);
  if (!Offset.constant()) {
    if (Scalar Entry = tableEntry(Base, Offset, Type); Entry.Value)
      return Entry;
    return unwritten(Address,
                     Holder.Cells.empty() ? Holder.Version : ++LastVersion,
                     Type, Site);
  }
  const Cell *Held = Holder.find(Offset.constantPart());
  if (!Held)
    return unwritten(Address, Holder.Version, Type, Site);
  const int64_t Bytes = Layout.sizeOf(Type);
  if (Held->Bytes == Bytes || Bytes == 0 || Held->Bytes == 0 ||
      Held->Type->isReferenceType())
    return Held->Content;
  return fresh(Type, SymbolKind::Opaque, "", Held->Content.Value);
}

Scalar Tracer::load(const Scalar &Address, QualType Type, const Expr &Site) {
  recordAccess(AccessKind::Load, Address, Type, Site);
  const Scalar Value = contentOf(Address.Value, Type, &Site);
  if (const auto *Member = dyn_cast<MemberExpr>(Site.IgnoreParens());
      Member && Type->isPointerType())
    raiseAlignment(Value, promisedAlignment(*Member->getMemberDecl()));
  return Value;
}

void Tracer::overwrite(Term Address, int64_t Bytes) {
  const Term Only = baseOf(Address);
  for (Term Base : Only ? ArrayRef(Only) : Address.symbols()) {
    if (Base.symbol()->Kind != SymbolKind::Base)
      continue;
    if (!isFollowed(Base)) {
      Written.insert(Base);
      continue;
    }
    Object &Holder = Now.modify(Base);
    Holder.Version = ++LastVersion;
    const Term Offset = Address - Base;
    if (Bytes > 0 && Offset.constant())
      Holder.erase(Offset.constantPart(), Bytes);
    else
      Holder.Cells.clear();
  }
}

void Tracer::setContent(Term Address, QualType Type, const Scalar &Value) {
  const Term Base = baseOf(Address);
  const int64_t Bytes =
      Layout.sizeOf(isAddress(Type) ? Unit.AST.VoidPtrTy : Type);
  if (Base && isFollowed(Base) && !isTracked(Type) &&
      Now.object(Base).Cells.empty())
    return;
  if (!Base || !isFollowed(Base) || !(Address - Base).constant() ||
      !isTracked(Type))
    return overwrite(Address, Bytes);
  Now.modify(Base).put({(Address - Base).constantPart(), Type, Bytes,
                        Value.Value ? Value : fresh(Type, SymbolKind::Opaque)});
}

void Tracer::store(const Scalar &Address, QualType Type, const Scalar &Value,
                   const Expr &Site) {
  recordAccess(AccessKind::Store, Address, Type, Site);
  setContent(Address.Value, Type, Value);
}

void Tracer::recordAccess(AccessKind Kind, const Scalar &Address, QualType Type,
                          const Expr &Site) {
  if (OnDevice)
    recordBytes(Kind, Address, Layout.sizeOf(Type), Layout.alignOf(Type), Site,
                Type);
}

/// Whether \p Address is in a plain local variable or a folded constant.
static bool isInRegister(const Scalar &Address, Term Base, bool IsTable) {
  const Symbol &Description = *Base.symbol();
  if ((Description.Memory.Where != Storage::Local && !IsTable) ||
      !Address.Casts.empty() || !(Address.Value - Base).constant())
    return false;
  return !Description.Declaration ||
         !Description.Declaration->getType()->isArrayType();
}

void Tracer::recordBytes(AccessKind Kind, const Scalar &Address, int64_t Bytes,
                         unsigned Alignment, const Expr &Site, QualType Type) {
  if (!OnDevice || !Now.Reachable)
    return;
  const Term Base = baseOf(Address.Value);
  if (Base ? isInRegister(Address, Base, Tables.contains(Base))
           : Address.Value.kind() == TermKind::Select &&
                 llvm::all_of(
                     Address.Value.operands().drop_front(), [&](Term Arm) {
                       return baseOf(Arm) &&
                              isInRegister({Arm}, baseOf(Arm),
                                           Tables.contains(baseOf(Arm)));
                     }))
    return;
  Recorded.Accesses.push_back(
      {Kind, Address,
       llvm::isUInt<31>(Bytes) ? static_cast<unsigned>(Bytes) : 0, Alignment,
       Type, Site.IgnoreParenImpCasts(), Calls, Now.guard(), OpenLoops});
}

} // namespace cudatidy
