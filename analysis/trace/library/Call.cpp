#include "analysis/trace/library/Call.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace cudatidy {

Scalar argumentValue(Machine &Run, const Call &Made, size_t Index) {
  const Expr &Written = *Made.Written[Index];
  if (!Written.isGLValue() || isAggregate(Written.getType()) ||
      Written.getType()->isFunctionType())
    return Made.Arguments[Index];
  return Run.Contents.contentOf(Made.Arguments[Index].Value, Written.getType());
}

/// A library call is taken to succeed, which keeps error handling out of every
/// later condition. Launch forms must reach every launch, so they do not.
Scalar status(Machine &Run, const Call &Made) {
  const QualType Type = Made.Site->getType();
  const EnumDecl *Codes = Type->getAsEnumDecl();
  if (Codes && !Run.Mode.FormVariables && Run.Layout.isLibrary(*Made.Callee))
    for (const EnumConstantDecl *Code : Codes->enumerators())
      if (Code->getInitVal() == 0 &&
          Code->getName().ends_with_insensitive("success"))
        return Run.Symbols.constant(0);
  return Run.Symbols.fresh(Type, SymbolKind::Opaque);
}

} // namespace cudatidy
