#include "fixits/repair/Lanes.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SmallSet.h"

using namespace clang;

namespace cudatidy {

namespace {

class LaneFlow {
public:
  LaneFlow(const Statements &Region, ArrayRef<PlacedAccess> Accesses,
           const FunctionSyntax &Syntax);
  llvm::Error visit(const Stmt *Statement);

  std::vector<LaneStatement> Guarded;

private:
  using LaneSet = llvm::SmallSet<int64_t, 4>;
  /// Stands for several lanes, or for lanes that are not known.
  static constexpr int64_t Mixed = -1;

  const PlacedAccess *loadBehind(const Expr *Vector) const;
  std::optional<int64_t> laneOf(const Expr *Value) const;
  bool isSomeLane(const Expr *Value) const;
  const Expr *onlyValue(const Expr *Name) const;
  void collectLanes(const Stmt *Root, LaneSet &Lanes) const;
  bool vanishes(const Expr *Value, const VarDecl *Sum = nullptr) const;
  bool addsNothing(const Expr *Effect) const;
  bool isTemporary(const Expr *LValue) const;
  bool leavesTrace(const Stmt *Node) const;

  ArrayRef<PlacedAccess> Accesses;
  const FunctionSyntax &Syntax;
  llvm::DenseSet<const VarDecl *> Temporaries;
};

} // namespace

LaneFlow::LaneFlow(const Statements &Region, ArrayRef<PlacedAccess> Accesses,
                   const FunctionSyntax &Syntax)
    : Accesses(Accesses), Syntax(Syntax) {
  for (const Stmt *Statement : Region)
    forEachNode<DeclStmt>(Statement, [&](const DeclStmt *Declares) {
      for (const Decl *Declared : Declares->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared);
            Variable && Variable->hasLocalStorage() &&
            !Variable->getType()->isReferenceType())
          Temporaries.insert(Variable);
    });
  // A variable that is only used in the region is as good as declared there.
  forEachNode<DeclStmt>(Syntax.body(), [&](const DeclStmt *Declares) {
    for (const Decl *Declared : Declares->decls()) {
      const auto *Variable = dyn_cast<VarDecl>(Declared);
      auto IsUseOutside = [&](const Stmt *Node) {
        return isa<DeclRefExpr>(Node) && variableOf(Node) == Variable &&
               llvm::none_of(Region, [&](const Stmt *Part) {
                 return Syntax.encloses(Part, Node);
               });
      };
      if (Variable && Variable->hasLocalStorage() &&
          !Variable->getType()->isReferenceType() &&
          !findNode(Syntax.body(), IsUseOutside))
        Temporaries.insert(Variable);
    }
  });
}

/// The initialiser of the temporary that \p Name names, if it never changes.
const Expr *LaneFlow::onlyValue(const Expr *Name) const {
  const VarDecl *Variable = variableOf(Name);
  if (!Variable || !Temporaries.contains(Variable) || !Variable->hasInit() ||
      findMention(Variable->getInit(), Variable) ||
      Syntax.findChange(Syntax.body(), Variable))
    return nullptr;
  return Variable->getInit();
}

const PlacedAccess *LaneFlow::loadBehind(const Expr *Vector) const {
  const Expr *Loaded = onlyValue(Vector);
  if (!Loaded)
    return nullptr;
  Loaded = Loaded->IgnoreUnlessSpelledInSource()->IgnoreParens();
  const auto *Found = llvm::find_if(Accesses, [&](const PlacedAccess &Placed) {
    return Placed.Wide.LValue->IgnoreParens() == Loaded;
  });
  return Found == Accesses.end() ? nullptr : Found;
}

/// The lane that \p Value is, as `v.y` is lane 1.
std::optional<int64_t> LaneFlow::laneOf(const Expr *Value) const {
  const auto *Member = dyn_cast<MemberExpr>(Value);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  const PlacedAccess *Load = Field ? loadBehind(Member->getBase()) : nullptr;
  if (!Load)
    return std::nullopt;
  const ASTContext &Context = Field->getASTContext();
  const uint64_t Bits = Load->Wide.ElementBytes * Context.getCharWidth();
  if (Context.getTypeSize(Field->getType()) != Bits)
    return std::nullopt;
  return Load->FirstLane +
         static_cast<int64_t>(Context.getFieldOffset(Field) / Bits);
}

/// As `pack.values[k]` is, for any `k`.
bool LaneFlow::isSomeLane(const Expr *Value) const {
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Value);
  const auto *Member =
      Element ? dyn_cast<MemberExpr>(Element->getBase()->IgnoreParenImpCasts())
              : nullptr;
  const PlacedAccess *Load = Member && Member->getType()->isArrayType()
                                 ? loadBehind(Member->getBase())
                                 : nullptr;
  return Load && Member->getMemberDecl()
                         ->getASTContext()
                         .getTypeSizeInChars(Element->getType())
                         .getQuantity() == Load->Wide.ElementBytes;
}

void LaneFlow::collectLanes(const Stmt *Root, LaneSet &Lanes) const {
  const auto *Value = dyn_cast<Expr>(Root);
  if (const std::optional<int64_t> Lane =
          Value ? laneOf(Value) : std::nullopt) {
    Lanes.insert(*Lane);
  } else if (isa<DeclRefExpr>(Root) && Temporaries.contains(variableOf(Root))) {
    if (const Expr *Only = onlyValue(Value))
      collectLanes(Only, Lanes);
    else
      Lanes.insert(Mixed);
  } else if (llvm::any_of(Accesses, [&](const PlacedAccess &Placed) {
               return Placed.Wide.LValue == Root;
             })) {
    Lanes.insert(Mixed);
  } else {
    for (const Stmt *Child : Root->children())
      if (Child && !Lanes.contains(Mixed))
        collectLanes(Child, Lanes);
  }
}

/// Whether \p Value is a sum to which a missing lane adds 0, \p Sum aside.
bool LaneFlow::vanishes(const Expr *Value, const VarDecl *Sum) const {
  Value = Value->IgnoreParenCasts();
  if (laneOf(Value) || isSomeLane(Value) || (Sum && variableOf(Value) == Sum))
    return true;
  if (const auto *Call = dyn_cast<CXXMemberCallExpr>(Value);
      Call && isa_and_present<CXXConversionDecl>(Call->getMethodDecl()) &&
      isLibrary(*Call->getMethodDecl()))
    return vanishes(Call->getImplicitObjectArgument());

  if (const Expr *Only = onlyValue(Value))
    return vanishes(Only);
  if (llvm::is_contained({"fabsf", "fabs", "abs", "__half2float",
                          "__bfloat162float", "__popc"},
                         libraryCallee(Value)))
    return vanishes(cast<CallExpr>(Value)->getArg(0));
  const auto *Binary = dyn_cast<BinaryOperator>(Value);
  if (Binary && Binary->isAdditiveOp())
    return vanishes(Binary->getLHS(), Sum) && vanishes(Binary->getRHS(), Sum);
  return Binary && Binary->getOpcode() == BO_Mul &&
         (vanishes(Binary->getLHS()) || vanishes(Binary->getRHS()));
}

bool LaneFlow::addsNothing(const Expr *Effect) const {
  auto HasNoLane = [&](const Expr *Target) {
    LaneSet Lanes;
    collectLanes(Target, Lanes);
    return Lanes.empty();
  };
  if (libraryCallee(Effect) == "atomicAdd") {
    const auto *Call = cast<CallExpr>(Effect);
    return HasNoLane(Call->getArg(0)) && vanishes(Call->getArg(1));
  }
  const auto *Update = dyn_cast<BinaryOperator>(Effect);
  if (!Update || !HasNoLane(Update->getLHS()))
    return false;
  if (Update->getOpcode() == BO_AddAssign ||
      Update->getOpcode() == BO_SubAssign)
    return vanishes(Update->getRHS());
  const VarDecl *Sum = variableOf(Update->getLHS());
  return Update->getOpcode() == BO_Assign && Sum &&
         findMention(Update->getRHS(), Sum) && vanishes(Update->getRHS(), Sum);
}

bool LaneFlow::isTemporary(const Expr *LValue) const {
  LValue = LValue->IgnoreParenImpCasts();
  if (llvm::any_of(Accesses, [&](const PlacedAccess &Placed) {
        return Placed.Wide.LValue->IgnoreParens() == LValue;
      }))
    return true;
  if (const auto *Member = dyn_cast<MemberExpr>(LValue))
    return !Member->isArrow() && isTemporary(Member->getBase());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(LValue))
    return Element->getBase()
               ->IgnoreParenImpCasts()
               ->getType()
               ->isArrayType() &&
           isTemporary(Element->getBase());
  return Temporaries.contains(variableOf(LValue));
}

/// Whether \p Node itself changes something that outlives the region.
bool LaneFlow::leavesTrace(const Stmt *Node) const {
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
    return Binary->isAssignmentOp() && !isTemporary(Binary->getLHS());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    return Unary->isIncrementDecrementOp() && !isTemporary(Unary->getSubExpr());
  const auto *Call = dyn_cast<CallExpr>(Node);
  if (!Call)
    return isa<AsmStmt>(Node);
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
      Operator && Operator->isAssignmentOp())
    return !isTemporary(Call->getArg(0));
  // Only through an address can a function change the caller's things.
  const StringRef Name = libraryCallee(Call);
  return Name.starts_with("__sync") || Name.ends_with("_sync") ||
         llvm::any_of(Call->arguments(), [&](const Expr *Argument) {
           if (const QualType Type = Argument->getType(); Type->isPointerType())
             return !Type->getPointeeType().isConstQualified();
           return Argument->isLValue() &&
                  !Argument->getType().isConstQualified() &&
                  !isTemporary(Argument);
         });
}

llvm::Error LaneFlow::visit(const Stmt *Statement) {
  auto LeavesTrace = [&](const Stmt *Node) { return leavesTrace(Node); };
  const Stmt *Effect = findNode(Statement, LeavesTrace);
  if (!Effect)
    return llvm::Error::success();
  if (isa<CompoundStmt>(Statement)) {
    for (const Stmt *Child : Statement->children())
      if (llvm::Error Refused = visit(Child))
        return Refused;
    return llvm::Error::success();
  }
  if (const auto *Loop = dyn_cast<ForStmt>(Statement);
      Loop && llvm::none_of(Loop->children(), [&](const Stmt *Part) {
        return Part && Part != Loop->getBody() && findNode(Part, LeavesTrace);
      }))
    return visit(Loop->getBody());
  if (const auto *Value = dyn_cast<Expr>(Statement);
      Value && addsNothing(Value->IgnoreImplicit()))
    return llvm::Error::success();
  LaneSet Lanes;
  collectLanes(Statement, Lanes);
  if (Lanes.size() != 1 || Lanes.contains(Mixed) ||
      !isa<Expr, IfStmt>(Statement))
    return refuse(Effect, "what this does with the missing elements of a last "
                          "vector is not clear");
  Guarded.push_back({Statement, *Lanes.begin()});
  return llvm::Error::success();
}

/// `i += step` at the end of a `while` loop.
static bool advancesLoop(const Stmt *Statement, const FunctionSyntax &Syntax) {
  const auto *Step = dyn_cast<CompoundAssignOperator>(Statement);
  const auto *Loop =
      dyn_cast_if_present<WhileStmt>(Syntax.parent(Syntax.parent(Statement)));
  return Step && Loop && variableOf(Step->getLHS()) &&
         findMention(Loop->getCond(), variableOf(Step->getLHS()));
}

llvm::Expected<std::vector<LaneStatement>>
findLaneStatements(const Statements &Region, ArrayRef<PlacedAccess> Accesses,
                   const FunctionSyntax &Syntax) {
  LaneFlow Flow(Region, Accesses, Syntax);
  for (const Stmt *Statement : Region)
    if (!advancesLoop(Statement, Syntax))
      if (llvm::Error Refused = Flow.visit(Statement))
        return Refused;
  return std::move(Flow.Guarded);
}

} // namespace cudatidy
