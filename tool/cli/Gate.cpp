#include "tool/cli/Gate.h"

#include "tool/project/Config.h"
#include "tool/report/Fingerprint.h"
#include "tool/report/Formats.h"
#include "tool/support/Files.h"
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
      FailOn(
          "fail-on", cl::value_desc("GLOBS"), cl::init("*"),
          cl::desc("The checks whose findings fail the run (default: all)")) {}

bool Gate::isUsed() const {
  return hasFormat() || writesBaseline() || !BaselineFile.empty() ||
         FailOn.getNumOccurrences() > 0;
}

Error Gate::prepare() {
  // A list that begins by taking checks away begins with all of them.
  StringRef Start = StringRef(FailOn).ltrim().starts_with("-") ? "*" : "-*";
  if (Error Failure = selectChecks(FailOn, Start).moveInto(Failing))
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
    return printText(Whole.Findings, outs());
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

ExitStatus Gate::conclude(Report Whole, bool Quiet) const {
  StringRef File = writesBaseline() ? NewBaselineFile : BaselineFile;
  Baseline Accepted =
      writesBaseline() ? Baseline::of(Whole, folderOf(File)) : Known;
  if (writesBaseline())
    if (Error Failure = writeFile(File, Accepted.text()))
      return fail(std::move(Failure));
  size_t Total = Whole.Findings.size();
  Accepted.apply(Whole, folderOf(File));

  if (!Quiet)
    print(Whole);
  outs().flush();
  printGaps(Whole, errs());
  if (!File.empty())
    errs() << File << " accepts "
           << counted(Total - Whole.Findings.size(), "finding") << " and "
           << counted(count_if(
                          Whole.Files,
                          [](const FileStatus &Each) { return Each.Accepted; }),
                      "gap")
           << "\n";
  printSummary(Whole, errs());

  if (!Whole.isComplete())
    return ExitStatus::Trouble;
  return any_of(Whole.Findings,
                [&](const Finding &Found) {
                  return is_contained(Failing, Found.Check);
                })
             ? ExitStatus::Findings
             : ExitStatus::Clean;
}

} // namespace cudatidy
