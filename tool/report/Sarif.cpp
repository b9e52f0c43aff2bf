#include "checks/CheckInfo.h"
#include "tool/lint/Stored.h"
#include "tool/project/Config.h"
#include "tool/project/Tree.h"
#include "tool/report/CheckPages.h"
#include "tool/report/Fingerprint.h"
#include "tool/report/Formats.h"
#include "tool/report/Gaps.h"
#include "tool/report/JsonText.h"
#include "tool/support/Files.h"
#include "tool/support/Version.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"

using namespace llvm;
using json::Array;
using json::Object;

namespace cudatidy {

static Object artifact(StringRef File) {
  std::string Path = repositoryPath(File);
  std::string Uri;
  for (char Byte : Path)
    Uri += isAlnum(Byte) || StringRef("/-._~").contains(Byte)
               ? std::string(1, Byte)
               : "%" + toHex(StringRef(&Byte, 1));
  if (Path.starts_with("/"))
    return Object{{"uri", "file://" + Uri}};
  return Object{{"uri", Uri}, {"uriBaseId", "%SRCROOT%"}};
}

/// In SARIF braces are placeholders and brackets links, so `x[i]` needs
/// escapes.
static Object message(StringRef Text) {
  std::string Escaped;
  for (char Byte : readable(Text)) {
    if (Byte == '{' || Byte == '}')
      Escaped += Byte;
    else if (Byte == '[' || Byte == ']')
      Escaped += '\\';
    Escaped += Byte;
  }
  return Object{{"text", Escaped}};
}

static Object location(const Place &Where) {
  Object Physical{{"artifactLocation", artifact(Where.File)}};
  if (Where.Line != 0)
    Physical["region"] = Object{{"startLine", Where.Line},
                                {"startColumn", Where.characterColumn()}};
  return Where.File.empty() ? Object()
                            : Object{{"physicalLocation", std::move(Physical)}};
}

static Object replacement(const Edit &Change) {
  if (json::isUTF8(Change.Text))
    return Object{{"deletedRegion", encode(Change.Replaced)},
                  {"insertedContent", Object{{"text", Change.Text}}}};
  return Object{
      {"deletedRegion",
       Object{{"byteOffset", Change.Offset}, {"byteLength", Change.Length}}},
      {"insertedContent", Object{{"binary", encodeBase64(Change.Text)}}}};
}

static Object fix(ArrayRef<Edit> Edits) {
  std::map<std::string, Array> ByFile;
  for (const Edit &Change : Edits)
    ByFile[Change.File].push_back(replacement(Change));
  Array Changes;
  for (auto &[File, Replacements] : ByFile)
    Changes.push_back(Object{{"artifactLocation", artifact(File)},
                             {"replacements", std::move(Replacements)}});
  return Object{{"artifactChanges", std::move(Changes)}};
}

static StringRef levelOf(StringRef Check) {
  constexpr StringLiteral Levels[] = {"error", "warning", "note"};
  return Levels[static_cast<size_t>(checkNamed(Check).Kind)];
}

static Object result(const Finding &Found, const std::string &Print) {
  Array Notes;
  for (const Remark &Note : Found.Notes) {
    Object Related = location(Note.Where);
    Related["id"] = Notes.size();
    Related["message"] = message(Note.Text);
    Notes.push_back(std::move(Related));
  }
  Object Result{
      {"ruleId", Found.Check},
      {"level", levelOf(Found.Check)},
      {"properties",
       Object{{"severity", severityOf(checkNamed(Found.Check).Kind)}}},
      {"message", message(Found.Message.Text)},
      {"locations", Array{location(Found.Message.Where)}},
      {"relatedLocations", std::move(Notes)},
      {"partialFingerprints", Object{{"cudaTidy/v1", Print}}}};
  if (!Found.Fix.empty())
    Result["fixes"] = Array{fix(Found.Fix)};
  return Result;
}

static Object driver() {
  Array Rules;
  for (const std::string &Check : checkNames()) {
    Object Rule{{"id", Check},
                {"defaultConfiguration", Object{{"level", levelOf(Check)}}}};
    if (StringRef Page = pageOf(Check); !Page.empty())
      Rule["help"] = Object{{"text", Page}, {"markdown", Page}};
    Rules.push_back(std::move(Rule));
  }
  return Object{{"name", "cuda-tidy"},
                {"version", version()},
                {"rules", std::move(Rules)}};
}

static Object invocation(const Report &Whole) {
  Array Gaps;
  for (const FileStatus &Status : Whole.Files)
    if (Status.Covered != Coverage::Analysed)
      Gaps.push_back(Object{{"level", Status.Accepted ? "note" : "error"},
                            {"message", message(describeGap(Status))},
                            {"locations", Array{location({Status.File})}}});
  return Object{{"executionSuccessful", Whole.isComplete()},
                {"toolExecutionNotifications", std::move(Gaps)}};
}

void printSarif(const Report &Whole, raw_ostream &Out) {
  Array Results;
  for (const auto &[Found, Print] :
       zip_equal(Whole.Findings, numberedFingerprints(Whole.Findings)))
    Results.push_back(result(Found, Print));
  Object Run{{"tool", Object{{"driver", driver()}}},
             {"invocations", Array{invocation(Whole)}},
             {"columnKind", "unicodeCodePoints"},
             {"results", std::move(Results)}};
  printIndented(
      Object{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                         "errata01/os/schemas/sarif-schema-2.1.0.json"},
             {"version", "2.1.0"},
             {"runs", Array{std::move(Run)}}},
      Out);
}

} // namespace cudatidy
