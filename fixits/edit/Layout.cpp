#include "fixits/edit/Layout.h"
#include "fixits/edit/HelperText.h"
#include "fixits/edit/LineFormat.h"
#include "fixits/edit/LintComments.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace cudatidy {
namespace {

/// A line of the new text that an edit has a part in.
struct EditedLine {
  ByteRange Where;
  /// The old line that it is a copy or a plain change of, if there is one.
  StringRef Origin;
};

/// Whether a line break between any two tokens of \p Line means nothing, and
/// the file does not ask that it be left alone.
bool isFreeForm(const RawText &File, ByteRange Line) {
  const ArrayRef<RawToken> Tokens = File.tokens(Line);
  const StringRef Above = File.text({0, Line.Begin});
  return !Tokens.empty() && Tokens.front().StartsLine &&
         Tokens.front().Kind != tok::hash &&
         Tokens.front().Begin >= Line.Begin && Tokens.back().End <= Line.End &&
         !File.text(Line).ends_with("\\") &&
         !File.text(Line).contains("_Pragma") &&
         (!Above.contains("clang-format off") ||
          Above.rfind("clang-format off") < Above.rfind("clang-format on") + 1);
}

StringRef originOfLine(const EditedFile &File, const EditedFile::Patch &Made,
                       ByteRange Line) {
  const RawText &Old = File.before();
  const std::vector<ByteRange> Replaced = Old.lines(Made.Old);
  for (const ByteRange Each : Replaced)
    if (Old.text(Each).trim() == File.after().text(Line).trim())
      return Old.text(Each);
  return Replaced.size() == 1 && !File.after().text(Made.New).contains('\n')
             ? Old.text(Replaced.front())
             : "";
}

std::vector<EditedLine> editedLines(const EditedFile &File) {
  const RawText &New = File.after();
  const std::vector<WrittenPart> Parts = findHelperParts(New);
  std::vector<EditedLine> Lines;
  for (const EditedFile::Patch &Made : File.patches())
    for (const ByteRange Line : New.lines(Made.New))
      if ((Lines.empty() || Lines.back().Where.Begin < Line.Begin) &&
          llvm::none_of(Parts,
                        [&](const WrittenPart &Part) {
                          return Part.contains(Line.Begin);
                        }) &&
          isFreeForm(New, Line))
        Lines.push_back({Line, originOfLine(File, Made, Line)});
  return Lines;
}

TextEdit placedOnLine(TextEdit Change, ByteRange Line) {
  Change.Where.Begin += Line.Begin;
  Change.Where.End += Line.Begin;
  return Change;
}

void respaceAddedText(EditedFile &File, const LineFormat &Format) {
  std::vector<TextEdit> Changes;
  for (const auto &[Line, Origin] : editedLines(File)) {
    const StringRef Text = File.after().text(Line);
    if (Text.trim() != Origin.trim())
      for (const TextEdit &Change : Format.respace(Text))
        Changes.push_back(placedOnLine(Change, Line));
  }
  llvm::erase_if(Changes, [&](const TextEdit &Change) {
    return llvm::none_of(File.patches(), [&](const EditedFile::Patch &Made) {
      return Made.New.Begin < Change.Where.Begin &&
             Change.Where.End < Made.New.End;
    });
  });
  File.amend(Changes);
}

void wrapLongLines(EditedFile &File, const LineFormat &Format) {
  const RawText &New = File.after();
  const std::vector<LintComment> Comments = findLintComments(New);
  std::vector<TextEdit> Breaks;
  for (const auto &[Line, Origin] : editedLines(File)) {
    if (!Format.isTooLong(New.text(Line)) || Format.isTooLong(Origin) ||
        llvm::any_of(Comments, [&](const LintComment &Comment) {
          return Comment.Text.Begin < Line.End && Line.Begin < Comment.Text.End;
        }))
      continue;
    // A lint comment above the line goes above each piece of it.
    for (TextEdit &Break : Format.wrap(New.text(Line))) {
      const size_t Start = Break.Text.find('\n');
      const std::string NewLine = Break.Text.substr(
          Start, Break.Text.find_first_not_of("\n \t", Start) - Start);
      for (const LintComment &Comment : Comments)
        if (Comment.Line.Begin == Line.Begin)
          Break.Text.insert(Start, NewLine + New.text(Comment.Text).str());
      Breaks.push_back(placedOnLine(Break, Line));
    }
  }
  File.amend(Breaks);
}

llvm::Error layOutFile(FileID Id, ArrayRef<TextEdit> Changes,
                       const SourceManager &Sources, Edits &Result) {
  EditedFile File(Sources.getBufferData(Id));
  const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(Id);
  if (!Entry || !File.amend(Changes))
    return refuse(Sources.getComposedLoc(Id, Changes.front().Where.Begin),
                  "two of its edits change the same text");
  if (const std::optional<size_t> Lost = reattachLintComments(File))
    return refuse(Sources.getComposedLoc(Id, *Lost),
                  "it would part this lint comment from its code; put "
                  "NOLINTBEGIN and NOLINTEND around the function instead");
  if (const std::optional<LineFormat> Format =
          LineFormat::of(Entry->getName(), File.before(),
                         Sources.getFileManager().getVirtualFileSystem())) {
    respaceAddedText(File, *Format);
    wrapLongLines(File, *Format);
  }
  for (const EditedFile::Patch &Made : File.patches())
    Result.push_back({Sources.getComposedLoc(Id, Made.Old.Begin),
                      Sources.getComposedLoc(Id, Made.Old.End),
                      File.after().text(Made.New).str()});
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Edits> layOut(const Edits &Fix, const SourceManager &Sources) {
  llvm::MapVector<FileID, std::vector<TextEdit>> Files;
  for (const SourceEdit &Change : Fix) {
    // Two uses of one macro or template ask for the same edit.
    if (&*llvm::find(Fix, Change) != &Change)
      continue;
    const auto [Id, Begin] = Sources.getDecomposedLoc(Change.Begin);
    Files[Id].push_back(
        {{Begin, Sources.getFileOffset(Change.End)}, Change.Text});
  }
  Edits Result;
  for (const auto &[Id, Changes] : Files)
    if (llvm::Error Refused = layOutFile(Id, Changes, Sources, Result))
      return Refused;
  return Result;
}

} // namespace cudatidy
