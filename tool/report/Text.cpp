#include "tool/report/Formats.h"

#include "checks/CheckInfo.h"
#include "tool/support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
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

std::vector<Finding> byGain(ArrayRef<Finding> Findings) {
  std::multimap<std::pair<bool, int64_t>, Finding> Ranked;
  for (const Finding &Found : Findings)
    Ranked.emplace(
        std::pair(Found.SpeedPercent != 0, -int64_t{Found.SpeedPercent}),
        Found);
  const auto InOrder = make_second_range(Ranked);
  return {InOrder.begin(), InOrder.end()};
}

void printText(ArrayRef<Finding> Findings, raw_ostream &Out) {
  for (const Finding &Found : Findings) {
    printPlace(Found.Message.Where, Out);
    WithColor::warning(Out) << Found.Message.Text << " [" << Found.Check << "]";
    // Programs that read these lines expect them to end with the check.
    if (Out.is_displayed())
      Out << " (" << severityOf(checkNamed(Found.Check).Kind) << ")";
    Out << "\n";
    printSource(Found.Message.Where, Out);
    for (const Remark &Note : Found.Notes) {
      printPlace(Note.Where, Out);
      WithColor::note(Out) << Note.Text << "\n";
      if (Note.Where != Found.Message.Where)
        printSource(Note.Where, Out);
    }
  }
}

StringRef coverageInWords(Coverage Covered) {
  constexpr StringLiteral Names[] = {"analysed", "partly analysed", "skipped",
                                     "unused", "inactive"};
  return Names[static_cast<size_t>(Covered)];
}

void printSeverities(ArrayRef<Finding> Findings, raw_ostream &Out) {
  std::vector<std::string> Parts;
  for (const CheckKind Kind : AllKinds)
    if (const size_t Count = count_if(Findings, [&](const Finding &Found) {
          return checkNamed(Found.Check).Kind == Kind;
        }))
      Parts.push_back(Kind == CheckKind::Doubt
                          ? utostr(Count) + " " + severityOf(Kind).str()
                          : counted(Count, severityOf(Kind)));
  if (!Parts.empty())
    Out << "by severity: " << join(Parts, ", ") << "\n";
}

void printStatistics(ArrayRef<Finding> Findings, raw_ostream &Out) {
  using Counts = std::array<size_t, std::size(AllKinds)>;
  std::map<std::string, Counts> ByCheck, ByFile;
  for (const Finding &Found : Findings) {
    const auto Kind = static_cast<size_t>(checkNamed(Found.Check).Kind);
    ++ByCheck[Found.Check][Kind];
    ++ByFile[displayPath(Found.Message.Where.File)][Kind];
  }
  for (const auto &[Title, Table] :
       {std::pair("check", &ByCheck), std::pair("file", &ByFile)}) {
    std::vector<std::pair<std::string, Counts>> Rows(Table->begin(),
                                                     Table->end());
    sort(Rows, [](const auto &A, const auto &B) {
      return std::tie(B.second, A.first) < std::tie(A.second, B.first);
    });
    for (const CheckKind Kind : AllKinds)
      Out << formatv("{0,12}  ", severityOf(Kind));
    Out << Title << "\n";
    for (const auto &[Name, Row] : Rows) {
      for (const size_t Count : Row)
        Out << formatv("{0,12}  ", Count);
      Out << Name << "\n";
    }
  }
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
      Parts.push_back(counted(Count, Noun) + " " +
                      coverageInWords(Covered).str());
    else if (Count > 0)
      Parts.push_back(utostr(Count) + " " + coverageInWords(Covered).str());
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

static void printGuessed(const Report &Whole, raw_ostream &Out) {
  auto IsGuessed = [](const KernelStatus &Kernel) {
    return Kernel.Covered == Coverage::Analysed && !Kernel.Cause.empty();
  };
  if (const auto First = find_if(Whole.Kernels, IsGuessed);
      First != Whole.Kernels.end())
    Out << "note: nothing in sight compiles "
        << counted(count_if(Whole.Kernels, IsGuessed), "kernel")
        << ", so only faults are looked for; '" << First->Name << "' is "
        << First->Cause << "\n";
}

void printSummary(const Report &Whole, raw_ostream &Out) {
  printInactive(Whole, Out);
  printGuessed(Whole, Out);
  for (const std::string &Note : Whole.Notes)
    Out << "note: " << Note << "\n";
  Out << counted(Whole.Findings.size(), "finding");
  if (size_t Fixable = count_if(Whole.Findings, [](const Finding &Each) {
        return !Each.Fix.empty();
      }))
    Out << " (" << Fixable << " with a fix)";
  Out << "; " << tally(Whole.Files, "file") << "; "
      << tally(Whole.Kernels, "kernel") << "\n";
}

} // namespace cudatidy
