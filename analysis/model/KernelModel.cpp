#include "analysis/model/KernelModel.h"

#include "clang/AST/ExprCXX.h"

#include "clang/AST/Attr.h"
#include "clang/AST/Decl.h"

using namespace clang;

namespace cudatidy {

static bool isBase(Term Value) {
  return Value.symbol() && Value.symbol()->Kind == SymbolKind::Base;
}

static Term onlyBase(llvm::ArrayRef<Term> Candidates) {
  if (llvm::count_if(Candidates, isBase) != 1)
    return {};
  return *llvm::find_if(Candidates, isBase);
}

Term baseOf(Term Address) {
  if (Address.kind() == TermKind::Sum)
    if (Term Added = onlyBase(Address.operands()))
      return Added;
  return onlyBase(Address.symbols());
}

Storage storageOf(const Access &Place) {
  Term Base = baseOf(Place.Address.Value);
  return Base ? Base.symbol()->Memory.Where : Storage::Unknown;
}

bool isInGlobalMemory(Term Base) {
  Storage Where = Base ? Base.symbol()->Memory.Where : Storage::Unknown;
  if (Where != Storage::Global)
    return Where == Storage::Unknown || Where == Storage::Allocated;
  const ValueDecl *Variable = Base.symbol()->Declaration;
  return Variable && !Variable->hasAttr<CUDAConstantAttr>() &&
         !Variable->hasAttr<CUDASharedAttr>();
}

bool isRestrictedBase(Term Base) {
  const ValueDecl *Pointer = Base.symbol()->Declaration;
  return Pointer && Pointer->getType().isRestrictQualified();
}

size_t sharedDepth(const CallStack &Left, const CallStack &Right) {
  return llvm::mismatch(Left, Right).first - Left.begin();
}

const Expr *siteAt(const Access &Place, size_t Depth) {
  return Place.Calls.size() > Depth ? Place.Calls[Depth] : Place.Expression;
}

Term valueOf(const KernelModel &Facts, const Expr *Value) {
  while (Value) {
    if (Term Known = Facts.Values.lookup(Value))
      return Known;
    const auto *Cast = dyn_cast<ImplicitCastExpr>(Value);
    const Expr *Inner = Cast ? Cast->getSubExpr() : Value->IgnoreParens();
    Value = Inner == Value ? nullptr : Inner;
  }
  return {};
}

} // namespace cudatidy
