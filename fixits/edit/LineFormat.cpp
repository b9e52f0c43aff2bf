#include "fixits/edit/LineFormat.h"
#include "fixits/edit/HelperText.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using clang::format::FormatStyle;

namespace cudatidy {
namespace {

size_t columnsOf(StringRef Line, size_t TabWidth) {
  size_t Columns = 0;
  for (const char Byte : Line)
    if (Byte == '\t' && TabWidth > 0)
      Columns += TabWidth - Columns % TabWidth;
    else if ((Byte & 0xC0) != 0x80)
      ++Columns;
  return Columns;
}

/// The least of the usual limits that nearly all lines keep to.
unsigned suggestedColumnLimit(const RawText &File, size_t TabWidth) {
  constexpr size_t LinesPerOutlier = 50;
  const std::vector<WrittenPart> Parts = findHelperParts(File);
  std::vector<size_t> Widths{0};
  for (const ByteRange Line : File.lines({0, File.text().size()}))
    if (Line.size() > 0 && llvm::none_of(Parts, [&](const WrittenPart &Part) {
          return Part.contains(Line.Begin);
        }))
      Widths.push_back(columnsOf(File.text(Line).rtrim(), TabWidth));
  llvm::sort(Widths, std::greater());
  const size_t Widest = Widths[Widths.size() / LinesPerOutlier];
  for (const unsigned Usual : {80U, 100U, 120U})
    if (Widest <= Usual)
      return Usual;
  return Widest;
}

/// The first indentation below an opening brace.
std::optional<unsigned> suggestedIndentWidth(const RawText &File,
                                             size_t TabWidth) {
  bool AfterBrace = false;
  for (const RawToken &Each : File.tokens())
    if (std::exchange(AfterBrace, Each.Kind == tok::l_brace) && Each.StartsLine)
      if (StringRef Indent = File.indentOf(File.lineAt(Each.Begin));
          !Indent.empty())
        return columnsOf(Indent, TabWidth);
  return std::nullopt;
}

/// A line, with what it takes to be a whole statement in a function.
class CompletedLine {
public:
  explicit CompletedLine(StringRef Given)
      : Line(Given.ltrim()), IndentSize(Given.size() - Line.size()) {
    const RawText Raw(Line);
    const ArrayRef<RawToken> Tokens = Raw.tokens();
    for (const RawToken &Each : Tokens)
      balance(Each, &Each == &Tokens.back() ? tok::eof : (&Each + 1)->Kind);
    IsComment = Tokens.front().isComment();
    if (!IsComment && !StringRef(Line + Closers).ends_with(";"))
      Closers += ';';
    if (Tokens.back().isComment())
      Closers.insert(0, "\n");
  }

  bool isComment() const { return IsComment; }
  bool continuesBrackets() const { return !Openers.empty(); }
  /// The columns that the formatter sees and the file will not have.
  size_t padding() const { return Openers.size() + Closers.size(); }

  /// What the formatter changes inside the line, past its indentation.
  std::vector<TextEdit> format(const FormatStyle &Style) const {
    const std::string Head = "void f() {\n" + Blocks + Openers;
    const std::string Code = Head + Line + Closers + "\n}\n";
    std::vector<TextEdit> Inside;
    for (const tooling::Replacement &Change :
         format::reformat(Style, Code, tooling::Range(0, Code.size()))) {
      const size_t Begin = Change.getOffset() - Head.size();
      const size_t End = Begin + Change.getLength();
      if (Change.getOffset() > Head.size() && End < Line.size())
        Inside.push_back({{IndentSize + Begin, IndentSize + End},
                          Change.getReplacementText().str()});
    }
    return Inside;
  }

private:
  void balance(const RawToken &Each, tok::TokenKind Next) {
    char &Bracket = Line[Each.Begin];
    if (const size_t Kind = StringRef("([{").find(Bracket);
        Kind != StringRef::npos)
      Closers.insert(0, 1, ")]}"[Kind]);
    else if (!StringRef(")]}").contains(Bracket))
      return;
    else if (!Closers.empty())
      Closers.erase(0, 1);
    else if (Bracket != '}')
      Openers.insert(0, Bracket == ')' ? "f(" : "f[");
    else if (Next == tok::comma || Next == tok::r_paren)
      Bracket = 'x'; // The end of a lambda is an argument like the others.
    else
      Blocks += "do {\n";
  }

  std::string Line;
  size_t IndentSize;
  std::string Blocks;
  std::string Openers;
  std::string Closers;
  bool IsComment = false;
};

/// Breaks wherever the line is full, rather than once for each argument.
FormatStyle packedStyle(FormatStyle Style, bool Aligned) {
  Style.BinPackArguments = true;
  Style.BinPackParameters = FormatStyle::BPPS_BinPack;
  Style.BreakAfterOpenBracketFunction = false;
  Style.BreakBeforeCloseBracketFunction = false;
  Style.AlignAfterOpenBracket = Aligned;
  if (!Aligned)
    Style.AlignOperands = FormatStyle::OAS_DontAlign;
  return Style;
}

/// Clang is given `<< <` as `<<< `, so the file may have no blank beside them.
bool touchesChevrons(StringRef Line, ByteRange Where) {
  const size_t Reach = Where.size() > 0 ? 3 : 2;
  const StringRef Around =
      Line.slice(Where.Begin - std::min(Where.Begin, Reach), Where.End + Reach);
  return Around.contains("<<<") || Around.contains(">>>");
}

/// The formatter would rather give a launch's name, shape and arguments a line
/// each than break the shape.
std::string withLaunchAsCall(StringRef Line) {
  if (!Line.contains("<<<"))
    return Line.str();
  return llvm::join(
      llvm::split(llvm::join(llvm::split(Line, "<<<"), "((("), ">>>"), ")))");
}

/// The line breaks among \p Changes of \p Line, at its own indentation rather
/// than that of the first level. One may close and reopen a string or comment.
std::vector<TextEdit> lineBreaksAmong(ArrayRef<TextEdit> Changes,
                                      StringRef Line, size_t IndentWidth) {
  const StringRef Indent = Line.drop_back(Line.ltrim().size());
  std::vector<TextEdit> Breaks;
  for (const auto &[Where, Text] : Changes) {
    if (StringRef(Text).count('\n') != 1 || !Where.in(Line).trim().empty() ||
        Text.find_first_not_of("\n \"/") != std::string::npos ||
        touchesChevrons(Line, Where))
      continue;
    auto [Closing, Opening] = StringRef(Text).split('\n');
    Opening.consume_front(std::string(IndentWidth, ' '));
    Breaks.push_back({Where, (Closing + "\n" + Indent + Opening).str()});
  }
  return Breaks;
}

std::string withLineBreaks(std::string Line, ArrayRef<TextEdit> Breaks) {
  for (const auto &[Where, Text] : llvm::reverse(Breaks))
    Line.replace(Where.Begin, Where.size(), Text);
  return Line;
}

} // namespace

LineFormat::LineFormat(FormatStyle Given, bool IsConfigured)
    : Style(std::move(Given)), IsConfigured(IsConfigured) {
  // The line keeps its tokens, and its braces their places.
  Style.InsertBraces = Style.RemoveBracesLLVM = false;
  Style.QualifierAlignment = FormatStyle::QAS_Leave;
  Style.BreakBeforeBraces = FormatStyle::BS_Attach;
  Style.AllowShortLambdasOnASingleLine = FormatStyle::SLS_All;
  Style.UseTab = FormatStyle::UT_Never;
  Style.LineEnding = FormatStyle::LE_LF;
}

std::optional<LineFormat> LineFormat::of(StringRef Path, const RawText &File,
                                         llvm::vfs::FileSystem &Disk) {
  auto Find = [&](StringRef Fallback) {
    return llvm::expectedToOptional(
        format::getStyle("file", Path, Fallback, /*Code=*/"", &Disk,
                         /*AllowUnknownOptions=*/true,
                         [](const llvm::SMDiagnostic &, void *) {}));
  };
  if (std::optional<FormatStyle> Own = Find("none"); Own && !Own->DisableFormat)
    return LineFormat(std::move(*Own), /*IsConfigured=*/true);
  // Only a file turns formatting off whatever the fallback is.
  if (std::optional<FormatStyle> Own = Find("LLVM"); Own && Own->DisableFormat)
    return std::nullopt;
  FormatStyle Style = format::getLLVMStyle();
  Style.TabWidth = 4;
  Style.ColumnLimit = suggestedColumnLimit(File, Style.TabWidth);
  Style.IndentWidth =
      suggestedIndentWidth(File, Style.TabWidth).value_or(Style.IndentWidth);
  return LineFormat(std::move(Style), /*IsConfigured=*/false);
}

size_t LineFormat::excessOf(StringRef Lines) const {
  size_t Excess = 0;
  for (const StringRef Line : llvm::split(Lines, '\n'))
    if (const size_t Columns = columnsOf(Line.rtrim(), Style.TabWidth);
        Style.ColumnLimit > 0 && Columns > Style.ColumnLimit)
      Excess += Columns - Style.ColumnLimit;
  return Excess;
}

std::vector<TextEdit> LineFormat::respace(StringRef Line) const {
  if (!IsConfigured)
    return {};
  FormatStyle Endless = Style;
  Endless.ColumnLimit = 0;
  std::vector<TextEdit> Changes = CompletedLine(Line).format(Endless);
  llvm::erase_if(Changes, [&](const TextEdit &Change) {
    return !StringRef(Change.Text).trim(' ').empty() ||
           !Change.Where.in(Line).trim().empty();
  });
  return Changes;
}

std::vector<TextEdit> LineFormat::wrap(StringRef Line) const {
  // The formatter counts with its own blanks, which may be fewer.
  constexpr size_t MaxMiscount = 6;
  const CompletedLine Whole(Line);
  const size_t Indent =
      columnsOf(Line.drop_back(Line.ltrim().size()), Style.TabWidth);
  if (Indent + MaxMiscount >= Style.ColumnLimit)
    return {};
  const size_t Room = Style.ColumnLimit - Indent + Style.IndentWidth;

  const CompletedLine AsCall(withLaunchAsCall(Line));
  std::vector<std::pair<const CompletedLine *, FormatStyle>> Attempts;
  if (!Whole.continuesBrackets())
    Attempts = {{&Whole, Style},
                {&AsCall, packedStyle(Style, /*Aligned=*/true)}};
  Attempts.emplace_back(&AsCall, packedStyle(Style, /*Aligned=*/false));

  std::vector<TextEdit> Best;
  size_t LeastExcess = excessOf(Line);
  for (auto &[Shown, Each] : Attempts) {
    Each.ReflowComments =
        Whole.isComment() ? FormatStyle::RCS_Always : FormatStyle::RCS_Never;
    for (Each.ColumnLimit = Room + Whole.padding();
         Each.ColumnLimit + MaxMiscount >= Room; --Each.ColumnLimit) {
      std::vector<TextEdit> Breaks =
          lineBreaksAmong(Shown->format(Each), Line, Style.IndentWidth);
      const size_t Excess = excessOf(withLineBreaks(Line.str(), Breaks));
      if (std::pair(Excess, Breaks.size()) <
          std::pair(LeastExcess, Best.size())) {
        LeastExcess = Excess;
        Best = std::move(Breaks);
      }
      if (Excess == 0)
        break;
    }
  }
  return Best;
}

} // namespace cudatidy
