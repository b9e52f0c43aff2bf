#include "tool/validate/plan/KernelCode.h"

#include "tool/support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudatidy::validate {
namespace {

PrintingPolicy plainPolicy(const ASTContext &Context) {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  Policy.SuppressUnwrittenScope = true;
  return Policy;
}

/// Leaves out `__LINE__`, which an edit further up would change in every
/// assert.
class WithoutLineNumbers : public PrinterHelper {
public:
  explicit WithoutLineNumbers(const SourceManager &Sources)
      : Sources(Sources) {}

  bool handledStmt(Stmt *Node, raw_ostream &) override {
    return isa<IntegerLiteral>(Node) &&
           Sources.isWrittenInScratchSpace(
               Sources.getSpellingLoc(Node->getBeginLoc()));
  }

private:
  const SourceManager &Sources;
};

/// The function or the variable outside functions that \p Node uses, or null.
const ValueDecl *usedBy(const Stmt &Node) {
  const ValueDecl *Named = nullptr;
  if (const auto *Name = dyn_cast<DeclRefExpr>(&Node))
    Named = Name->getDecl();
  else if (const auto *Member = dyn_cast<MemberExpr>(&Node))
    Named = Member->getMemberDecl();
  else if (const auto *Made = dyn_cast<CXXConstructExpr>(&Node))
    Named = Made->getConstructor();
  if (const auto *Function = dyn_cast_if_present<FunctionDecl>(Named))
    return Function->getDefinition();
  const auto *Variable = dyn_cast_if_present<VarDecl>(Named);
  return Variable && !Variable->isLocalVarDeclOrParm() ? Variable : nullptr;
}

LineRange linesOf(SourceRange Range, const SourceManager &Sources) {
  CharSourceRange Written = Sources.getExpansionRange(Range);
  return {realPath(Sources.getFilename(Written.getBegin())),
          Sources.getExpansionLineNumber(Written.getBegin()),
          Sources.getExpansionLineNumber(Written.getEnd())};
}

} // namespace

KernelCode::KernelCode(const FunctionDecl &Kernel, Analysis &Unit) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  PrintingPolicy Policy = plainPolicy(Unit.context());
  WithoutLineNumbers Helper(Sources);
  std::string Text;
  llvm::raw_string_ostream Out(Text);

  llvm::SetVector<const ValueDecl *> Reached;
  Reached.insert(&Kernel);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const ValueDecl &Used = *Reached[Next];
    Lines.push_back(linesOf(Used.getSourceRange(), Sources));
    const auto *Variable = dyn_cast<VarDecl>(&Used);
    const Stmt *Body = Variable ? Variable->getInit() : Used.getBody();
    PrintingPolicy Heading = Policy;
    Heading.TerseOutput = true;
    Used.print(Out, Heading);
    if (Body)
      Body->printPretty(Out, &Helper, Policy);
    for (SmallVector<const Stmt *, 32> Pending = {Body}; !Pending.empty();) {
      const Stmt *Node = Pending.pop_back_val();
      if (!Node)
        continue;
      if (const ValueDecl *Other = usedBy(*Node);
          Other && !Sources.isInSystemHeader(Other->getLocation()))
        Reached.insert(Other);
      llvm::append_range(Pending, Node->children());
    }
  }
  Digest = digest(Text);

  for (const Launch *Form : Unit.launchForms(Kernel))
    if (Form->Expression)
      Lines.push_back(
          linesOf((Form->Calls.empty() ? Form->Expression : Form->Calls.front())
                      ->getSourceRange(),
                  Sources));
}

bool KernelCode::isSubjectOf(const Finding &Found) const {
  auto Holds = [](const LineRange &Range, const Remark &Said) {
    return Range.overlaps(Said.Where.File, Said.Where.Line, Said.Where.Line);
  };
  auto Touches = [&](const LineRange &Range) {
    return Holds(Range, Found.Message) ||
           llvm::any_of(Found.Fix, [&](const Edit &Change) {
             const TextRange &At = Change.Replaced;
             // A repair's helpers go above whichever kernel comes first.
             bool IsAbove =
                 Change.Length <= 1 && At.Line == Range.First && At.Column == 1;
             return !IsAbove &&
                    Range.overlaps(Change.File, At.Line, At.EndLine);
           });
  };
  return llvm::any_of(Lines, Touches) ||
         llvm::any_of(Found.Notes, [&](const Remark &Note) {
           return Holds(Lines.front(), Note);
         });
}

std::string fullName(const FunctionDecl &Kernel) {
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Kernel.getNameForDiagnostic(Out, plainPolicy(Kernel.getASTContext()),
                              /*Qualified=*/true);
  return Name;
}

} // namespace cudatidy::validate
