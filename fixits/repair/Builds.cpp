#include "fixits/repair/Builds.h"

#include "analysis/syntax/Syntax.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {

bool follows(SourceLocation Place, ArrayRef<StringRef> Spellings,
             const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  const std::optional<Token> Before = Lexer::findPreviousToken(
      Place, Sources, Context.getLangOpts(), /*IncludeComments=*/false);
  return Before && llvm::is_contained(
                       Spellings, Lexer::getSpelling(*Before, Sources,
                                                     Context.getLangOpts()));
}

Builds::Builds(const ASTContext &Context, SourceLocation Place)
    : Context(Context) {
  const SourceManager &Sources = Context.getSourceManager();
  for (Place = Sources.getFileLoc(Place); Place.isValid();
       Place = Sources.getIncludeLoc(Sources.getFileID(Place)))
    Seen.push_back(Place);
}

/// The words of \p Line if it is a directive, without a comment.
static SmallVector<StringRef, 3> directiveIn(StringRef Line) {
  SmallVector<StringRef, 3> Words;
  Line = Line.ltrim(" \t\xEF\xBB\xBF").split("//").first.split("/*").first;
  if (Line.consume_front("#"))
    llvm::SplitString(Line, Words);
  return Words;
}

ArrayRef<Span> Builds::branchesOf(FileID File) {
  auto [Entry, IsNew] = Branches.try_emplace(File);
  if (!IsNew)
    return Entry->second;
  const SourceManager &Sources = Context.getSourceManager();
  const StringRef Text = Sources.getBufferData(File);
  // Where each open branch begins; invalid for an include guard.
  SmallVector<SourceLocation, 4> Open;
  SmallVector<StringRef, 3> Previous;
  for (StringRef Line : llvm::split(Text, '\n')) {
    const SmallVector<StringRef, 3> Words = directiveIn(Line);
    if (Words.empty())
      continue;
    const SourceLocation Here =
        Sources.getComposedLoc(File, Line.data() - Text.data());
    if (!Open.empty() && (Words[0].starts_with("el") || Words[0] == "endif"))
      if (const SourceLocation Begin = Open.pop_back_val(); Begin.isValid())
        Entry->second.push_back({Begin, Here});
    if (Words[0].starts_with("if") || Words[0].starts_with("el"))
      Open.push_back(Here);
    if (Words.size() == 2 && Words[0] == "define" &&
        ArrayRef(Previous) == ArrayRef<StringRef>{"ifndef", Words[1]})
      Open.back() = {};
    Previous = Words;
  }
  return Entry->second;
}

bool Builds::maySwitch(SourceLocation Place) {
  const SourceManager &Sources = Context.getSourceManager();
  if (Place.isMacroID())
    return maySwitch(Sources.getImmediateSpellingLoc(Place)) ||
           maySwitch(Sources.getImmediateExpansionRange(Place).getBegin());
  if (Place.isInvalid() || Sources.isInSystemHeader(Place) ||
      Sources.isWrittenInScratchSpace(Place))
    return false;
  const FileID File = Sources.getFileID(Place);
  return Sources.isWrittenInCommandLineFile(Place) ||
         llvm::any_of(branchesOf(File),
                      [&](Span Branch) {
                        return Branch.contains(Place) &&
                               llvm::none_of(Seen, [&](SourceLocation Given) {
                                 return Branch.contains(Given);
                               });
                      }) ||
         maySwitch(Sources.getIncludeLoc(File));
}

namespace {

/// Collects the places of some code, and the declarations that it names.
class NameCollector : public ConstDynamicRecursiveASTVisitor {
public:
  bool VisitStmt(const Stmt *Node) override {
    Places.push_back(Node->getBeginLoc());
    if (const auto *Name = dyn_cast<DeclRefExpr>(Node))
      Named.insert(Name->getDecl());
    if (const auto *Member = dyn_cast<MemberExpr>(Node))
      Named.insert(Member->getMemberDecl());
    return true;
  }
  bool VisitTypeLoc(TypeLoc Type) override {
    Places.push_back(Type.getBeginLoc());
    if (const auto *Alias = dyn_cast<TypedefType>(Type.getTypePtr()))
      Named.insert(Alias->getDecl());
    else if (const TagDecl *Tag = Type.getType()->getAsTagDecl())
      Named.insert(Tag);
    return true;
  }

  std::vector<SourceLocation> Places;
  llvm::SetVector<const Decl *> Named;
};

} // namespace

llvm::Error Builds::agreeOn(const FunctionDecl &Kernel,
                            const Stmt *Launch) {
  const SourceManager &Sources = Context.getSourceManager();
  const SourceText Source(Context);
  auto Refuse = [&](SourceLocation Place) {
    return refuse(Sources.getFileLoc(Place),
                  "another build may have other code here, for which the "
                  "repair is wrong");
  };
  NameCollector Found;
  Found.Named.insert(&Kernel);
  if (Launch)
    Found.TraverseStmt(Launch);
  for (size_t Next = 0; Next < Found.Named.size(); ++Next) {
    const Decl *Named = Found.Named[Next];
    if (Sources.isInSystemHeader(Named->getLocation()))
      continue;
    if (const auto *Function = dyn_cast<FunctionDecl>(Named);
        Function && Function->getDefinition())
      Named = Function->getDefinition();
    Found.Places.push_back(Named->getLocation());
    if (const std::optional<Span> Text = Source.find(Named->getSourceRange()))
      if (const SourceLocation Directive = Source.findDirective(*Text);
          Directive.isValid())
        return Refuse(Directive);
    Found.TraverseDecl(Named);
  }
  for (SourceLocation Place : Found.Places)
    if (maySwitch(Place))
      return Refuse(Place);

  // Other units may instantiate a template in a header with any type.
  const SourceLocation User = Launch ? Launch->getBeginLoc() : Seen.front();
  if (Kernel.isTemplateInstantiation() &&
      !Sources.isInMainFile(Sources.getFileLoc(User)))
    return refuse(Kernel.getLocation(), "another file may instantiate this "
                                        "template, and need another repair");
  return llvm::Error::success();
}

} // namespace cudatidy
