#include "fixits/repair/WideAccess.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cudatidy {

const Widening *packingOf(const Access &Made) {
  const auto *Found =
      llvm::find_if(Made.Address.Casts,
                    [](const Widening *Cast) { return !Cast->GivesType; });
  return Found == Made.Address.Casts.end() ? nullptr : *Found;
}

/// What the buffer of \p Made is declared to hold, as written and as it is
/// here.
static std::pair<QualType, QualType>
declaredElement(const Access &Made, const FunctionDecl &Kernel) {
  const Term Base = baseOf(Made.Address.Value);
  const auto *Variable =
      Base ? dyn_cast_if_present<VarDecl>(Base.symbol()->Declaration) : nullptr;
  if (!Variable)
    return {};
  auto ElementOf = [&](QualType Type) {
    return Kernel.getASTContext()
        .getBaseElementType(Type->isPointerType() ? Type->getPointeeType()
                                                  : Type)
        .getUnqualifiedType();
  };
  const QualType Actual = ElementOf(Variable->getType());
  const FunctionDecl *Pattern = Kernel.getTemplateInstantiationPattern();
  if (!Pattern)
    return {Actual, Actual};
  for (const Decl *Written : llvm::concat<const Decl *const>(
           SmallVector<const Decl *>(Pattern->parameters()),
           SmallVector<const Decl *>(Pattern->decls())))
    if (isa<VarDecl>(Written) &&
        Written->getLocation() == Variable->getLocation())
      return {ElementOf(cast<VarDecl>(Written)->getType()), Actual};
  return {};
}

static bool isPlainData(QualType Type) {
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  return !Type->isIncompleteType() && !Type->isArrayType() &&
         (!Record ||
          (Record->hasDefaultConstructor() && Record->hasTrivialDestructor()));
}

static void nameElement(WideAccess &Wide, const FunctionDecl &Kernel) {
  const auto [Written, Actual] = declaredElement(*Wide.Made, Kernel);
  if (Written.isNull() || !packingOf(*Wide.Made) || !isPlainData(Actual))
    return;
  const Widening *Cast = packingOf(*Wide.Made);
  const ASTContext &Context = Kernel.getASTContext();
  const auto Bytes =
      static_cast<unsigned>(Context.getTypeSizeInChars(Actual).getQuantity());
  // After arithmetic in bytes, not even an element need be aligned.
  if (Bytes != Cast->FromBytes || Cast != Wide.Made->Address.Casts.front() ||
      Wide.Made->Bytes % Bytes != 0)
    return;
  const std::string Name = Written.getAsString(Context.getPrintingPolicy());
  // Something in the kernel may hide the name.
  if (llvm::any_of(Kernel.decls(), [&](const Decl *Local) {
        const auto *Named = dyn_cast<NamedDecl>(Local);
        return Named && Named->getNameAsString() == Name;
      }))
    return;
  Wide.Element = Name;
  Wide.ElementBytes = Bytes;
}

/// Whether the value of \p Value is thrown away.
static bool isStatement(const Expr *Value, const FunctionSyntax &Syntax) {
  const Stmt *Parent = Syntax.parent(Value);
  if (const auto *Cleanups = dyn_cast_if_present<ExprWithCleanups>(Parent))
    return isStatement(Cleanups, Syntax);
  if (const auto *Branch = dyn_cast_if_present<IfStmt>(Parent))
    return Branch->getCond() != Value;
  return isa_and_present<CompoundStmt, SwitchCase>(Parent) ||
         (Parent && loopBody(Parent) == Value);
}

static bool findAssignment(WideAccess &Wide, const FunctionSyntax &Syntax) {
  const Stmt *Parent = Syntax.parent(Wide.LValue);
  if (const auto *Builtin = dyn_cast_if_present<BinaryOperator>(Parent);
      Builtin && Builtin->getOpcode() == BO_Assign)
    Wide.Stored = Builtin->getRHS();
  if (const auto *Call = dyn_cast_if_present<CXXOperatorCallExpr>(Parent);
      Call && Call->getOperator() == OO_Equal)
    Wide.Stored = Call->getArg(1);
  Wide.Assignment = dyn_cast_if_present<Expr>(Parent);
  return Wide.Stored && Wide.Stored != Wide.LValue &&
         isStatement(Wide.Assignment, Syntax) &&
         ASTContext::hasSameUnqualifiedType(
             Wide.Stored->IgnoreImplicit()->getType(), Wide.LValue->getType());
}

llvm::Expected<WideAccess> WideAccess::of(const Access &Made,
                                          const KernelModel &Kernel,
                                          const FunctionSyntax &Syntax) {
  if (!Made.Calls.empty())
    return refuse(Made.Calls.front(),
                  "the access is made in a function that other code may share");
  const Expr *LValue = Made.Expression->IgnoreParenImpCasts();
  while (const auto *Parens =
             dyn_cast_if_present<ParenExpr>(Syntax.parent(LValue)))
    LValue = Parens;
  const bool IsStore = Made.Kind == AccessKind::Store;
  if ((!IsStore && Made.Kind != AccessKind::Load) || !LValue->isLValue() ||
      Made.Type.isNull() || isa<CallExpr>(LValue->IgnoreParens()) ||
      LValue->getType().isVolatileQualified() ||
      !ASTContext::hasSameUnqualifiedType(LValue->getType(), Made.Type) ||
      !isPlainData(Made.Type))
    return refuse(LValue, "this kind of access has no scalar form");

  WideAccess Wide{&Made, LValue};
  if (isa<DeclRefExpr, MemberExpr>(LValue->IgnoreParens()) ||
      (IsStore ? !findAssignment(Wide, Syntax)
               : Syntax.useOf(LValue) != Use::Read))
    return refuse(LValue,
                  "the vector is not simply read or assigned as a whole");
  // An assignment evaluates its right side first, and a call need not.
  if (IsStore && findNode(Wide.Assignment, [&](const Stmt *Node) {
        const VarDecl *Variable = variableOf(Node);
        return Variable && findMention(LValue, Variable) &&
               Variable->getType()->isScalarType() &&
               Syntax.findChange(Wide.Assignment, Variable);
      }))
    return refuse(LValue, "this assignment also changes where it stores");
  nameElement(Wide, *Kernel.Function);
  return Wide;
}

/// The text of \p Where with \p Changes made. Those that it takes in are
/// removed.
static std::string absorb(Span Where, Edits &Changes,
                          const SourceText &Source) {
  std::string Text = Source.text(Where, Changes);
  llvm::erase_if(Changes, [&](const SourceEdit &Change) {
    return Where.contains(Change.Begin);
  });
  return Text;
}

static std::string addressOf(const Expr *LValue, Edits &Changes,
                             SourceText &Source) {
  if (const auto *Star = dyn_cast<UnaryOperator>(LValue->IgnoreParens());
      Star && Star->getOpcode() == UO_Deref &&
      Star->getOperatorLoc().isFileID())
    return absorb(Source.span(Star->getSubExpr()), Changes, Source);
  return "&" + absorb(Source.span(LValue), Changes, Source);
}

Edits callHelpers(std::vector<WideAccess> Accesses, StringRef Count,
                  const Helper &Shared, SourceText &Source) {
  auto SpanOf = [&](const WideAccess &Wide) {
    return Source.span(Wide.Stored ? Wide.Assignment : Wide.LValue);
  };
  // Inner ones first, so that a store takes in the loads on its right.
  llvm::sort(Accesses, [&](const WideAccess &Left, const WideAccess &Right) {
    return Source.text(SpanOf(Left)).size() < Source.text(SpanOf(Right)).size();
  });
  Edits Changes;
  llvm::DenseSet<std::pair<SourceLocation, SourceLocation>> Done;
  for (const WideAccess &Wide : Accesses) {
    const Span Whole = SpanOf(Wide);
    if (!Done.insert({Whole.Begin, Whole.End}).second)
      continue;
    std::string Call =
        Shared.qualified(Wide.Stored ? "store_vector" : "load_vector") + "<" +
        Wide.Element + ">(" + addressOf(Wide.LValue, Changes, Source);
    if (Wide.Stored)
      Call += ", " + absorb(Source.span(Wide.Stored), Changes, Source);
    if (!Count.empty())
      Call += ", " + Count.str();
    Changes.push_back({Whole.Begin, Whole.End, Call + ")"});
  }
  return Changes;
}

} // namespace cudatidy
