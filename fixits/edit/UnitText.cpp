#include "fixits/edit/UnitText.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cudatidy {

void UnitText::read(FileID File) {
  // Looking up a file that the parse left out adds to the tables.
  auto &Sources = const_cast<SourceManager &>(Context.getSourceManager());
  const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  const std::optional<llvm::MemoryBufferRef> Text =
      Entry ? Sources.getBufferOrNone(File) : std::nullopt;
  if (!Text || !Read.insert(*Entry).second)
    return;
  Lexer Raw(File, *Text, Sources, Context.getLangOpts());
  // Empty outside a directive, and "#" before its name.
  StringRef Directive;
  bool AwaitsName = false;
  Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Raw.LexFromRawLexer(Next)) {
    if (Next.isAtStartOfLine())
      Directive = Next.is(tok::hash) ? "#" : "";
    if (Next.is(tok::raw_identifier) && Directive == "#") {
      Directive = Next.getRawIdentifier();
      AwaitsName = Directive == "define";
    } else if (Next.is(tok::raw_identifier)) {
      Uses &Known = Words[Next.getRawIdentifier()];
      Known.Places.push_back(Next.getLocation());
      Known.InMacro |= Directive == "define";
      Known.IsDefined |= std::exchange(AwaitsName, false);
    } else if (Next.is(tok::string_literal) && Directive == "include") {
      llvm::SmallString<256> Path(Entry->getDir().getName());
      llvm::sys::path::append(
          Path, StringRef(Next.getLiteralData(), Next.getLength()).trim('"'));
      if (const OptionalFileEntryRef Included =
              Sources.getFileManager().getOptionalFileRef(Path);
          Included && !Read.contains(*Included))
        read(Sources.getOrCreateFileID(*Included, SrcMgr::C_User));
    }
  }
}

const UnitText::Uses &UnitText::usesOf(StringRef Word) {
  const SourceManager &Sources = Context.getSourceManager();
  if (Read.empty()) {
    read(Sources.getMainFileID());
    for (unsigned Index = 1; Index < Sources.local_sloc_entry_size(); ++Index)
      if (const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(Index);
          Entry.isFile() &&
          !SrcMgr::isSystem(Entry.getFile().getFileCharacteristic()))
        read(Sources.getFileID(
            SourceLocation::getFromRawEncoding(Entry.getOffset())));
  }
  return Words[Word];
}

ArrayRef<SourceLocation> UnitText::placesOf(StringRef Word) {
  return usesOf(Word).Places;
}

bool UnitText::isMacro(StringRef Word) {
  return Context.Idents.get(Word).hadMacroDefinition() ||
         usesOf(Word).IsDefined;
}

bool UnitText::isInMacro(StringRef Word) {
  return Context.Idents.get(Word).hadMacroDefinition() || usesOf(Word).InMacro;
}

} // namespace cudatidy
