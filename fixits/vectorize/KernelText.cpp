// Turns the body of a sweep into a lambda, in a call of the helper.

#include "fixits/vectorize/CallText.h"
#include "fixits/vectorize/Draft.h"
#include "fixits/vectorize/StatementCopier.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cudatidy {
namespace {

class KernelWriter {
public:
  KernelWriter(Draft &Rewrite, CallText &Call)
      : Rewrite(Rewrite), Shape(Rewrite.Shape), Source(Rewrite.Source),
        Call(Call), Original(Shape, Rewrite.Syntax, Source),
        Out(Original.writer()) {}

  SourceEdit write() {
    unsigned Blocks = openScope();
    Strings Parameters;
    Strings Arguments;
    Edits Changes = jumpChanges();
    if (!Rewrite.isRun())
      IndexName = Shape.CountsTiles ? Rewrite.Names.take({"i", "element"})
                                    : Shape.Index->getName().str();
    for (const BinaryOperator *Sum : Rewrite.TileSums)
      Changes.push_back({Source.span(Sum).Begin, Source.span(Sum).End,
                         (ASTContext::hasSameUnqualifiedType(
                              Sum->getType(), Shape.Index->getType())
                              ? ""
                              : "(" + Sum->getType().getAsString() + ")") +
                             IndexName});
    if (!Rewrite.isRun())
      Parameters.push_back(indexParameter(namesIndex()));
    for (const StreamPlan &Array : Rewrite.Streams) {
      if (!Array.Packed)
        continue;
      const std::string Name =
          nameFor(Array, Rewrite.isRun() ? "run" : IndexName);
      Parameters.push_back(Call.parameter(Array, Name));
      Arguments.push_back(
          Call.argument(Array, Array.Wraps ? writeLocator(Array) : ""));
      replaceUses(Array, Name, Changes);
    }
    Out.open((Shape.Unrolled ? "if (!" : "") + Call.opening() + "[&](" +
             llvm::join(Parameters, ", ") + ")");
    writeBody(Changes);
    Out.close("}, " + llvm::join(Arguments, ", ") +
              (Shape.Unrolled ? ")) {" : ");"));
    if (Shape.Unrolled)
      return keepLoops();
    for (; Blocks != 0; --Blocks)
      Out.close();
    const Span Old = Original.replaced();
    const StringRef Margin =
        Original.hasPragma() ? Source.indentAt(Shape.Loop->getBeginLoc()) : "";
    return {Old.Begin, Old.End, Margin.str() + Out.str()};
  }

private:
  /// The loops stay as they are, for what the helper does not take.
  SourceEdit keepLoops() {
    const Span Both{Source.statementSpan(Shape.Unrolled).Begin,
                    Original.replaced().End};
    Out.indent();
    Out.paste(Source.text(Both), Source.indentAt(Shape.Loop->getBeginLoc()));
    Out.close();
    return {Both.Begin, Both.End, Out.str()};
  }

  std::string nameFor(const StreamPlan &Array, StringRef Suffix) {
    const std::string Root = Array.Root->getName().rtrim('_').str();
    return Rewrite.Names.take(
        {Root + "_" + Suffix.ltrim('_').str(), Root + "_element"});
  }

  /// Writes what comes before the call, and returns how many blocks that opens.
  unsigned openScope() {
    const bool Declares =
        llvm::any_of(Rewrite.Streams, [](const StreamPlan &Array) {
          return Array.Packed && !Array.Addressing.empty();
        });
    const bool Encloses =
        (Declares || !Shape.Hoisted.empty()) && Original.needsBlock();
    if (Encloses)
      Out.open({});
    for (const Stmt *Statement : Shape.Hoisted)
      Original.copy(Statement, {}, Out);
    if (Shape.Guard && !Shape.keepsGuard())
      Original.copyComments(Shape.Guard, Out);
    if (Shape.OtherTests.empty())
      return Encloses;
    Strings Tests;
    for (const Expr *Test : Shape.OtherTests)
      Tests.push_back(Source.text(Test));
    if (Shape.GuardLeaves)
      Out.line("if (" + llvm::join(Tests, " || ") + ") return;");
    else
      Out.open("if (" + llvm::join(Tests, " && ") + ")");
    return Encloses + !Shape.GuardLeaves;
  }

  bool namesIndex() {
    return findLiveMention(Shape.Index, Rewrite) || namesByType(Rewrite);
  }

  std::string indexParameter(bool IsNamed) {
    return spellType(*Shape.Index, Source) + (IsNamed ? " " + IndexName : "");
  }

  /// The function that finds an element of \p Array. If it takes more than a
  /// line, this declares it and returns its name.
  std::string writeLocator(const StreamPlan &Array) {
    const Expr *Use = Array.Uses.front();
    const std::string Head = "[&](" + indexParameter(true) + ")";
    const std::string Return = (placeOf(Use) == Use ? "return &" : "return ") +
                               Source.text(placeOf(Use)) + ";";
    if (Array.Addressing.empty())
      return Head + " { " + Return + " }";
    const std::string Name = nameFor(Array, "at");
    Out.open("auto " + Name + " = " + Head);
    for (const Stmt *Statement : Array.Addressing)
      Original.copy(Statement, {}, Out);
    Out.line(Return);
    Out.close("};");
    return Name;
  }

  /// The reference is to a copy, and must not become one to the element.
  bool isBoundToReference(const Expr *Value) const {
    const Stmt *Outer = Rewrite.Syntax.parent(Value);
    while (isa<ParenExpr>(Outer) ||
           (isa<CastExpr>(Outer) &&
            cast<CastExpr>(Outer)->getCastKind() == CK_NoOp))
      Outer = Rewrite.Syntax.parent(Outer);
    const auto *Copy = dyn_cast<MaterializeTemporaryExpr>(Outer);
    return Copy && (Copy->getExtendingDecl() || !isLibraryArgument(Copy));
  }

  bool isLibraryArgument(const Expr *Value) const {
    const Stmt *Outer = Rewrite.Syntax.parent(Value);
    const FunctionDecl *Callee = isa<CallExpr>(Outer)
                                     ? cast<CallExpr>(Outer)->getDirectCallee()
                                     : nullptr;
    return Callee && isLibrary(*Callee);
  }

  /// Whether `*pointer` in place of \p Use would bind wrongly, or begin a
  /// comment.
  bool needsParentheses(const Expr *Use) const {
    const SourceLocation Begin = Source.span(Use).Begin;
    const Stmt *User = Rewrite.Syntax.parent(Use);
    while (isa<ImplicitCastExpr>(User))
      User = Rewrite.Syntax.parent(User);
    return Use->getBeginLoc().isMacroID() ||
           isa<MemberExpr, UnaryOperator>(User) ||
           (isa<CXXOperatorCallExpr>(User) &&
            !cast<CXXOperatorCallExpr>(User)->isInfixBinaryOp()) ||
           Source.text({Begin.getLocWithOffset(-1), Begin}) == "/";
  }

  void replaceUses(const StreamPlan &Array, const std::string &Name,
                   Edits &Changes) {
    for (auto [Number, Use] : llvm::enumerate(Array.Uses)) {
      const std::string Element =
          Rewrite.isRun()
              ? llvm::formatv("{0}[{1}]", Name, Array.Lanes[Number]).str()
          : Array.Accessed != Presence::Optional ? Name
          : needsParentheses(Use)                ? "(*" + Name + ")"
                                                 : "*" + Name;
      const Span Whole = Source.span(Use);
      const auto *Hint = dyn_cast<CallExpr>(Use);
      if (!Hint || Hint->getNumArgs() == 1) {
        Changes.push_back(
            {Whole.Begin, Whole.End,
             Hint && isBoundToReference(Hint)
                 ? "static_cast<" + Array.Type.Spelling + ">(" + Element + ")"
                 : Element});
        continue;
      }
      const Span Value = Source.span(Hint->getArg(1));
      Changes.push_back({Whole.Begin, Value.Begin, Element + " = "});
      Changes.push_back({Value.End, Whole.End, ""});
    }
  }

  Edits jumpChanges() {
    Edits Changes;
    for (const Stmt *Statement : Shape.Body)
      forEachNode<ContinueStmt>(Statement, [&](const ContinueStmt *Jump) {
        if (Rewrite.Syntax.target(Jump) == Shape.Loop)
          Changes.push_back(
              {Source.span(Jump).Begin, Source.span(Jump).End, "return"});
      });
    return Changes;
  }

  void writeGuard() {
    Original.copyComments(Shape.Guard, Out);
    const std::string Head = "if (" + Source.text(Shape.Guard->getCond()) + ")";
    if (Shape.GuardLeaves)
      Out.line(Head + " return;");
    else
      Out.open(Head);
  }

  void writeBody(const Edits &Changes) {
    bool OwesGuard = Shape.keepsGuard();
    for (const Stmt *Statement : Shape.Body) {
      if (OwesGuard && Source.span(Shape.Guard).Begin <
                           Source.statementSpan(Statement).Begin) {
        writeGuard();
        OwesGuard = false;
      }
      if (!llvm::is_contained(Rewrite.Unneeded, Statement))
        Original.copy(Statement, Changes, Out);
      else if (llvm::none_of(Rewrite.Streams, [&](const StreamPlan &Array) {
                 return llvm::is_contained(Array.Addressing, Statement);
               }))
        Original.copyComments(Statement, Out);
    }
    if (Shape.keepsGuard() && !Shape.GuardLeaves)
      Out.close();
  }

  Draft &Rewrite;
  const SweepSyntax &Shape;
  SourceText &Source;
  CallText &Call;
  StatementCopier Original;
  CodeWriter Out;
  std::string IndexName;
};

} // namespace

Edits printKernel(Draft &Rewrite, HelperUse &Shared) {
  const FunctionDecl &Holder = Rewrite.Syntax.function();
  CallText Call(Rewrite, Shared, Rewrite.Source);
  Edits Changes{KernelWriter(Rewrite, Call).write()};
  llvm::append_range(Changes, dropAliases(Changes.front(), Rewrite));
  if (Rewrite.LengthParameter.empty())
    return Changes;
  for (const FunctionDecl *Declaration : patternOf(Holder)->redecls()) {
    const SourceLocation Last =
        Rewrite.Source.span(Declaration->getParametersSourceRange()).End;
    Changes.push_back({Last, Last, ", size_t " + Rewrite.LengthParameter});
  }
  return Changes;
}

} // namespace cudatidy
