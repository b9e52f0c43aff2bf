#include "fixits/edit/SourceText.h"
#include "fixits/repair/Repairs.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

llvm::Expected<Edits> alignVariable(const VarDecl &Variable,
                                    unsigned Alignment) {
  if (isa<ParmVarDecl>(Variable))
    return refuse(
        Variable.getLocation(),
        "a parameter cannot be aligned; copy it to an aligned variable");
  const ASTContext &Context = Variable.getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  SourceText Source(Context);
  // `__shared__` is a macro, and may come before the declaration's own start.
  SourceLocation First = Variable.getInnerLocStart();
  for (const Attr *Given : Variable.attrs())
    if (!Given->isImplicit() && !Given->isInherited() &&
        Given->getLocation().isValid() &&
        Sources.isBeforeInTranslationUnit(
            Sources.getFileLoc(Given->getLocation()),
            Sources.getFileLoc(First)))
      First = Given->getLocation();
  const SourceLocation Begin = Sources.getExpansionLoc(First);
  if (Variable.getLocation().isMacroID() || Sources.isInSystemHeader(Begin))
    return refuse(Variable.getLocation(),
                  "the declaration is part of a macro or a system header");
  if (Variable.getPreviousDecl() && !Variable.hasAttr<CUDASharedAttr>())
    return refuse(Variable.getLocation(),
                  "the variable is declared more than once");

  // `alignas` must come first, and must not ask for less than the type has in
  // any instantiation. `__align__` has neither rule.
  const auto *Owner =
      dyn_cast_if_present<FunctionDecl>(Variable.getParentFunctionOrMethod());
  const QualType Element = Context.getBaseElementType(Variable.getType());
  const bool IsDependent = Owner && Owner->isTemplateInstantiation() &&
                           !isa<BuiltinType>(Element.getTypePtr());
  const std::string Bytes = "(" + std::to_string(Alignment) + ") ";
  if (!IsDependent && !Variable.hasAttr<AlignedAttr>() &&
      !Variable.hasExternalStorage())
    return Edits{{Begin, Begin, "alignas" + Bytes}};
  const SourceLocation Type =
      Sources.getExpansionLoc(Variable.getTypeSpecStartLoc());
  return Edits{{Type, Type, "__align__" + Bytes}};
}

} // namespace cudatidy
