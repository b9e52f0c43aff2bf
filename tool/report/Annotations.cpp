// The formats that GitHub and GitLab show beside the changed lines.

#include "checks/CheckInfo.h"
#include "tool/project/Tree.h"
#include "tool/report/Fingerprint.h"
#include "tool/report/Formats.h"
#include "tool/report/Gaps.h"
#include "tool/report/JsonText.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy {

static std::string withNotes(const Finding &Found) {
  std::string Text = Found.Message.Text;
  for (const auto &[Where, Note] : Found.Notes)
    Text += Where.Line == 0
                ? "\n" + Note
                : formatv("\n{0}:{1}: {2}", repositoryPath(Where.File),
                          Where.Line, Note)
                      .str();
  return readable(Text);
}

static StringRef byKind(const Finding &Found,
                        std::array<StringRef, std::size(AllKinds)> Words) {
  return Words[static_cast<size_t>(checkNamed(Found.Check).Kind)];
}

static std::string percentEncode(StringRef Text, StringRef Special) {
  std::string Encoded;
  for (char Byte : readable(Text))
    Encoded += Special.contains(Byte) ? "%" + toHex(StringRef(&Byte, 1))
                                      : std::string(1, Byte);
  return Encoded;
}

static std::string commandData(StringRef Text) {
  return percentEncode(Text, "%\r\n");
}

static std::string commandFile(StringRef File) {
  return percentEncode(repositoryPath(File), "%\r\n:,");
}

void printGitHub(const Report &Whole, raw_ostream &Out) {
  for (const Finding &Found : Whole.Findings) {
    const Place &Where = Found.Message.Where;
    Out << "::" << byKind(Found, {"error", "warning", "notice"})
        << " file=" << commandFile(Where.File) << ",line=" << Where.Line
        << ",col=" << Where.characterColumn() << ",title=" << Found.Check
        << "::" << commandData(withNotes(Found)) << "\n";
  }
  for (const FileStatus &Status : Whole.Files)
    if (Status.isGap())
      Out << "::error file=" << commandFile(Status.File)
          << ",title=cuda-tidy::" << commandData(describeGap(Status)) << "\n";
}

void printGitLab(const Report &Whole, raw_ostream &Out) {
  json::Array Issues;
  for (const auto &[Found, Print] :
       zip_equal(Whole.Findings, numberedFingerprints(Whole.Findings))) {
    const Place &Where = Found.Message.Where;
    std::string Path = repositoryPath(Where.File);
    Issues.push_back(json::Object{
        {"description", withNotes(Found)},
        {"check_name", Found.Check},
        // GitLab keeps one issue for each fingerprint in the whole project.
        {"fingerprint", digest(Path + Print)},
        {"severity", byKind(Found, {"major", "minor", "info"})},
        {"location",
         json::Object{{"path", readable(Path)},
                      {"lines", json::Object{{"begin", Where.Line}}}}}});
  }
  printIndented(std::move(Issues), Out);
}

} // namespace cudatidy
