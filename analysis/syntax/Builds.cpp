#include "analysis/syntax/Builds.h"

#include "analysis/syntax/Syntax.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {

bool follows(SourceLocation Place, ArrayRef<StringRef> Spellings,
             const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  // Lexing backwards is slow, and mostly the text alone says no.
  if (Place.isFileID()) {
    const auto [File, Offset] = Sources.getDecomposedLoc(Place);
    const StringRef Text =
        Sources.getBufferData(File).take_front(Offset).rtrim();
    const StringRef Line = Text.substr(Text.rfind('\n') + 1);
    if (Line.find_first_of("/\\") == StringRef::npos &&
        llvm::none_of(Spellings,
                      [&](StringRef Each) { return Line.ends_with(Each); }))
      return false;
  }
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

ArrayRef<SourceRange> Builds::branchesOf(FileID File) {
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
        Entry->second.emplace_back(Begin, Here);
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
                      [&](SourceRange Branch) {
                        return Branch.fullyContains(Place) &&
                               llvm::none_of(Seen, [&](SourceLocation Given) {
                                 return Branch.fullyContains(Given);
                               });
                      }) ||
         maySwitch(Sources.getIncludeLoc(File));
}

bool Builds::maySwitch(QualType Type) {
  for (; const auto *Alias = Type->getAs<TypedefType>();
       Type = Alias->desugar())
    if (maySwitch(Alias->getDecl()->getLocation()) ||
        maySwitch(
            Alias->getDecl()->getTypeSourceInfo()->getTypeLoc().getBeginLoc()))
      return true;
  return false;
}

const Stmt *Builds::findSwitched(const Stmt *Value) {
  return findNode(Value, [&](const Stmt *Node) {
    if (Node->getBeginLoc().isMacroID() && maySwitch(Node->getBeginLoc()))
      return true;
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    if (!Name || !isa<VarDecl, EnumConstantDecl>(Name->getDecl()))
      return false;
    const ValueDecl *Named = Name->getDecl();
    if (auto [Known, IsNew] = SwitchedVariables.try_emplace(Named); !IsNew)
      return Known->second;
    const auto *Variable = dyn_cast<VarDecl>(Named);
    const bool Switches =
        !isa<ParmVarDecl>(Named) &&
        (maySwitch(Named->getLocation()) ||
         findSwitched(Variable ? Variable->getAnyInitializer()
                               : cast<EnumConstantDecl>(Named)->getInitExpr()));
    return SwitchedVariables[Named] = Switches;
  });
}

SmallVector<SourceRange, 2> Builds::branchesIn(const Decl &Named) {
  const SourceManager &Sources = Context.getSourceManager();
  const SourceRange Whole =
      Sources.getExpansionRange(Named.getSourceRange()).getAsRange();
  return llvm::filter_to_vector<2>(
      branchesOf(Sources.getFileID(Whole.getEnd())), [&](SourceRange Branch) {
        return Whole.fullyContains(Branch.getBegin());
      });
}

} // namespace cudatidy
