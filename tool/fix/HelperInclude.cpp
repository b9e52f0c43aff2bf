#include "tool/fix/HelperInclude.h"

#include "tool/fix/Rewrite.h"
#include "tool/support/Files.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;

namespace cudatidy {
namespace {

/// The offsets of the directives that opened the conditional branches around a
/// place.
using Branches = std::vector<size_t>;

/// Goes through a file's directives and parts, in order.
class IncludePlacer {
public:
  IncludePlacer(const RawText &File, StringRef Path, StringRef Header)
      : File(File),
        Name(std::filesystem::path(Header.str())
                 .lexically_relative(sys::path::parent_path(Path).str())) {}

  std::vector<Edit> run() {
    ArrayRef<RawToken> Rest = File.tokens();
    for (const WrittenPart &Part : findHelperParts(File)) {
      while (Rest.front().Begin < Part.Begin)
        Rest = Rest.drop_front(read(Rest));
      replace(Part);
      Rest = Rest.drop_while(
          [&](const RawToken &Each) { return Each.Begin < Part.End; });
    }
    llvm::sort(Edits);
    return Edits;
  }

private:
  /// Returns how many of \p Tokens make up the next token or directive.
  size_t read(ArrayRef<RawToken> Tokens) {
    if (Tokens.front().Kind != clang::tok::hash) {
      AfterCode |= !Tokens.front().isComment();
      return 1;
    }
    ArrayRef<RawToken> Words = Tokens.drop_front().take_until(
        [](const RawToken &Each) { return Each.StartsLine; });
    StringRef Kind = Words.empty() ? "" : File.text(Words.front());
    if (!Open.empty() && (Kind.starts_with("el") || Kind == "endif"))
      Open.pop_back();
    if (Kind.starts_with("if") || Kind.starts_with("el"))
      Open.push_back(Tokens.front().Begin);
    if (Kind == "include" && Words.size() > 1) {
      if (!AfterCode)
        AfterIncludes[Open] = File.nextLine(Words.back().End);
      if (File.text(Words[1]).trim('"') == Name)
        Including.push_back(Open);
    }
    return Words.size() + 1;
  }

  void replace(const WrittenPart &Part) {
    size_t End = File.nextLine(Part.End);
    if (File.lineAt(End).size() == 0)
      End = File.nextLine(End);
    std::string Text;
    if (none_of(Including, [&](ArrayRef<size_t> Outer) {
          return Outer == ArrayRef(Open).take_front(Outer.size());
        })) {
      Including.push_back(Open);
      Text = "#include \"" + Name + "\"\n";
      if (auto Top = AfterIncludes.find(Open); Top != AfterIncludes.end())
        add({Top->second, Top->second}, std::exchange(Text, ""));
      else
        Text += "\n";
    }
    add({Part.Begin, End}, Text);
  }

  void add(ByteRange Where, const std::string &Text) {
    Edits.push_back({.Offset = static_cast<unsigned>(Where.Begin),
                     .Length = static_cast<unsigned>(Where.size()),
                     .Text = Text});
  }

  const RawText &File;
  std::string Name;
  Branches Open;
  /// An include after code may be inside a namespace or an initialiser.
  bool AfterCode = false;
  std::map<Branches, size_t> AfterIncludes;
  /// Where the header is included.
  std::vector<Branches> Including;
  std::vector<Edit> Edits;
};

} // namespace

std::string includeInPlaceOfParts(const RawText &File, StringRef Path,
                                  StringRef Header) {
  return rewrite(File.text(), IncludePlacer(File, Path, Header).run());
}

} // namespace cudatidy
