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

/// Myers' shortest edit script. Entry I of row D is how many old lines a path
/// of I deletions and D - I insertions can cover.
std::vector<DiffLine> align(ArrayRef<StringRef> Old, ArrayRef<StringRef> New) {
  std::vector<std::vector<unsigned>> Rows;
  auto Inserts = [&](size_t D, size_t I) {
    return I == 0 || (I < D && Rows[D - 1][I - 1] < Rows[D - 1][I]);
  };
  auto Start = [&](size_t D, size_t I) -> size_t {
    if (D == 0)
      return 0;
    return Inserts(D, I) ? Rows[D - 1][I] : Rows[D - 1][I - 1] + 1;
  };
  size_t Deleted = 0;
  for (bool Done = false; !Done;) {
    size_t D = Rows.size();
    Rows.emplace_back();
    for (size_t I = 0; I <= D && !Done; ++I) {
      size_t X = Start(D, I);
      size_t Y = X + D - 2 * I;
      for (; X < Old.size() && Y < New.size() && Old[X] == New[Y]; ++Y)
        ++X;
      Rows[D].push_back(X);
      Done = X >= Old.size() && Y >= New.size();
      Deleted = I;
    }
  }

  std::vector<DiffLine> Lines;
  for (size_t D = Rows.size(), I = Deleted; D-- > 0;) {
    size_t X = Rows[D][I];
    while (X > Start(D, I))
      Lines.push_back({' ', Old[--X]});
    if (D > 0 && Inserts(D, I)) {
      Lines.push_back({'+', New[X + D - 2 * I - 1]});
    } else if (D > 0) {
      Lines.push_back({'-', Old[X - 1]});
      --I;
    }
  }
  std::ranges::reverse(Lines);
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
