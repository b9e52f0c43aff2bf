#include "tool/report/Baseline.h"

#include "tool/project/Unit.h"
#include "tool/report/Fingerprint.h"
#include "tool/report/JsonText.h"
#include "tool/support/Codec.h"
#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cudatidy {

template <> struct Fields<Baseline::KnownFinding> {
  static void visit(auto &Record, auto Field) {
    Field("file", Record.File);
    Field("check", Record.Check);
    Field("function", Record.Function);
    Field("fingerprint", Record.Fingerprint);
  }
};

template <> struct Fields<Baseline::KnownGap> {
  static void visit(auto &Record, auto Field) {
    Field("file", Record.File);
    Field("digest", Record.Digest);
    Field("skipped", Record.Skipped);
    Field("kernels", Record.Kernels);
  }
};

template <> struct Fields<Baseline> {
  static void visit(auto &Record, auto Field) {
    Field("findings", Record.Findings);
    Field("gaps", Record.Gaps);
  }
};

static constexpr DocumentKind BaselineKind = {"cuda-tidy baseline", 1};

static std::string relativePath(StringRef File, StringRef Folder) {
  std::string Up;
  for (; !isWithin(File, Folder); Folder = sys::path::parent_path(Folder))
    Up += "../";
  return Up + File.substr(Folder.size()).ltrim('/').str();
}

static std::string digestOfSource(StringRef File) {
  std::string Text = sourceTextOrEmpty(File);
  erase(Text, '\r');
  return digest(Text);
}

Baseline Baseline::of(const Report &Whole, StringRef Folder) {
  Baseline Known;
  for (const Finding &Found : Whole.Findings)
    Known.Findings.push_back({relativePath(Found.Message.Where.File, Folder),
                              Found.Check, Found.Function, fingerprint(Found)});
  for (const FileStatus &Status : Whole.Files)
    if (Status.Covered != Coverage::Analysed)
      Known.Gaps.push_back(
          {relativePath(Status.File, Folder), digestOfSource(Status.File),
           Status.Covered == Coverage::Skipped, Status.LostKernels});
  return Known;
}

Expected<Baseline> Baseline::parse(StringRef Text) {
  Expected<json::Value> Json = BaselineKind.unwrap(Text);
  if (!Json)
    return Json.takeError();
  Baseline Known;
  if (!decode(*Json, Known))
    return createStringError(
        "an entry lacks a field, or has one of the wrong type");
  return Known;
}

std::string Baseline::text() const {
  std::string Text;
  raw_string_ostream Out(Text);
  printIndented(BaselineKind.wrap(encode(*this)), Out);
  return Text;
}

/// An entry first excuses a finding in its own file. One that is left over then
/// excuses its like elsewhere, if it has clearly left that file.
static void removeKnown(ArrayRef<Baseline::KnownFinding> Known, Report &Whole,
                        StringRef Folder) {
  std::map<std::string, std::multiset<std::string>> FilesByPrint;
  for (const Baseline::KnownFinding &Entry : Known)
    FilesByPrint[Entry.Fingerprint].insert(absolutePath(Entry.File, Folder));
  std::set<StringRef> Linted;
  for (const FileStatus &Status : Whole.Files)
    Linted.insert(Status.File);
  for (const KernelStatus &Kernel : Whole.Kernels)
    Linted.insert(Kernel.Where.File);

  for (bool Moved : {false, true})
    erase_if(Whole.Findings, [&](const Finding &Found) {
      std::multiset<std::string> &Files = FilesByPrint[fingerprint(Found)];
      auto Entry = Moved ? find_if(Files,
                                   [&](const std::string &File) {
                                     return Linted.contains(File) ||
                                            !sys::fs::exists(File);
                                   })
                         : Files.find(Found.Message.Where.File);
      if (Entry == Files.end())
        return false;
      Files.erase(Entry);
      return true;
    });
}

static bool covers(const Baseline::KnownGap &Gap, const FileStatus &Status) {
  return Gap.Skipped ||
         (Status.Covered != Coverage::Skipped &&
          all_of(Status.LostKernels, [&](const std::string &Name) {
            return is_contained(Gap.Kernels, Name);
          }));
}

void Baseline::apply(Report &Whole, StringRef Folder) const {
  removeKnown(Findings, Whole, Folder);

  std::map<std::string, const KnownGap *> ByFile;
  std::vector<const KnownGap *> Renamed;
  for (const KnownGap &Gap : Gaps) {
    std::string File = absolutePath(Gap.File, Folder);
    ByFile[File] = &Gap;
    if (!sys::fs::exists(File))
      Renamed.push_back(&Gap);
  }
  for (FileStatus &Status : Whole.Files) {
    if (Status.Covered == Coverage::Analysed)
      continue;
    const KnownGap *&Gap = ByFile[Status.File];
    auto Former = find_if(Renamed, [&](const KnownGap *Old) {
      return !Gap && (sys::path::filename(Old->File) ==
                          sys::path::filename(Status.File) ||
                      Old->Digest == digestOfSource(Status.File));
    });
    if (Former != Renamed.end()) {
      Gap = *Former;
      Renamed.erase(Former);
    }
    Status.Accepted = Gap && covers(*Gap, Status);
  }
}

} // namespace cudatidy
