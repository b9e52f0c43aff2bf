#include "analysis/Facts.h"

#include "clang/AST/ExprCXX.h"

#include "clang/AST/Decl.h"

namespace cudatidy {

const Scalar *Launch::argument(const Parameter &Formal) const {
  const unsigned Index = Formal.Declaration->getFunctionScopeIndex();
  if (Index >= Arguments.size())
    return nullptr;
  for (const auto &[Offset, Value] : Arguments[Index])
    if (Offset == Formal.Offset)
      return &Value;
  return nullptr;
}

static bool isBase(Term Value) {
  return Value.symbol() && Value.symbol()->Kind == SymbolKind::Base;
}

static Term onlyBase(llvm::ArrayRef<Term> Candidates) {
  if (llvm::count_if(Candidates, isBase) != 1)
    return {};
  return *llvm::find_if(Candidates, isBase);
}

llvm::ArrayRef<const clang::Expr *>
configurationOf(const clang::CUDAKernelCallExpr &Site) {
  const clang::CallExpr *Call = Site.getConfig();
  if (!Call)
    return {};
  // In a function that may run on the device, as a lambda may, Clang puts the
  // kernel and its parameters first.
  const llvm::ArrayRef<const clang::Expr *> Arguments(Call->getArgs(),
                                                      Call->getNumArgs());
  const clang::FunctionDecl *Callee = Call->getDirectCallee();
  const bool OnDevice = Callee && Callee->getNumParams() > 2 &&
                        Arguments.size() > 2 &&
                        Callee->getParamDecl(0)->getType()->isPointerType();
  return Arguments.drop_front(OnDevice ? 2 : 0);
}

Term baseOf(Term Address) {
  if (Address.kind() == TermKind::Sum)
    if (Term Added = onlyBase(Address.operands()))
      return Added;
  return onlyBase(Address.symbols());
}

} // namespace cudatidy
