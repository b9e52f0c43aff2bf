#include "tool/report/Formats.h"

#include "tool/support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/WithColor.h"
#include <map>

using namespace llvm;

namespace cudatidy {

static void printSource(const Place &Where, raw_ostream &Out) {
  constexpr size_t MaxWidth = 200;
  if (!Out.is_displayed() || Where.Line == 0 ||
      Where.LineText.size() > MaxWidth)
    return;
  std::string Line;
  std::string Indent;
  for (auto [Index, Byte] : enumerate(Where.LineText)) {
    bool IsControl = isASCII(Byte) && !isPrint(Byte) && Byte != '\t';
    bool ContinuesCharacter = (Byte & 0xC0) == 0x80;
    Line += IsControl ? '?' : Byte;
    if (Index + 1 < Where.Column && !ContinuesCharacter)
      Indent += Byte == '\t' ? '\t' : ' ';
  }
  Out << "    " << Line << "\n    " << Indent;
  WithColor(Out, raw_ostream::GREEN, /*Bold=*/true) << "^";
  Out << "\n";
}

static void printPlace(const Place &Where, raw_ostream &Out) {
  if (Where.Line != 0)
    WithColor(Out, raw_ostream::SAVEDCOLOR, /*Bold=*/true)
        << displayPath(Where.File) << ":" << Where.Line << ":" << Where.Column
        << ": ";
}

void printText(ArrayRef<Finding> Findings, raw_ostream &Out) {
  for (const Finding &Found : Findings) {
    printPlace(Found.Message.Where, Out);
    WithColor::warning(Out)
        << Found.Message.Text << " [" << Found.Check << "]\n";
    printSource(Found.Message.Where, Out);
    for (const Remark &Note : Found.Notes) {
      printPlace(Note.Where, Out);
      WithColor::note(Out) << Note.Text << "\n";
      if (Note.Where != Found.Message.Where)
        printSource(Note.Where, Out);
    }
  }
}

static StringRef nameOf(Coverage Covered) {
  constexpr StringLiteral Names[] = {"analysed", "partly analysed", "skipped",
                                     "unused", "inactive"};
  return Names[static_cast<size_t>(Covered)];
}

std::string describeGap(const FileStatus &Status) {
  constexpr size_t MaxCauses = 6;
  ArrayRef<std::string> Causes = Status.Causes;
  std::string Text = nameOf(Status.Covered).str() + ": " +
                     join(Causes.take_front(MaxCauses), "\n  ");
  if (Causes.size() > MaxCauses)
    Text += "\n  and " + utostr(Causes.size() - MaxCauses) +
            " more, which --format=json lists";
  return Text;
}

void printGaps(const Report &Whole, raw_ostream &Out) {
  for (const FileStatus &Status : Whole.Files)
    if (Status.isGap())
      Out << displayPath(Status.File) << ": " << describeGap(Status) << "\n";
}

std::string counted(size_t Count, StringRef Noun) {
  StringRef Plural = Noun.ends_with("x") ? "es" : "s";
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : Plural)).str();
}

template <typename Status>
static std::string tally(const std::vector<Status> &All, StringRef Noun) {
  std::vector<std::string> Parts;
  for (Coverage Covered :
       {Coverage::Analysed, Coverage::Partial, Coverage::Skipped,
        Coverage::Unused, Coverage::Inactive}) {
    size_t Count = count_if(
        All, [&](const Status &Each) { return Each.Covered == Covered; });
    if (Covered == Coverage::Analysed)
      Parts.push_back(counted(Count, Noun) + " " + nameOf(Covered).str());
    else if (Count > 0)
      Parts.push_back(utostr(Count) + " " + nameOf(Covered).str());
  }
  return join(Parts, ", ");
}

/// Names the directives that hide the most kernels.
static void printInactive(const Report &Whole, raw_ostream &Out) {
  constexpr size_t MaxDirectives = 3;
  std::map<StringRef, size_t> Counts;
  for (const KernelStatus &Kernel : Whole.Kernels)
    if (Kernel.Covered == Coverage::Inactive)
      ++Counts[Kernel.Cause];
  std::vector<std::pair<StringRef, size_t>> Ranked(Counts.begin(),
                                                   Counts.end());
  sort(Ranked, [](auto A, auto B) {
    return std::tie(B.second, A.first) < std::tie(A.second, B.first);
  });
  for (auto [Directive, Count] : ArrayRef(Ranked).take_front(MaxDirectives))
    Out << "note: '" << Directive << "' leaves out " << counted(Count, "kernel")
        << "; macros can be given after '--'\n";
}

void printSummary(const Report &Whole, raw_ostream &Out) {
  printInactive(Whole, Out);
  Out << counted(Whole.Findings.size(), "finding");
  if (size_t Fixable = count_if(Whole.Findings, [](const Finding &Each) {
        return !Each.Fix.empty();
      }))
    Out << " (" << Fixable << " with a fix)";
  Out << "; " << tally(Whole.Files, "file") << "; "
      << tally(Whole.Kernels, "kernel") << "\n";
}

} // namespace cudatidy
