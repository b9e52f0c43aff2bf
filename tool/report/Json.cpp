#include "checks/CheckInfo.h"
#include "tool/report/Fingerprint.h"
#include "tool/report/Formats.h"
#include "tool/report/JsonText.h"
#include "tool/support/Codec.h"
#include "tool/support/Files.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace cudatidy {

static constexpr DocumentKind ReportKind = {"cuda-tidy report", 1};
static constexpr StringLiteral CoverageNames[] = {
    "analysed", "partial", "skipped", "unused", "inactive"};

static StringRef keyOf(Coverage Covered) {
  return CoverageNames[static_cast<size_t>(Covered)];
}

static json::Object toJson(const Place &Where) {
  return json::Object{{"file", readable(displayPath(Where.File))},
                      {"line", Where.Line},
                      {"column", Where.Column}};
}

static json::Object toJson(const Remark &Said) {
  json::Object Json = toJson(Said.Where);
  Json["message"] = readable(Said.Text);
  return Json;
}

static json::Object toJson(const Edit &Change) {
  json::Object Json{{"file", readable(displayPath(Change.File))},
                    {"offset", Change.Offset},
                    {"length", Change.Length}};
  if (json::isUTF8(Change.Text))
    Json["text"] = Change.Text;
  else
    Json["base64"] = encodeBase64(Change.Text);
  return Json;
}

template <typename T> static json::Array toArray(const std::vector<T> &Items);

static json::Object toJson(const Finding &Found) {
  json::Object Json = toJson(Found.Message);
  Json["check"] = Found.Check;
  Json["severity"] = severityOf(checkNamed(Found.Check).Kind);
  Json["function"] = readable(Found.Function);
  Json["fingerprint"] = fingerprint(Found);
  if (checkNamed(Found.Check).Kind == CheckKind::Fault)
    Json["reach"] = Found.IsFromOutside ? "outside" : "program";
  if (Found.SpeedPercent != 0)
    Json["speedPercent"] = Found.SpeedPercent;
  if (Found.Access) {
    Json["entry"] = readable(Found.Preconditions.front().Entry);
    Json["access"] = toJson(*Found.Access);
  }
  Json["notes"] = toArray(Found.Notes);
  Json["fix"] = toArray(Found.Fix);
  return Json;
}

static json::Object toJson(const FileStatus &Status) {
  return json::Object{
      {"file", readable(displayPath(Status.File))},
      {"coverage", keyOf(Status.Covered)},
      {"accepted", Status.Accepted},
      {"causes", json::Array(map_range(Status.Causes, readable))}};
}

static json::Object toJson(const KernelStatus &Status) {
  json::Object Json = toJson(Status.Where);
  Json["name"] = readable(Status.Name);
  Json["coverage"] = keyOf(Status.Covered);
  Json["cause"] = readable(Status.Cause);
  return Json;
}

template <typename T> static json::Array toArray(const std::vector<T> &Items) {
  json::Array Json;
  for (const T &Item : Items)
    Json.push_back(toJson(Item));
  return Json;
}

template <typename Status>
static json::Object tally(const std::vector<Status> &All, Coverage Last) {
  json::Object Json;
  for (StringRef Name :
       ArrayRef(CoverageNames).take_front(static_cast<size_t>(Last) + 1))
    Json[Name] = count_if(
        All, [&](const Status &Each) { return keyOf(Each.Covered) == Name; });
  return Json;
}

void printJson(const Report &Whole, raw_ostream &Out) {

  json::Object Summary{{"findings", Whole.Findings.size()},
                       {"files", tally(Whole.Files, Coverage::Skipped)},
                       {"kernels", tally(Whole.Kernels, Coverage::Inactive)}};
  printIndented(ReportKind.wrap(json::Object{
                    {"findings", toArray(Whole.Findings)},
                    {"files", toArray(Whole.Files)},
                    {"kernels", toArray(Whole.Kernels)},
                    {"alsoRead", json::Array(map_range(Whole.AlsoRead,
                                                       [](StringRef File) {
                                                         return readable(
                                                             displayPath(File));
                                                       }))},
                    {"summary", std::move(Summary)}}),
                Out);
}

} // namespace cudatidy
