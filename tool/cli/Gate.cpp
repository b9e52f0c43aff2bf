#include "tool/cli/Gate.h"

#include "checks/CheckInfo.h"
#include "tool/project/Config.h"
#include "tool/report/Fingerprint.h"
#include "tool/report/Formats.h"
#include "tool/report/Gaps.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cudatidy {

static std::string folderOf(StringRef File) {
  return realPath(sys::path::parent_path(absolutePath(File)));
}

Gate::Gate()
    : Format(
          "format", cl::desc("The form of the report"),
          cl::init(FormatKind::Text),
          cl::values(
              clEnumValN(FormatKind::Text, "text", "As Clang's (default)"),
              clEnumValN(FormatKind::Json, "json",
                         "Findings, files and kernels"),
              clEnumValN(FormatKind::Sarif, "sarif", "SARIF 2.1.0"),
              clEnumValN(FormatKind::GitHub, "github",
                         "GitHub Actions annotations"),
              clEnumValN(FormatKind::GitLab, "gitlab", "GitLab Code Quality"))),
      BaselineFile(
          "baseline", cl::value_desc("FILE"),
          cl::desc("Report only the findings and gaps that FILE lacks")),
      NewBaselineFile("write-baseline", cl::value_desc("FILE"),
                      cl::desc("Accept the present findings and gaps in FILE")),
      FailOn("fail-on", cl::value_desc("GLOBS"), cl::init("*"),
             cl::desc("The checks or severities whose findings fail the run "
                      "(default: all)")),
      WarnOnly("warn-only", cl::desc("Let no finding fail the run")),
      AcceptedGaps("accept-gap", cl::value_desc("GLOBS"), cl::CommaSeparated,
                   cl::desc("Missing headers, kernels, functions and files "
                            "whose gaps do not fail the run")),
      Statistics("statistics",
                 cl::desc("Count the findings by check and by file")),
      UnusedNolint(
          "report-unused-nolint",
          cl::desc(
              "Fail on a NOLINT that names a check and silences nothing")) {}

bool Gate::isUsed() const {
  return hasFormat() || writesBaseline() || !BaselineFile.empty() ||
         FailOn.getNumOccurrences() > 0 || WarnOnly || !AcceptedGaps.empty() ||
         Statistics || UnusedNolint;
}

/// \p Globs, with the checks of each severity in place of its name.
static std::string withoutSeverities(StringRef Globs) {
  std::vector<std::string> Expanded;
  for (StringRef Glob : split(Globs, ',')) {
    Glob = Glob.trim();
    const std::string Sign = Glob.consume_front("-") ? "-" : "";
    if (Glob == "optimization")
      Glob = severityOf(CheckKind::Optimisation);
    const size_t Before = Expanded.size();
    for (const CheckInfo &Check : allChecks())
      if (severityOf(Check.Kind) == Glob)
        Expanded.push_back(Sign + Check.Name.str());
    if (Expanded.size() == Before)
      Expanded.push_back(Sign + Glob.str());
  }
  return join(Expanded, ",");
}

Error Gate::checkCanFail(ArrayRef<std::string> Checks) const {
  if (Checks.empty())
    return createStringError(
        "no check is on: --checks or a .clang-tidy turns them all off");
  if (!WarnOnly && none_of(Checks, [&](const std::string &Name) {
        return is_contained(Failing, Name);
      }))
    return createStringError("nothing can fail: --fail-on names no check that "
                             "is on; give --warn-only if that is meant");
  return Error::success();
}

Error Gate::prepare() {
  // A list that begins by taking checks away begins with all of them.
  StringRef Start = StringRef(FailOn).ltrim().starts_with("-") ? "*" : "-*";
  if (Error Failure =
          selectChecks(withoutSeverities(FailOn), Start).moveInto(Failing))
    return Failure;
  if (WarnOnly && FailOn.getNumOccurrences() > 0)
    return createStringError("--fail-on and --warn-only exclude each other");
  if (Error Failure = checkCanFail(checkNames()))
    return Failure;
  if (BaselineFile.empty())
    return Error::success();
  if (writesBaseline())
    return createStringError(
        "--baseline and --write-baseline exclude each other");
  Expected<std::string> Text = readText(BaselineFile);
  if (!Text)
    return Text.takeError();
  if (Error Failure = Baseline::parse(*Text).moveInto(Known))
    return createStringError(
        "cannot use '" + BaselineFile +
        "' as a baseline: " + toString(std::move(Failure)));
  return Error::success();
}

std::function<bool(const Finding &)> Gate::newIn(Report Whole) const {
  auto KeysOf = [](const Report &Listed) {
    std::set<std::pair<std::string, std::string>> Keys;
    for (const Finding &Found : Listed.Findings)
      Keys.emplace(Found.Message.Where.File, fingerprint(Found));
    return Keys;
  };
  auto All = KeysOf(Whole);
  Known.apply(Whole, folderOf(BaselineFile));
  return [All, New = KeysOf(Whole)](const Finding &Found) {
    std::pair Key(Found.Message.Where.File, fingerprint(Found));
    return New.contains(Key) || !All.contains(Key);
  };
}

void Gate::print(const Report &Whole) const {
  switch (Format.getValue()) {
  case FormatKind::Text:
    return printText(ByPlace ? Whole.Findings : byGain(Whole.Findings), outs());
  case FormatKind::Json:
    return printJson(Whole, outs());
  case FormatKind::Sarif:
    return printSarif(Whole, outs());
  case FormatKind::GitHub:
    return printGitHub(Whole, outs());
  case FormatKind::GitLab:
    return printGitLab(Whole, outs());
  }
}

std::vector<std::string>
Gate::reportOnBaseline(const Baseline &Accepted, const Report &Left,
                       size_t Removed, ArrayRef<std::string> Stale) const {
  const StringRef File = writesBaseline() ? NewBaselineFile : BaselineFile;
  for (const std::string &Entry : Stale)
    errs() << File << ": note: this entry no longer matches: " << Entry << "\n";
  if (Accepted.isVague())
    errs() << File
           << ": note: its format lists no accesses, launches or "
              "headers, so it also accepts new ones beside the old; write it "
              "again\n";
  std::set<std::string> Newer;
  for (const Finding &Found : Left.Findings)
    if (!is_contained(Accepted.Checks, Found.Check) &&
        Newer.insert(Found.Check).second)
      errs() << File << ": note: it was written before " << Found.Check
             << " existed, so that check fails nothing until it is written "
                "again\n";
  errs() << File << " accepts " << counted(Removed, "finding") << " and "
         << counted(count_if(Left.Files, std::mem_fn(&FileStatus::Accepted)),
                    "gap")
         << "\n";
  return {Newer.begin(), Newer.end()};
}

ExitStatus Gate::conclude(Report Whole, bool Quiet) const {
  if (!Whole.Files.empty())
    if (Error Failure = checkCanFail(Whole.Checks))
      return fail(std::move(Failure));
  acceptGaps(Whole, AcceptedGaps);
  StringRef File = writesBaseline() ? NewBaselineFile : BaselineFile;
  Baseline Accepted =
      writesBaseline() ? Baseline::of(Whole, folderOf(File)) : Known;
  if (writesBaseline())
    if (Error Failure = writeFile(File, Accepted.text()))
      return fail(std::move(Failure));
  const size_t Total = Whole.Findings.size();
  const std::vector<std::string> Stale = Accepted.apply(Whole, folderOf(File));

  const size_t Removed = Total - Whole.Findings.size();
  Whole.Findings = atEntryPoints(std::move(Whole.Findings));
  if (!Quiet)
    print(Whole);
  outs().flush();
  if (UnusedNolint)
    for (const Place &Where : Whole.UnusedSuppressions)
      errs() << displayPath(Where.File) << ":" << Where.Line << ":"
             << Where.Column << ": warning: this NOLINT is unused\n";
  if (Statistics)
    printStatistics(Whole.Findings, errs());
  printSeverities(Whole.Findings, errs());
  printGaps(Whole, errs());
  const std::vector<std::string> Excused =
      File.empty() ? std::vector<std::string>()
                   : reportOnBaseline(Accepted, Whole, Removed, Stale);
  printSummary(Whole, errs());

  if (!Whole.isComplete())
    return ExitStatus::Trouble;
  auto Fails = [&](const Finding &Found) {
    return is_contained(Failing, Found.Check) &&
           !is_contained(Excused, Found.Check);
  };
  return !WarnOnly && (any_of(Whole.Findings, Fails) ||
                       (UnusedNolint && !Whole.UnusedSuppressions.empty()))
             ? ExitStatus::Findings
             : ExitStatus::Clean;
}

} // namespace cudatidy
