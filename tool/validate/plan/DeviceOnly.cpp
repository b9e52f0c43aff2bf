// What a kernel needs is found by name: a declaration stays if kept text, or a
// macro that it names, has its name. That errs towards keeping too much, and it
// also works in templates and under `#if`.

#include "tool/validate/plan/DeviceOnly.h"

#include "analysis/syntax/Syntax.h"
#include "tool/validate/plan/KernelCode.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace clang;

namespace cudatidy::validate {
namespace {

struct Word {
  unsigned Offset;
  StringRef Text;
  bool StartsLine;
  bool Kept = false;
};

/// A declaration or a macro, which stays once one of its names is used.
struct Piece {
  std::vector<StringRef> Names;
  MutableArrayRef<Word> Words;
};

bool isHostOnly(const Decl &Declared) {
  const FunctionDecl *Function = Declared.getAsFunction();
  return Function && !Function->isConstexpr() &&
         !Function->hasAttr<CUDADeviceAttr>() &&
         !Function->hasAttr<CUDAGlobalAttr>();
}

std::vector<FileID> filesRead(const SourceManager &Sources) {
  std::vector<FileID> Read;
  for (unsigned I = 0; I < Sources.local_sloc_entry_size(); ++I)
    if (const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(I);
        Entry.isFile())
      Read.push_back(Sources.getFileID(
          SourceLocation::getFromRawEncoding(Entry.getOffset())));
  return Read;
}

class Reducer {
public:
  Reducer(const ASTContext &Context, const UnitResult &Linted)
      : Context(Context), Sources(Context.getSourceManager()), Linted(Linted) {}

  FileTexts run(ArrayRef<const FunctionDecl *> Kernels) {
    std::vector<FileID> Read = filesRead(Sources);
    for (FileID Id : Read)
      read(Id);
    for (FileID Id : Read)
      dropIfIncomplete(Id);

    addDeclarations(*Context.getTranslationUnitDecl());
    for (const FunctionDecl *Kernel : Kernels) {
      // Its template arguments may be named nowhere else.
      std::string Name = fullName(*Kernel);
      SmallVector<StringRef> Parts;
      llvm::SplitString(Name, Parts, " <>,&*:()[]");
      Used.insert_range(Parts);
    }
    for (bool Grew = true; std::exchange(Grew, false);)
      for (Piece &Next : Pieces)
        if (llvm::any_of(Next.Names,
                         [&](StringRef Name) { return Used.contains(Name); })) {
          use(Next.Words);
          Next.Names.clear();
          Grew = true;
        }

    FileTexts Reduced;
    for (const auto &[Path, File] : Files)
      Reduced[Path] = blanked(File);
    return Reduced;
  }

private:
  struct LexedFile {
    StringRef Text;
    std::vector<Word> Words;
  };

  void read(FileID Id) {
    OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(Id);
    std::string Path = Entry ? realPath(Entry->getName()) : "";
    if (!Linted.OwnFiles.contains(Path))
      return;
    auto [Known, IsNew] = Files.try_emplace(Path);
    LexedFile &File = *(ById[Id] = &Known->second);
    if (!IsNew)
      return;
    File.Text = Sources.getBufferData(Id);
    Lexer Raw(Id, Sources.getBufferOrFake(Id), Sources, Context.getLangOpts());
    for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
      unsigned Offset = Sources.getFileOffset(Next.getLocation());
      File.Words.push_back({Offset, File.Text.substr(Offset, Next.getLength()),
                            Next.isAtStartOfLine()});
    }
    for (MutableArrayRef<Word> Rest = File.Words; !Rest.empty();) {
      size_t Length =
          1 + Rest.drop_front()
                  .take_until([](const Word &Next) { return Next.StartsLine; })
                  .size();
      if (Rest.front().Text == "#" && Length > 1)
        addDirective(Rest.take_front(Length));
      Rest = Rest.drop_front(Length);
    }
  }

  /// A header of the system may itself include a missing one, as the toolkit's
  /// for OpenGL does.
  void dropIfIncomplete(FileID Id) {
    StringRef Text = Sources.getBufferDataOrNone(Id).value_or("");
    if (ById.contains(Id) ||
        llvm::none_of(Linted.MissingHeaders, [&](const std::string &Name) {
          return Text.contains("include <" + Name + ">");
        }))
      return;
    SourceLocation Name = Sources.getIncludeLoc(Id);
    while (Name.isValid() && !ById.contains(Sources.getFileID(Name)))
      Name = Sources.getIncludeLoc(Sources.getFileID(Name));
    if (Name.isInvalid())
      return;
    auto [Includer, Offset] = Sources.getDecomposedLoc(Name);
    LexedFile &File = *ById.lookup(Includer);
    size_t Begin = File.Text.rfind('\n', Offset) + 1;
    size_t End = File.Text.find('\n', Offset);
    for (Word &Next : File.Words)
      Next.Kept &= Next.Offset < Begin || Next.Offset >= End;
  }

  void addDirective(MutableArrayRef<Word> Line) {
    StringRef Kind = Line[1].Text;
    StringRef Rest(Kind.end(), Line.back().Text.end() - Kind.end());
    if ((Kind == "include" &&
         llvm::is_contained(Linted.MissingHeaders, Rest.trim(" \t<>\""))) ||
        (Kind == "pragma" && Rest.ltrim().starts_with("unroll")))
      return;
    keep(Line);
    if (Kind == "define" && Line.size() > 2)
      Pieces.push_back({{Line[2].Text}, Line});
  }

  /// With the semicolon that follows, if any.
  MutableArrayRef<Word> wordsIn(SourceRange Range) {
    CharSourceRange Written = Sources.getExpansionRange(Range);
    auto [Id, Begin] = Sources.getDecomposedLoc(Written.getBegin());
    auto [EndId, End] = Sources.getDecomposedLoc(Written.getEnd());
    // The invalid one is the key of the map's empty slots.
    LexedFile *File = Id.isValid() ? ById.lookup(Id) : nullptr;
    if (!File || EndId != Id || End < Begin)
      return {};
    auto First = llvm::partition_point(
        File->Words, [&](const Word &Next) { return Next.Offset < Begin; });
    auto Last = llvm::partition_point(
        File->Words, [&](const Word &Next) { return Next.Offset <= End; });
    if (Last != File->Words.end() && Last->Text == ";")
      ++Last;
    return {&*First, static_cast<size_t>(Last - First)};
  }

  void addScope(const Decl &Scope, SourceLocation Closing) {
    MutableArrayRef<Word> Words = wordsIn(Scope.getSourceRange());
    if (Words.empty())
      return;
    keep(Words.take_front(
        Words.take_until([](const Word &Next) { return Next.Text == "{"; })
            .size() +
        1));
    keep(wordsIn(Closing));
    addDeclarations(*cast<DeclContext>(&Scope));
  }

  void addDeclarations(const DeclContext &Scope) {
    for (const Decl *Declared : Scope.noload_decls()) {
      if (const auto *Space = dyn_cast<NamespaceDecl>(Declared))
        addScope(*Space, Space->getRBraceLoc());
      else if (const auto *Linkage = dyn_cast<LinkageSpecDecl>(Declared);
               Linkage && Linkage->hasBraces())
        addScope(*Linkage, Linkage->getRBraceLoc());
      else if (Linkage && !Linkage->decls_empty())
        addDeclaration(**Linkage->decls_begin(), Linkage->getSourceRange());
      else
        addDeclaration(*Declared, Declared->getSourceRange());
    }
  }

  void addDeclaration(const Decl &Declared, SourceRange Range) {
    const auto *Named = dyn_cast<NamedDecl>(&Declared);
    MutableArrayRef<Word> Words = wordsIn(Range);
    if (!Named || Words.empty() || Declared.isInvalidDecl() ||
        Declared.isImplicit() || isHostOnly(Declared))
      return;
    if (const auto *Using = dyn_cast<UsingDirectiveDecl>(Named)) {
      // The namespaces of a stand-in header are not there for nvcc.
      StringRef File = Sources.getFilename(
          Sources.getFileLoc(Using->getNominatedNamespace()->getLocation()));
      if (llvm::sys::fs::exists(File))
        use(Words);
      return;
    }
    if (Declared.getAsFunction() && !Named->getIdentifier() &&
        !isa<CXXMethodDecl>(Declared.getAsFunction()))
      return use(Words);
    Piece &Added = Pieces.emplace_back(Piece{{}, Words});
    auto AddName = [&](const Decl *Other) {
      if (const auto *Name = dyn_cast<NamedDecl>(Other);
          Name && Name->getIdentifier())
        Added.Names.push_back(Name->getName());
    };
    AddName(Named);
    if (Declared.getDeclContext()->isRecord())
      AddName(cast<Decl>(Declared.getDeclContext()));
    if (const auto *Values = dyn_cast<EnumDecl>(Named))
      llvm::for_each(Values->enumerators(), AddName);
  }

  static void keep(MutableArrayRef<Word> Words) {
    for (Word &Next : Words)
      Next.Kept = true;
  }

  void use(MutableArrayRef<Word> Words) {
    keep(Words);
    for (const Word &Next : Words)
      Used.insert(Next.Text);
  }

  /// All that is kept stays on its line.
  static std::string blanked(const LexedFile &File) {
    std::string Text = File.Text.str();
    for (const Word &Next : File.Words)
      if (!Next.Kept)
        std::replace_if(
            Text.begin() + Next.Offset,
            Text.begin() + Next.Offset + Next.Text.size(),
            [](char Letter) { return Letter != '\n'; }, ' ');
    return Text;
  }

  const ASTContext &Context;
  const SourceManager &Sources;
  const UnitResult &Linted;
  std::map<std::string, LexedFile> Files;
  llvm::DenseMap<FileID, LexedFile *> ById;
  std::vector<Piece> Pieces;
  llvm::StringSet<> Used;
};

} // namespace

FileTexts deviceOnly(ArrayRef<const FunctionDecl *> Kernels,
                     const UnitResult &Linted) {
  return Reducer(Kernels.front()->getASTContext(), Linted).run(Kernels);
}

std::string standardIncludes(const SourceManager &Sources) {
  std::set<StringRef> Names = {"cfloat", "cstdint"};
  for (FileID Id : filesRead(Sources))
    if (OptionalFileEntryRef File = Sources.getFileEntryRefForID(Id))
      if (StringRef Name = llvm::sys::path::filename(File->getName());
          llvm::is_contained({"cuda_bf16.h", "cuda_fp16.h", "cuda_fp8.h"},
                             Name))
        Names.insert(Name);
  std::string Lines;
  for (StringRef Name : Names)
    Lines += ("#include <" + Name + ">\n").str();
  return Lines;
}

std::string mentionOf(const FunctionDecl &Kernel) {
  const ASTContext &Context = Kernel.getASTContext();
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  return llvm::formatv(
      "auto cudaTidyKernel{0} = static_cast<{1}>({2});\n",
      digest(mangledName(Kernel)),
      Context.getPointerType(Kernel.getType().getCanonicalType())
          .getAsString(Policy),
      fullName(Kernel));
}

} // namespace cudatidy::validate
