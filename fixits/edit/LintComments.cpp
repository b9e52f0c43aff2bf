#include "fixits/edit/LintComments.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Regex.h"
#include <set>

using namespace clang;

namespace cudatidy {

static bool speaksOfOneLine(StringRef Comment) {
  static constexpr llvm::StringLiteral Markers[] = {
      "NOLINT",      "NOSONAR",      "cppcheck-suppress",
      "coverity[",   "codeql[",      "lgtm[",
      "Flawfinder:", "IWYU pragma:", "_EXCL_LINE",
      "nosemgrep",   "PRQA S",       "//-V",
      "lint !e"};
  static const llvm::Regex Region(
      "NOLINT(BEGIN|END)|suppress-(begin|end|file)");
  return llvm::any_of(
             Markers,
             [&](StringRef Marker) { return Comment.contains(Marker); }) &&
         !Region.match(Comment);
}

static bool isCodeToken(const RawToken &Each) { return !Each.isComment(); }

std::vector<LintComment> findLintComments(const RawText &File) {
  std::vector<LintComment> Found;
  for (const RawToken &Each : File.tokens()) {
    const StringRef Text = File.text(Each);
    if (!Each.isComment() || !speaksOfOneLine(Text) ||
        (!Found.empty() && Found.back().Text.contains(Each.Begin)))
      continue;
    const ByteRange Own = File.lineAt(Each.Begin);
    if (llvm::any_of(File.tokens(Own), isCodeToken) && !Text.contains("NEXT")) {
      Found.push_back({Each, Own});
      continue;
    }
    const RawToken *Code =
        std::find_if(&Each, File.tokens().end(), isCodeToken);
    if (Code != File.tokens().end())
      Found.push_back(
          {{Each.Begin, std::prev(Code)->End}, File.lineAt(Code->Begin)});
  }
  return Found;
}

/// \p Line without its indentation and the comments at its end.
static StringRef codeOnLine(const RawText &File, ByteRange Line) {
  ArrayRef<RawToken> Tokens = File.tokens(Line);
  while (!Tokens.empty() && Tokens.back().isComment())
    Tokens = Tokens.drop_back();
  return Tokens.empty() ? ""
                        : File.text({Tokens.front().Begin, Tokens.back().End});
}

/// The one of \p Candidates that \p Code has become. If none is like it, it was
/// the head of a statement, or a closing brace, and is now that of another.
static ByteRange likestLine(const RawText &File, StringRef Code,
                            std::vector<ByteRange> Candidates) {
  const ByteRange First = Candidates.front();
  llvm::erase_if(Candidates, [&](ByteRange Each) {
    return codeOnLine(File, Each).empty();
  });
  if (Candidates.empty())
    return First;
  auto Distance = [&](ByteRange Each) {
    return Code.edit_distance(codeOnLine(File, Each));
  };
  const ByteRange Best = *std::ranges::min_element(Candidates, {}, Distance);
  if (2 * Distance(Best) <=
      std::max(Code.size(), codeOnLine(File, Best).size()))
    return Best;
  return Code.starts_with("}") ? Candidates.back() : Candidates.front();
}

/// The new line that takes the place of \p Line: the one with its words, unless
/// all of those are replaced. Nothing if it is split.
static std::optional<ByteRange> heirOfLine(const EditedFile &File,
                                           ByteRange Line) {
  const RawText &New = File.after();
  std::set<size_t> Holders;
  std::vector<ByteRange> Candidates;
  for (const RawToken &Each : File.before().tokens(Line)) {
    const EditedFile::Patch *Replaced = File.patchAt(Each.End - 1);
    if (Replaced) {
      llvm::append_range(Candidates, New.lines(Replaced->New));
      continue;
    }
    Candidates.push_back(New.lineAt(File.shifted(Each.End - 1)));
    if (Each.Kind == tok::raw_identifier)
      Holders.insert(Candidates.back().Begin);
  }
  if (Holders.size() > 1)
    return std::nullopt;
  if (!Holders.empty())
    return New.lineAt(*Holders.begin());
  return likestLine(New, codeOnLine(File.before(), Line), Candidates);
}

/// Where the new text has \p Comment, not before \p From.
static std::optional<ByteRange>
findCommentAgain(const EditedFile &File, ByteRange Comment, size_t From) {
  const EditedFile::Patch *Replaced = File.patchAt(Comment.Begin);
  const size_t Kept = File.shifted(Comment.Begin);
  const ByteRange Starts = Replaced ? Replaced->New : ByteRange{Kept, Kept + 1};
  const size_t Found = File.after().text().find(File.before().text(Comment),
                                                std::max(From, Starts.Begin));
  if (!Starts.contains(Found))
    return std::nullopt;
  return ByteRange{Found, Found + Comment.size()};
}

/// Takes out \p Comment with the blanks before it, or with its lines if they
/// hold no code.
static TextEdit removalOfComment(const RawText &File, ByteRange Comment) {
  const size_t Start = File.lineAt(Comment.Begin).Begin;
  const size_t CodeEnd =
      Start + File.text({Start, Comment.Begin}).rtrim().size();
  const size_t Next = File.nextLine(Comment.End);
  if (CodeEnd != Start || !File.text({Comment.End, Next}).trim().empty())
    return {{CodeEnd, Comment.End}, ""};
  // After a bare removal, Clang would take a blank of the next line too.
  const size_t From = Start == 0 ? 0 : File.lineAt(Start - 1).End;
  return {{From, Next}, File.text({From, Start}).str()};
}

std::optional<size_t> reattachLintComments(EditedFile &File) {
  const RawText &New = File.after();
  std::vector<TextEdit> Moves;
  std::optional<size_t> LastMoved;
  size_t Searched = 0;
  for (const LintComment &Comment : findLintComments(File.before())) {
    if (llvm::none_of(File.patches(), [&](const EditedFile::Patch &Made) {
          return Made.Old.Begin <=
                     std::max(Comment.Text.End, Comment.Line.End) &&
                 Made.Old.End >=
                     std::min(Comment.Text.Begin, Comment.Line.Begin);
        }))
      continue;
    const std::optional<ByteRange> Now =
        findCommentAgain(File, Comment.Text, Searched);
    const std::optional<ByteRange> Heir = heirOfLine(File, Comment.Line);
    if (!Now || !Heir)
      return Comment.Text.Begin;
    Searched = Now->End;
    const bool IsAttached =
        Comment.isAbove()
            ? Now->End <= Heir->Begin &&
                  New.text({Now->End, Heir->Begin}).count('\n') ==
                      File.before()
                          .text({Comment.Text.End, Comment.Line.Begin})
                          .count('\n')
            : Heir->contains(Now->Begin);
    if (IsAttached)
      continue;
    const std::string Text = New.text(*Now).str();
    Moves.push_back(removalOfComment(New, *Now));
    if (Comment.isAbove())
      Moves.push_back({{Heir->Begin, Heir->Begin},
                       New.indentOf(*Heir).str() + Text + "\n"});
    else if (!New.text(*Heir).ends_with(Text))
      Moves.push_back({{Heir->End, Heir->End}, " " + Text});
    LastMoved = Comment.Text.Begin;
  }
  return File.amend(Moves) ? std::nullopt : LastMoved;
}

} // namespace cudatidy
