#include "fixits/registers/Remedies.h"

#include "analysis/syntax/Syntax.h"
#include "fixits/edit/SourceText.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cudatidy {

/// Whether \p Name is only subscripted, to read an element or a member of one.
static bool isOnlyRead(const Expr &Name, const FunctionSyntax &Syntax) {
  const Stmt *Outer = Syntax.parent(&Name);
  const auto *Cast = dyn_cast_if_present<ImplicitCastExpr>(Outer);
  if (Cast && Cast->getCastKind() == CK_ArrayToPointerDecay) {
    const auto *Element =
        dyn_cast_if_present<ArraySubscriptExpr>(Syntax.parent(Cast));
    return Element && isOnlyRead(*Element, Syntax);
  }
  if (isa_and_present<ParenExpr, MemberExpr>(Outer))
    return isOnlyRead(*cast<Expr>(Outer), Syntax);
  return Cast && Cast->getCastKind() == CK_LValueToRValue;
}

std::optional<Edits> shareTable(const VarDecl &Table) {
  ASTContext &Context = Table.getASTContext();
  const auto *Function =
      dyn_cast_if_present<FunctionDecl>(Table.getParentFunctionOrMethod());
  const QualType Element = Context.getBaseElementType(Table.getType());
  // Another instantiation may fill it with what is no constant.
  if (!Function || Function->isConstexpr() ||
      Function->isTemplateInstantiation() ||
      Function->hasAttr<CUDAHostAttr>() || !Table.getType()->isArrayType() ||
      !Element->isArithmeticType() || Element.isVolatileQualified() ||
      !Table.getInit() ||
      !Table.getInit()->isConstantInitializer(Context, /*ForRef=*/false))
    return std::nullopt;
  const FunctionSyntax Syntax(*Function);
  const DeclStmt *Declaration = Syntax.declaration(&Table);
  const SourceText Source(Context);
  const std::optional<Span> Body = Source.find(Syntax.body()->getSourceRange());
  if (!Declaration || !Declaration->isSingleDecl() || Table.hasAttrs() ||
      !Body || Declaration->getBeginLoc().isMacroID())
    return std::nullopt;
  const bool IsConstant = Element.isConstQualified();
  if (!IsConstant && (Source.findDirective(*Body).isValid() ||
                      findNode(Syntax.body(), [&](const Stmt *Node) {
                        const auto *Name = dyn_cast<DeclRefExpr>(Node);
                        return Name && Name->getDecl() == &Table &&
                               !isOnlyRead(*Name, Syntax);
                      })))
    return std::nullopt;
  const std::optional<Span> First = Source.find(Declaration->getBeginLoc());
  if (!First)
    return std::nullopt;
  return Edits{
      {First->Begin, First->End,
       (IsConstant ? "static " : "static const ") + Source.text(*First).str()}};
}

} // namespace cudatidy
