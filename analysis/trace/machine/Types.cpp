#include "analysis/trace/machine/Types.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

bool isUnresolved(QualType Type) {
  return Type.isNull() || Type->isDependentType() || Type->containsErrors() ||
         Type->isUndeducedType() || Type->isPlaceholderType();
}

bool isAddress(QualType Type) {
  return !Type.isNull() && (Type->isPointerType() || Type->isReferenceType() ||
                            Type->isNullPtrType());
}

bool isTracked(QualType Type) {
  return isUnresolved(Type) || isAddress(Type) ||
         Type->isIntegralOrEnumerationType();
}

bool isAggregate(QualType Type) {
  return !Type.isNull() && (Type->isRecordType() || Type->isArrayType());
}

bool holdsText(QualType Type) {
  Type = Type.getNonReferenceType();
  if (const RecordDecl *Record = Type->getAsRecordDecl())
    return nameOf(*Record) == "basic_string";
  if (!Type->isPointerType())
    return false;
  const QualType Pointee = Type->getPointeeType();
  if (Pointee->isPointerType())
    return Pointee->getPointeeType()->isCharType();
  return Pointee->isCharType() && Pointee.isConstQualified();
}

bool parsesInput(const FunctionDecl &Function) {
  bool TakesText = false, TakesNumber = false, TakesArgv = false;
  for (const ParmVarDecl *Formal : Function.parameters()) {
    const QualType Type = Formal->getType();
    TakesText |= holdsText(Type);
    TakesNumber |= Type->isIntegerType();
    TakesArgv |= holdsText(Type) && Type->isPointerType() &&
                 Type->getPointeeType()->isPointerType();
  }
  const QualType Result = Function.getReturnType();
  // With a number, the text is more likely a message about it.
  return Result->isIntegerType() &&
         (TakesArgv || (TakesText && !TakesNumber && !Result->isBooleanType()));
}

StringRef nameOf(const NamedDecl &Declaration) {
  return Declaration.getIdentifier() ? Declaration.getName() : StringRef();
}

StringRef topNamespaceOf(const Decl &Declaration) {
  StringRef Name;
  for (const DeclContext *Scope = Declaration.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Scope))
      Name = nameOf(*Namespace);
  return Name;
}

QualType firstTypeArgument(QualType Type) {
  const auto *Instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
      Type.isNull() ? nullptr : Type->getAsRecordDecl());
  if (!Instance ||
      Instance->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
    return {};
  return Instance->getTemplateArgs()[0].getAsType();
}

Holder holderKind(QualType Type) {
  const QualType Element = firstTypeArgument(Type);
  if (Element.isNull())
    return Holder::None;
  const RecordDecl &Class = *Type->getAsRecordDecl();
  const StringRef Name = nameOf(Class);
  if (Name == "__normal_iterator" || Name == "__wrap_iter")
    return Holder::Iterator;
  if (!Class.isInStdNamespace())
    return Holder::None;
  if (Name == "vector" && !Element->isBooleanType())
    return Holder::Vector;
  return Name == "unique_ptr" || Name == "shared_ptr" ? Holder::Pointer
                                                      : Holder::None;
}

static bool hasLayout(const RecordDecl *Record) {
  Record = Record ? Record->getDefinition() : nullptr;
  return Record && Record->isCompleteDefinition() && !Record->isInvalidDecl() &&
         !Record->isDependentType();
}

static bool hasSize(QualType Type) {
  if (isUnresolved(Type) || Type->isIncompleteType() ||
      Type->isFunctionType() || !Type->isConstantSizeType())
    return false;
  const auto *Record = Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return !Record || hasLayout(Record);
}

int64_t Types::sizeOf(QualType Type) const {
  return hasSize(Type) ? Context.getTypeSizeInChars(Type).getQuantity() : 0;
}

unsigned Types::alignOf(QualType Type) const {
  if (!Type.isNull() && Type->isArrayType())
    Type = Context.getBaseElementType(Type);
  return hasSize(Type) ? Context.getTypeAlignInChars(Type).getQuantity() : 1;
}

unsigned Types::elementBytes(QualType Type) const {
  if (isUnresolved(Type))
    return 0;
  Type = Context.getBaseElementType(Type);
  if (Type->isStdByteType() ||
      Context.hasSameUnqualifiedType(Type, Context.CharTy))
    return 0;
  // An ordinary struct holds elements as wide as its widest member.
  return Type->isRecordType() && !isLibraryValue(Type) ? alignOf(Type)
                                                       : sizeOf(Type);
}

bool Types::isOverAligned(QualType Type) const {
  if (!hasSize(Type))
    return false;
  Type = Context.getBaseElementType(Type);
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record)
    return Type->isVectorType() || sizeOf(Type) > 8;
  unsigned Needed = 1;
  bool AllOverAligned = !Record->field_empty();
  for (const FieldDecl *Field : Record->fields()) {
    Needed = std::max(Needed, alignOf(Field->getType()));
    AllOverAligned &= isOverAligned(Field->getType());
    if (Record->isUnion() && isOverAligned(Field->getType()))
      return true;
  }
  return AllOverAligned || (!Record->field_empty() && alignOf(Type) > Needed);
}

std::optional<int64_t> Types::offsetOf(const FieldDecl &Field) const {
  if (Field.isInvalidDecl() || Field.isBitField() ||
      !hasLayout(Field.getParent()))
    return std::nullopt;
  return Context.getFieldOffset(&Field) / Context.getCharWidth();
}

int64_t Types::offsetOf(const CXXRecordDecl &Derived,
                        const CXXRecordDecl &Base) const {
  if (!hasLayout(&Derived) || !hasLayout(&Base))
    return 0;
  for (const CXXBaseSpecifier &Direct : Derived.bases())
    if (!Direct.isVirtual() &&
        declaresSameEntity(Direct.getType()->getAsCXXRecordDecl(), &Base))
      return Context.getASTRecordLayout(&Derived)
          .getBaseClassOffset(&Base)
          .getQuantity();
  return 0;
}

bool Types::isLibrary(const Decl &Declaration) const {
  const SourceLocation Where = Declaration.getLocation();
  return Where.isInvalid() ||
         Context.getSourceManager().isInSystemHeader(Where);
}

bool Types::isLibraryValue(QualType Type) const {
  const CXXRecordDecl *Record =
      hasSize(Type) ? Type->getAsCXXRecordDecl() : nullptr;
  return Record && isLibrary(*Record) && Record->hasTrivialDestructor();
}

void Types::collect(QualType Type, int64_t Offset, const std::string &Path,
                    std::vector<Leaf> &Found) const {
  if (Found.size() >= MaxLeaves || !hasSize(Type))
    return;
  if (isTracked(Type)) {
    Found.push_back({Offset, Type, Path});
    return;
  }
  if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type)) {
    const QualType Element = Array->getElementType();
    // Text and packed data never hold a size or a pointer.
    if (sizeOf(Element) <= 1)
      return;
    for (uint64_t I = 0; I < Array->getZExtSize(); ++I) {
      const size_t Before = Found.size();
      collect(Element, Offset + I * sizeOf(Element),
              Path + "[" + std::to_string(I) + "]", Found);
      if (Found.size() == Before)
        break;
    }
    return;
  }
  if (holderKind(Type) != Holder::None) {
    Found.push_back({Offset, Context.VoidPtrTy, Path});
    return;
  }
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  // The bits inside `__half` and its kin are not integers.
  if (!Record || (isLibrary(*Record) && nameOf(*Record).starts_with("__")))
    return;
  for (const CXXBaseSpecifier &Base : Record->bases())
    if (const auto *Inner = Base.getType()->getAsCXXRecordDecl())
      collect(Base.getType(), Offset + offsetOf(*Record, *Inner), Path, Found);
  for (const FieldDecl *Field : Record->fields()) {
    const size_t Before = Found.size();
    if (std::optional<int64_t> At = offsetOf(*Field))
      collect(Field->getType(), Offset + *At, Path + "." + nameOf(*Field).str(),
              Found);
    for (Leaf &Part : llvm::drop_begin(Found, Before))
      Part.IsHidden |= Field->getAccess() != AS_public && !isLibrary(*Record) &&
                       !isAddress(Part.Type);
    if (Record->isUnion())
      break;
  }
}

ArrayRef<Leaf> Types::leaves(QualType Type) {
  if (Type.isNull())
    return {};
  auto [Entry, IsNew] =
      LeavesByType.try_emplace(Type.getCanonicalType().getTypePtr());
  if (IsNew)
    collect(Type, 0, "", Entry->second);
  return Entry->second;
}

} // namespace cudatidy
