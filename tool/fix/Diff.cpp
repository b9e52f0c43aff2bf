#include "tool/fix/FixPlan.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cudatidy {
namespace {

constexpr size_t ContextLines = 3;

struct DiffLine {
  /// A blank, `-` or `+`.
  char Mark;
  StringRef Text;
};

/// With their line breaks.
std::vector<StringRef> linesOf(StringRef Text) {
  std::vector<StringRef> Lines;
  for (; !Text.empty(); Text = Text.substr(Lines.back().size()))
    Lines.push_back(Text.take_front(Text.split('\n').first.size() + 1));
  return Lines;
}

/// A point on a shortest path of edits from \p Old to \p New, near its middle.
/// This is Myers' search from both ends, which needs no more memory than the
/// texts do. They differ in their first lines, and in their last.
std::pair<size_t, size_t> findMiddle(ArrayRef<StringRef> Old,
                                     ArrayRef<StringRef> New) {
  const ptrdiff_t Olds = std::ssize(Old), News = std::ssize(New);
  // For each direction and diagonal, the old lines that a path has covered.
  std::array<std::vector<ptrdiff_t>, 2> Covered;
  Covered.fill(std::vector<ptrdiff_t>(Olds + News + 3, -1));
  auto At = [&](bool Back, ptrdiff_t Diagonal) -> ptrdiff_t & {
    return Covered[Back][Diagonal + News + 1];
  };
  for (ptrdiff_t Edits = 0;; ++Edits)
    for (const bool Back : {false, true})
      for (ptrdiff_t Diagonal = -Edits; Diagonal <= Edits; Diagonal += 2) {
        if (Diagonal < -News || Diagonal > Olds)
          continue;
        ptrdiff_t X = Edits == 0 ? 0 : At(Back, Diagonal);
        if (const ptrdiff_t From = At(Back, Diagonal - 1);
            From >= 0 && From < Olds)
          X = std::max(X, From + 1);
        if (const ptrdiff_t From = At(Back, Diagonal + 1);
            From - Diagonal <= News)
          X = std::max(X, From);
        if (X < 0)
          continue;
        ptrdiff_t Y = X - Diagonal;
        for (;
             X < Olds && Y < News &&
             (Back ? Old[Olds - 1 - X] == New[News - 1 - Y] : Old[X] == New[Y]);
             ++Y)
          ++X;
        At(Back, Diagonal) = X;
        if (const ptrdiff_t Other = At(!Back, Olds - News - Diagonal);
            Other >= 0 && X + Other >= Olds)
          return Back ? std::pair(Olds - X, News - Y) : std::pair(X, Y);
      }
}

void align(ArrayRef<StringRef> Old, ArrayRef<StringRef> New,
           std::vector<DiffLine> &Lines) {
  auto Add = [&](char Mark, ArrayRef<StringRef> Texts) {
    for (const StringRef Text : Texts)
      Lines.push_back({Mark, Text});
  };
  const size_t Head = mismatch(Old, New).first - Old.begin();
  Add(' ', Old.take_front(Head));
  Old = Old.drop_front(Head);
  New = New.drop_front(Head);
  const ArrayRef<StringRef> Tail =
      Old.take_back(mismatch(reverse(Old), reverse(New)).first - Old.rbegin());
  Old = Old.drop_back(Tail.size());
  New = New.drop_back(Tail.size());
  if (Old.empty() || New.empty()) {
    Add('-', Old);
    Add('+', New);
  } else {
    const auto [X, Y] = findMiddle(Old, New);
    align(Old.take_front(X), New.take_front(Y), Lines);
    align(Old.drop_front(X), New.drop_front(Y), Lines);
  }
  Add(' ', Tail);
}

/// In each change, the old lines come first.
std::vector<DiffLine> align(ArrayRef<StringRef> Old, ArrayRef<StringRef> New) {
  std::vector<DiffLine> Mixed, Lines, Added;
  align(Old, New, Mixed);
  for (const DiffLine &Line : Mixed) {
    if (Line.Mark == ' ')
      append_range(Lines, std::exchange(Added, {}));
    (Line.Mark == '+' ? Added : Lines).push_back(Line);
  }
  append_range(Lines, Added);
  return Lines;
}

size_t countWithout(ArrayRef<DiffLine> Lines, char Mark) {
  return count_if(Lines,
                  [&](const DiffLine &Line) { return Line.Mark != Mark; });
}

/// The end of the hunk whose first change is at \p First.
size_t endOfHunk(ArrayRef<DiffLine> Lines, size_t First) {
  size_t Last = First;
  for (size_t I = First; I < Lines.size() && I <= Last + 2 * ContextLines + 1;
       ++I)
    if (Lines[I].Mark != ' ')
      Last = I;
  return std::min(Lines.size(), Last + ContextLines + 1);
}

void printHunks(ArrayRef<DiffLine> Lines, raw_ostream &Out) {
  auto Range = [&](size_t Begin, ArrayRef<DiffLine> Hunk, char Other) {
    size_t Size = countWithout(Hunk, Other);
    return formatv("{0},{1}",
                   countWithout(Lines.take_front(Begin), Other) + (Size > 0),
                   Size)
        .str();
  };
  for (size_t Next = 0; Next < Lines.size();) {
    if (Lines[Next].Mark == ' ') {
      ++Next;
      continue;
    }
    size_t Begin = Next - std::min(Next, ContextLines);
    Next = endOfHunk(Lines, Next);
    ArrayRef<DiffLine> Hunk = Lines.slice(Begin, Next - Begin);
    Out << "@@ -" << Range(Begin, Hunk, '+') << " +" << Range(Begin, Hunk, '-')
        << " @@\n";
    for (const DiffLine &Line : Hunk)
      Out << Line.Mark << Line.Text
          << (Line.Text.ends_with("\n") ? ""
                                        : "\n\\ No newline at end of file\n");
  }
}

} // namespace

void printDiff(const FixPlan &Plan, raw_ostream &Out) {
  std::vector<const FixedFile *> Changed = Plan.changed();
  for (const FixedFile &Fixed : make_pointee_range(Changed)) {
    std::string Name = StringRef(displayPath(Fixed.File)).ltrim('/').str();
    // The tab tells patch that blanks are part of the name.
    StringRef End = StringRef(Name).contains(' ') ? "\t\n" : "\n";
    Out << "--- " << (Fixed.IsNew ? "/dev/null\n" : "a/" + Name + End.str())
        << "+++ b/" << Name << End;
    printHunks(align(linesOf(Fixed.Before), linesOf(Fixed.After)), Out);
  }
}

} // namespace cudatidy
