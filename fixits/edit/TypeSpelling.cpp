#include "fixits/edit/TypeSpelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

static TypeLoc withoutDecoration(TypeLoc Written) {
  for (Written = Written.getUnqualifiedLoc();
       Written.getAs<AttributedTypeLoc>() || Written.getAs<ParenTypeLoc>() ||
       Written.getAs<MacroQualifiedTypeLoc>() ||
       Written.getAs<AdjustedTypeLoc>();)
    Written = Written.getNextTypeLoc().getUnqualifiedLoc();
  return Written;
}

/// Such as `__half` and `int8_t`.
static bool isLibraryName(TypeLoc Written) {
  const NamedDecl *Name = nullptr;
  if (auto Alias = Written.getAs<TypedefTypeLoc>())
    Name = Alias.getDecl();
  else if (auto Class = Written.getAs<RecordTypeLoc>())
    Name = Class.getDecl();
  return Name && Name->getDeclContext()->getRedeclContext()->isFileContext() &&
         Name->getASTContext().getSourceManager().isInSystemHeader(
             Name->getLocation());
}

static std::optional<ElementType> spell(TypeLoc Written, SourceText &Source) {
  Written = withoutDecoration(Written);
  if (Written.getAs<AutoTypeLoc>() || Written.getType().isConstQualified())
    return std::nullopt;
  if (Written.getAs<BuiltinTypeLoc>() && Written.getBeginLoc().isFileID())
    return ElementType{Written.getType()->isBooleanType()
                           ? "bool"
                           : Written.getType().getAsString(),
                       0, true};
  std::optional<Span> Where = Source.find(Written.getSourceRange());
  if (!Where)
    return std::nullopt;
  return ElementType{Source.text(*Where).str(), 0,
                     Written.getBeginLoc().isFileID() &&
                         isLibraryName(Written)};
}

static std::optional<ElementType> spellPointee(const TypeSourceInfo *Pointer,
                                               SourceText &Source) {
  if (!Pointer)
    return std::nullopt;
  TypeLoc Written = withoutDecoration(Pointer->getTypeLoc());
  if (!Written.getAs<PointerTypeLoc>() && !Written.getAs<ArrayTypeLoc>())
    return std::nullopt;
  return spell(Written.getNextTypeLoc(), Source);
}

std::optional<ElementType> spellPointee(const ValueDecl &Pointer,
                                        SourceText &Source) {
  const auto *Variable = dyn_cast<VarDecl>(&Pointer);
  if (Variable && Variable->getType()->getContainedAutoType() &&
      Variable->hasInit())
    return spellPointee(*Variable->getInit(), Source);
  const auto *Declarator = dyn_cast<DeclaratorDecl>(&Pointer);
  std::optional<ElementType> Type = spellPointee(
      Declarator ? Declarator->getTypeSourceInfo() : nullptr, Source);
  // The parameters of a class template mean nothing outside it.
  if (Type && !Type->Fixed &&
      isa<ClassTemplateSpecializationDecl>(Pointer.getDeclContext()))
    return std::nullopt;
  return Type;
}

std::optional<ElementType> spellPointee(const Expr &Pointer,
                                        SourceText &Source) {
  const Expr *Bare = Pointer.IgnoreParenImpCasts();
  if (const auto *Name = dyn_cast<DeclRefExpr>(Bare))
    return spellPointee(*Name->getDecl(), Source);
  if (const auto *Member = dyn_cast<MemberExpr>(Bare))
    return spellPointee(*Member->getMemberDecl(), Source);
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Bare))
    return spellPointee(Cast->getTypeInfoAsWritten(), Source);
  if (const auto *Address = dyn_cast<UnaryOperator>(Bare);
      Address && Address->getOpcode() == UO_AddrOf)
    if (const auto *Element =
            dyn_cast<ArraySubscriptExpr>(Address->getSubExpr()->IgnoreParens()))
      return spellElement(*Element, Source);
  const auto *Sum = dyn_cast<BinaryOperator>(Bare);
  if (!Sum || !Sum->isAdditiveOp())
    return std::nullopt;
  bool OnLeft = Sum->getLHS()->getType()->isPointerType();
  return spellPointee(*(OnLeft ? Sum->getLHS() : Sum->getRHS()), Source);
}

std::optional<ElementType> spellElement(const Expr &Use, SourceText &Source) {
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Use))
    return spellPointee(*Element->getBase(), Source);
  if (const auto *Hint = dyn_cast<CallExpr>(&Use))
    return spellPointee(*Hint->getArg(0), Source);
  return spellPointee(*cast<UnaryOperator>(Use).getSubExpr(), Source);
}

std::string spellType(const VarDecl &Variable, SourceText &Source) {
  if (const TypeSourceInfo *Written = Variable.getTypeSourceInfo())
    if (std::optional<ElementType> Type = spell(Written->getTypeLoc(), Source))
      return Type->Spelling;
  return Variable.getType()
      .getCanonicalType()
      .getUnqualifiedType()
      .getAsString();
}

} // namespace cudatidy
