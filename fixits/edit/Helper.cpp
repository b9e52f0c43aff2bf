#include "fixits/edit/Helper.h"
#include "analysis/syntax/Builds.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cudatidy {

/// Where the declaration at file scope that holds \p Kernel begins.
static SourceLocation outermostStart(const FunctionDecl &Kernel) {
  const FunctionDecl *Written = Kernel.getTemplateInstantiationPattern();
  if (!Written)
    Written = &Kernel;
  const Decl *Outer = Written;
  if (const FunctionTemplateDecl *Template =
          Written->getDescribedFunctionTemplate())
    Outer = Template;
  while (!Outer->getLexicalDeclContext()->isTranslationUnit()) {
    Outer = cast<Decl>(Outer->getLexicalDeclContext());
    if (const Decl *Template = Outer->getDescribedTemplate())
      Outer = Template;
  }
  return Kernel.getASTContext().getSourceManager().getExpansionLoc(
      Outer->getBeginLoc());
}

/// The directives that opened the conditional branches still open at the end of
/// \p Text.
static SmallVector<const char *, 4> openBranches(StringRef Text) {
  SmallVector<const char *, 4> Open;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line = Line.ltrim();
    if (!Line.consume_front("#"))
      continue;
    Line = Line.ltrim();
    if (!Open.empty() && (Line.starts_with("el") || Line.starts_with("endif")))
      Open.pop_back();
    if (Line.starts_with("if") || Line.starts_with("el"))
      Open.push_back(Line.begin());
  }
  return Open;
}

/// The length of \p Before without the comment that ends it.
static size_t aboveComment(StringRef Before) {
  while (true) {
    const size_t LineStart = Before.rfind('\n') + 1;
    if (!Before.drop_front(LineStart).trim().empty() || LineStart == 0)
      return Before.size();
    Before = Before.take_front(LineStart);
    const size_t Previous = Before.drop_back().rfind('\n') + 1;
    const StringRef Line = Before.drop_front(Previous).trim();
    const size_t Opening = Before.rfind("/*");
    if (Line.starts_with("//"))
      Before = Before.take_front(Previous);
    else if (Line.ends_with("*/") && Opening != StringRef::npos &&
             (Opening == 0 || Before[Opening - 1] == '\n') &&
             Before.take_front(Opening).count("/*") ==
                 Before.take_front(Opening).count("*/"))
      Before = Before.take_front(Opening);
    else
      return Before.size();
  }
}

static bool holdsDeviceCode(const Decl &Declared) {
  if (const FunctionDecl *Function = Declared.getAsFunction())
    return Function->hasAttr<CUDAGlobalAttr>() ||
           Function->hasAttr<CUDADeviceAttr>();
  return isa<NamespaceDecl, LinkageSpecDecl>(Declared) &&
         llvm::any_of(
             cast<DeclContext>(Declared).noload_decls(),
             [](const Decl *Member) { return holdsDeviceCode(*Member); });
}

/// Whether what follows \p Before is seen inside the branches \p Open.
static bool isInScope(StringRef Before, ArrayRef<const char *> Open) {
  const auto Own = openBranches(Before);
  return ArrayRef(Own) == Open.take_front(Own.size());
}

std::string Helper::guardOf(StringRef Name) const {
  return "HELPER_" + StringRef(Namespace).upper() + "_" + Name.str();
}

Helper::Helper(const FunctionDecl &User, StringRef Wish, UnitText &Unit)
    : User(User), Unit(Unit), Namespace(Wish) {
  ASTContext &Context = User.getASTContext();
  // A variable or a function does not hide a namespace in front of `::`.
  auto IsOther = [&](SourceLocation Place) {
    return follows(
        Place,
        {"define", "struct", "class", "union", "enum", "using", "typename"},
        Context);
  };
  auto IsTaken = [&] {
    IdentifierInfo &Word = Context.Idents.get(Namespace);
    return Word.hadMacroDefinition() ||
           Context.Idents.get(guardOf(SupersededHelperPart))
               .hadMacroDefinition() ||
           llvm::any_of(Unit.placesOf(Namespace), IsOther) ||
           !llvm::all_of(Context.getTranslationUnitDecl()->lookup(&Word),
                         llvm::IsaPred<NamespaceDecl>);
  };
  while (IsTaken())
    Namespace += "_helper";
}

bool Helper::isVisible(const HelperPart &Part, FileID File, unsigned Offset) {
  const SourceManager &Sources = User.getASTContext().getSourceManager();
  const StringRef Text = Sources.getBufferData(File);
  const std::string Guard = guardOf(Part.Name);
  if (!User.getASTContext().Idents.get(Guard).hadMacroDefinition())
    return false;
  return llvm::any_of(Unit.placesOf(Guard), [&](SourceLocation Place) {
    // What the file that includes this one defines, other units lack.
    while (Place.isValid() && Sources.getFileID(Place) != File)
      Place = Sources.getIncludeLoc(Sources.getFileID(Place));
    if (Place.isInvalid() || Sources.getFileOffset(Place) >= Offset)
      return false;
    const StringRef Before = Text.take_front(Sources.getFileOffset(Place));
    return isInScope(Before.take_front(Before.rfind('\n') + 1),
                     openBranches(Text.take_front(Offset)));
  });
}

/// \p Code with a suffix on each name that \p Clashes.
static std::string renamed(const std::string &Code, const LangOptions &Language,
                           llvm::function_ref<bool(StringRef)> Clashes) {
  std::string Result;
  const char *Copied = Code.data();
  Lexer Raw(SourceLocation(), Language, Code.data(), Code.data(),
            Code.data() + Code.size());
  Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Raw.LexFromRawLexer(Next)) {
    // Clang's own headers define `dim3` for a moment.
    if (Next.isNot(tok::raw_identifier) || Next.getRawIdentifier() == "dim3" ||
        Next.getRawIdentifier().starts_with("__"))
      continue;
    std::string Name = Next.getRawIdentifier().str();
    while (Clashes(Name))
      Name += '_';
    Result.append(Copied, Next.getRawIdentifier().begin()).append(Name);
    Copied = Next.getRawIdentifier().end();
  }
  return Result + Copied;
}

llvm::Expected<Edits> Helper::define(ArrayRef<HelperPart> Parts,
                                     ArrayRef<StringRef> Public) {
  const ASTContext &Context = User.getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  auto [File, Offset] = Sources.getDecomposedLoc(outermostStart(User));
  if (File !=
      Sources.getFileID(Sources.getExpansionLoc(User.getBody()->getBeginLoc())))
    return refuse(User.getLocation(),
                  "the kernel's file is included inside a namespace");
  auto IsMacro = [&](StringRef Word) { return Unit.isMacro(Word); };
  if (const StringRef *Clash = llvm::find_if(Public, IsMacro);
      Clash != Public.end())
    return refuse(User.getLocation(), "the fix needs the name '" + *Clash +
                                          "', which is that of a macro");

  // The guard stands inside the namespace: right after the includes it would
  // become part of clangd's preamble, and show a false error for a moment.
  std::string Code;
  for (const HelperPart &Part : Parts)
    if (!isVisible(Part, File, Offset))
      Code += llvm::formatv(
          "namespace {1} {{\n#ifndef {0}\n#define {0}\n{2}#endif // {0}\n"
          "} // namespace {1}\n\n",
          guardOf(Part.Name), Namespace,
          renamed(Part.Code.str(), Context.getLangOpts(), IsMacro));
  if (Code.empty())
    return Edits();

  // In front of the first device code of the file that the function can see,
  // and after the parts that are there.
  const StringRef Text = Sources.getBufferData(File);
  const auto Branches = openBranches(Text.take_front(Offset));
  const size_t Defined =
      Text.take_front(Offset).rfind("#endif // " + guardOf(""));
  const SourceLocation Top = Sources.getLocForStartOfFile(File);
  for (const Decl *Other : Context.getTranslationUnitDecl()->noload_decls()) {
    const SourceLocation Start = Sources.getExpansionLoc(Other->getBeginLoc());
    if (Start < Top || Start >= Top.getLocWithOffset(static_cast<int>(Offset)))
      continue;
    const unsigned Place = Sources.getFileOffset(Start);
    if ((Defined == StringRef::npos || Place > Defined) &&
        holdsDeviceCode(*Other) &&
        isInScope(Text.take_front(Place), Branches)) {
      Offset = Place;
      break;
    }
  }

  // Tools merge equal replacements, but repeat equal insertions.
  const size_t Start = aboveComment(Text.take_front(Offset));
  const SourceLocation Begin = Sources.getComposedLoc(File, Start);
  const bool StartsLine = Start == 0 || Text[Start - 1] == '\n' ||
                          Text.take_front(Start) == "\xEF\xBB\xBF";
  return Edits{{Begin, Begin.getLocWithOffset(1),
                (StartsLine ? "" : "\n") + Code + Text[Start]}};
}

} // namespace cudatidy
