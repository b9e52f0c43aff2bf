// Finds the variables that only served to address the streams.

#include "fixits/vectorize/Draft.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace cudatidy {

Statements removedBy(const Plan &Rewrite) {
  Statements Removed = Rewrite.Unneeded;
  for (const StreamPlan &Array : Rewrite.Streams)
    if (Array.Packed)
      llvm::append_range(Removed, llvm::map_range(Array.Uses, placeOf));
  return Removed;
}

/// The statement of the sweep in which a macro that this build makes nothing of
/// is given the name of \p Variable, or null.
static const Stmt *findUnseenMention(const ValueDecl &Variable,
                                     const Draft &Rewrite) {
  const SourceManager &Sources = Variable.getASTContext().getSourceManager();
  const Statements &Replaced = Rewrite.Shape.Replaced;
  const Span Whole{Sources.getFileLoc(Replaced.front()->getBeginLoc()),
                   Sources.getFileLoc(Replaced.back()->getEndLoc())};
  return isa<VarDecl>(Variable) &&
                 llvm::any_of(Rewrite.Uses.unseenPlacesOf(Variable),
                              [&](SourceLocation Place) {
                                return Whole.contains(Place);
                              })
             ? Replaced.front()
             : nullptr;
}

bool namesByType(Draft &Rewrite) {
  return llvm::any_of(Rewrite.Shape.Body, [&](const Stmt *Statement) {
    return Rewrite.Source.countWord(Rewrite.Source.statementSpan(Statement),
                                    "decltype") != 0;
  });
}

const Stmt *findLiveMention(const ValueDecl *Variable, const Draft &Rewrite) {
  const Statements Removed = removedBy(Rewrite);
  auto IsLive = [&](const Stmt *Node) {
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    const auto *Member = dyn_cast<MemberExpr>(Node);
    return ((Name && Name->getDecl() == Variable) ||
            (Member && Member->getMemberDecl() == Variable)) &&
           !isInside(Removed, Node, Rewrite.Syntax);
  };
  Statements Kept = Rewrite.Shape.Body;
  if (Rewrite.Shape.keepsGuard())
    Kept.push_back(Rewrite.Shape.Guard->getCond());
  for (const Stmt *Statement : Kept)
    if (const Stmt *Found = findNode(Statement, IsLive))
      return Found;
  return findUnseenMention(*Variable, Rewrite);
}

llvm::Error planTiles(Draft &Rewrite) {
  const SweepSyntax &Shape = Rewrite.Shape;
  const FunctionSyntax &Syntax = Rewrite.Syntax;
  if (!Shape.CountsTiles)
    return llvm::Error::success();
  const Statements Removed = removedBy(Rewrite);
  auto NeedsTile = [&](const Stmt *Node) {
    if (!isa<DeclRefExpr>(Node) || variableOf(Node) != Shape.Index ||
        isInside(Removed, Node, Syntax))
      return false;
    while (isa<ParenExpr, ImplicitCastExpr>(Syntax.parent(Node)))
      Node = Syntax.parent(Node);
    const auto *Sum = dyn_cast<BinaryOperator>(Syntax.parent(Node));
    if (!Sum || Sum->getOpcode() != BO_Add ||
        !Sum->getOperatorLoc().isFileID() ||
        !Rewrite.Source.find(Sum->getSourceRange()) ||
        !isRank(Sum->getLHS() == Node ? Sum->getRHS() : Sum->getLHS(), Shape,
                Syntax))
      return true;
    Rewrite.TileSums.push_back(Sum);
    return false;
  };
  const Stmt *Other = namesByType(Rewrite)
                          ? Shape.Loop
                          : findUnseenMention(*Shape.Index, Rewrite);
  for (const Stmt *Statement : Shape.Body)
    Other = Other ? Other : findNode(Statement, NeedsTile);
  return Other ? refuse(Other, "the body needs the start of the tile for more "
                               "than its element's index")
               : llvm::Error::success();
}

llvm::Error planSharedQuotient(Draft &Rewrite) {
  const SweepSyntax &Shape = Rewrite.Shape;
  if (Rewrite.Work->Threads.Scope == TeamScope::Thread || Shape.CountsTiles ||
      findUnseenMention(*Shape.Index, Rewrite) || namesByType(Rewrite))
    return llvm::Error::success();
  const Statements Removed = removedBy(Rewrite);
  const Expr *Shared = nullptr;
  auto NeedsMore = [&](const Stmt *Node) {
    if (!isa<DeclRefExpr>(Node) || !isIndexAt(Node, Shape, Rewrite.Syntax) ||
        isInside(Removed, Node, Rewrite.Syntax) ||
        Rewrite.Syntax.useOf(cast<Expr>(Node)) == Use::Write)
      return false;
    const Stmt *User = Rewrite.Syntax.parent(Node);
    while (isa<ParenExpr, ImplicitCastExpr>(User))
      User = Rewrite.Syntax.parent(User);
    const Expr *Divisor = divisorOfIndex(User, Shape, Rewrite.Syntax);
    // The helper takes it as the index's type.
    if (!Divisor || !Rewrite.Source.hasText(Divisor) ||
        !ASTContext::hasSameUnqualifiedType(Divisor->getType(),
                                            Shape.Index->getType()) ||
        (Shared && !Rewrite.Source.isSpelledAlike(Shared, Divisor)))
      return true;
    Shared = Divisor;
    return false;
  };
  if (llvm::none_of(Shape.Body, [&](const Stmt *Statement) {
        return findNode(Statement, NeedsMore);
      }))
    Rewrite.SharedDivisor = Shared;
  return llvm::Error::success();
}

/// The variables that \p Statement only declares or assigns, if it can go when
/// they do.
static SmallVector<const VarDecl *, 2> variablesSetBy(const Stmt *Statement,
                                                      const Draft &Rewrite) {
  if (llvm::none_of(Rewrite.Streams,
                    [&](const StreamPlan &Array) {
                      return llvm::is_contained(Array.Addressing, Statement);
                    }) &&
      !isPureDeclaration(Statement, Rewrite.Shape, Rewrite.Syntax))
    return {};
  if (const auto *Set = dyn_cast<BinaryOperator>(Statement))
    return {variableOf(Set->getLHS())};
  SmallVector<const VarDecl *, 2> Variables;
  for (const Decl *Declared : cast<DeclStmt>(Statement)->decls()) {
    const auto *Variable = cast<VarDecl>(Declared);
    if (!Variable->isReferenced() ||
        Variable->isUsableInConstantExpressions(Variable->getASTContext()))
      return {};
    Variables.push_back(Variable);
  }
  return Variables;
}

llvm::Error dropUnneeded(Draft &Rewrite) {
  if (namesByType(Rewrite))
    return llvm::Error::success();
  for (const Stmt *Statement : Rewrite.Shape.Body)
    if (!variablesSetBy(Statement, Rewrite).empty())
      Rewrite.Unneeded.push_back(Statement);
  auto IsNeeded = [&](const Stmt *Statement) {
    return llvm::any_of(variablesSetBy(Statement, Rewrite),
                        [&](const VarDecl *Variable) {
                          return findLiveMention(Variable, Rewrite);
                        });
  };
  for (auto *Needed = llvm::find_if(Rewrite.Unneeded, IsNeeded);
       Needed != Rewrite.Unneeded.end();
       Needed = llvm::find_if(Rewrite.Unneeded, IsNeeded))
    Rewrite.Unneeded.erase(Needed);
  return llvm::Error::success();
}

/// The variables in front of the sweep that it names.
static SmallVector<const VarDecl *, 4> localsOf(const Draft &Rewrite) {
  SmallVector<const VarDecl *, 4> Locals;
  for (const Stmt *Statement : Rewrite.Shape.Replaced)
    forEachNode<DeclRefExpr>(Statement, [&](const DeclRefExpr *Name) {
      const VarDecl *Variable = variableOf(Name);
      if (Rewrite.Syntax.declaration(Variable) &&
          !llvm::is_contained(Locals, Variable))
        Locals.push_back(Variable);
    });
  return Locals;
}

Edits dropAliases(const SourceEdit &NewCode, Draft &Rewrite) {
  const FunctionSyntax &Syntax = Rewrite.Syntax;
  SourceText &Source = Rewrite.Source;
  Edits Removals;
  const Span Whole = Source.span(Syntax.body());
  for (const VarDecl *Alias : localsOf(Rewrite)) {
    const DeclStmt *Declaration = Syntax.declaration(Alias);
    if (!Declaration->isSingleDecl() ||
        !isPureDeclaration(Declaration, Rewrite.Shape, Syntax) ||
        !Source.find(Declaration->getSourceRange()) ||
        !isa<CompoundStmt>(Syntax.parent(Declaration)) ||
        !isOnlyInBody(Alias, Rewrite.Shape, Syntax) ||
        findLiveMention(Alias, Rewrite))
      continue;
    const Span Old = Source.span(Declaration);
    if (Old.End > NewCode.Begin ||
        Source.countWord({Whole.Begin, NewCode.Begin}, Alias->getName()) +
                Source.countWord({NewCode.End, Whole.End}, Alias->getName()) !=
            1 ||
        llvm::Regex("(^|[^[:alnum:]_])" +
                    llvm::Regex::escape(Alias->getName()) + "[^[:alnum:]_]")
            .match(NewCode.Text))
      continue;
    const StringRef Rest = Source.text({Old.End, NewCode.Begin});
    Removals.push_back({Old.Begin,
                        Old.End.getLocWithOffset(static_cast<int>(
                            Rest.size() - Rest.ltrim().size())),
                        ""});
  }
  return Removals;
}

} // namespace cudatidy
