#include "tool/report/Baseline.h"

#include "checks/CheckInfo.h"
#include "tool/project/Config.h"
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
    Field("sites", Record.Sites);
  }
};

template <> struct Fields<Baseline::KnownGap> {
  static void visit(auto &Record, auto Field) {
    Field("file", Record.File);
    Field("digest", Record.Digest);
    Field("skipped", Record.Skipped);
    Field("lacks", Record.Lacks);
  }
};

template <> struct Fields<Baseline> {
  static void visit(auto &Record, auto Field) {
    Field("findings", Record.Findings);
    Field("gaps", Record.Gaps);
    Field("checks", Record.Checks);
  }
};

static constexpr DocumentKind BaselineKind = {"cuda-tidy baseline", 2};

/// In the order of LackKind. People read this file, so it has no numbers.
static constexpr StringLiteral LackNames[] = {"header", "kernel", "launcher",
                                              "errors", "other"};

static std::vector<std::string> lacksOf(const FileStatus &Status) {
  std::vector<std::string> Words;
  Words.reserve(Status.Lacks.size());
  for (const auto &[Kind, Name] : Status.Lacks)
    Words.push_back((LackNames[static_cast<size_t>(Kind)] +
                     (Name.empty() ? "" : " ") + Name)
                        .str());
  sort(Words);
  return Words;
}

static std::vector<std::string> printsOf(const Finding &Found) {
  std::vector<std::string> Prints;
  Prints.reserve(Found.Sites.size());
  for (const Site &Each : Found.Sites)
    Prints.push_back(Each.Print);
  sort(Prints);
  return Prints;
}

static void upgradeBaselineFromVersion1(json::Object &Members) {
  Members["checks"] =
      json::Array{"cuda-misaligned-access", "cuda-missing-remainder",
                  "cuda-unproven-alignment", "cuda-unroll-candidate",
                  "cuda-vectorize-access"};
  if (json::Array *Findings = Members.getArray("findings"))
    for (json::Value &Each : *Findings)
      if (json::Object *Entry = Each.getAsObject())
        (*Entry)["sites"] = nullptr;
  if (json::Array *Gaps = Members.getArray("gaps"))
    for (json::Value &Each : *Gaps) {
      json::Object *Entry = Each.getAsObject();
      std::vector<std::string> Names;
      if (!Entry || !decode((*Entry)["kernels"], Names))
        continue;
      for (std::string &Name : Names)
        Name.insert(0, "kernel ");
      (*Entry)["lacks"] = encode(Names);
    }
}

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
  Baseline Known{.Checks = checkNames()};
  for (const Finding &Found : Whole.Findings)
    Known.Findings.push_back({relativePath(Found.Message.Where.File, Folder),
                              Found.Check, Found.Function, fingerprint(Found),
                              printsOf(Found)});
  for (const FileStatus &Status : Whole.Files)
    if (Status.Covered != Coverage::Analysed)
      Known.Gaps.push_back(
          {relativePath(Status.File, Folder), digestOfSource(Status.File),
           Status.Covered == Coverage::Skipped, lacksOf(Status)});
  return Known;
}

Expected<Baseline> Baseline::parse(StringRef Text) {
  Expected<json::Value> Json = BaselineKind.unwrap(Text);
  if (!Json)
    return Json.takeError();
  const bool IsOld = Json->getAsObject()->getInteger("version") == 1;
  if (IsOld)
    upgradeBaselineFromVersion1(*Json->getAsObject());
  Baseline Known;
  if (!decode(*Json, Known))
    return createStringError(
        "an entry lacks a field, or has one of the wrong type");
  for (KnownGap &Gap : Known.Gaps)
    Gap.IsVague = IsOld;
  return Known;
}

std::string Baseline::text() const {
  std::string Text;
  raw_string_ostream Out(Text);
  printIndented(BaselineKind.wrap(encode(*this)), Out);
  return Text;
}

bool Baseline::isVague() const {
  return any_of(Gaps, std::mem_fn(&KnownGap::IsVague)) ||
         any_of(Findings, [](const KnownFinding &Entry) {
           return !Entry.Sites &&
                  checkNamed(Entry.Check).Kind != CheckKind::Optimisation;
         });
}

/// The sites of \p Found that \p Entry does not list.
static std::vector<Site> newSites(const Finding &Found,
                                  const Baseline::KnownFinding &Entry) {
  if (!Entry.Sites)
    return {};
  std::multiset<std::string> Listed(Entry.Sites->begin(), Entry.Sites->end());
  std::vector<Site> New;
  copy_if(Found.Sites, std::back_inserter(New),
          [&](const Site &Each) { return Listed.extract(Each.Print).empty(); });
  return New;
}

/// An entry first excuses a finding in its own file. One that is left over then
/// excuses its like elsewhere, if it has clearly left that file. Returns those
/// that are still left over, although this run would have had their findings.
static std::vector<const Baseline::KnownFinding *>
removeKnown(ArrayRef<Baseline::KnownFinding> Known, Report &Whole,
            StringRef Folder) {
  std::map<std::string, std::vector<const Baseline::KnownFinding *>> ByPrint;
  for (const Baseline::KnownFinding &Entry : Known)
    ByPrint[Entry.Fingerprint].push_back(&Entry);
  std::set<StringRef> Linted, Settled;
  for (const FileStatus &Status : Whole.Files) {
    Linted.insert(Status.File);
    if (Status.Covered != Coverage::Skipped)
      Settled.insert(Status.File);
  }
  for (const KernelStatus &Kernel : Whole.Kernels) {
    Linted.insert(Kernel.Where.File);
    if (Whole.IsWhole)
      Settled.insert(Kernel.Where.File);
  }
  auto IsInOrGone = [&](const Baseline::KnownFinding &Entry,
                        const std::set<StringRef> &Files) {
    const std::string File = absolutePath(Entry.File, Folder);
    return Files.contains(File) || !sys::fs::exists(File);
  };

  enum class Match : uint8_t { InPlace, Moved, Grown };
  for (const Match Tried : {Match::InPlace, Match::Moved, Match::Grown})
    erase_if(Whole.Findings, [&](Finding &Found) {
      auto &Entries = ByPrint[fingerprint(Found)];
      const auto Entry = find_if(Entries, [&](const auto *Each) {
        return (Tried == Match::Moved ? IsInOrGone(*Each, Linted)
                                      : absolutePath(Each->File, Folder) ==
                                            Found.Message.Where.File) &&
               (Tried == Match::Grown || newSites(Found, *Each).empty());
      });
      if (Entry == Entries.end())
        return false;
      std::set<Place> Noted;
      for (const Site &New : newSites(Found, **Entry))
        if (Noted.insert(New.Where).second)
          Found.Notes.push_back(
              {New.Where, "the baseline has this finding, but an access or a "
                          "launch on the way from here is new"});
      Entries.erase(Entry);
      return Tried != Match::Grown;
    });

  std::vector<const Baseline::KnownFinding *> Stale;
  for (const Baseline::KnownFinding &Entry : Known)
    if (is_contained(ByPrint[Entry.Fingerprint], &Entry) &&
        is_contained(Whole.Checks, Entry.Check) && IsInOrGone(Entry, Settled))
      Stale.push_back(&Entry);
  return Stale;
}

static bool covers(const Baseline::KnownGap &Gap, const FileStatus &Status) {
  // Nothing tells what an edit has added to a file that cannot be read.
  if (Gap.Skipped)
    return Gap.IsVague || Gap.Digest == digestOfSource(Status.File);
  std::multiset<std::string> Listed(Gap.Lacks.begin(), Gap.Lacks.end());
  return Status.Covered != Coverage::Skipped &&
         all_of(lacksOf(Status), [&](const std::string &Word) {
           if (Gap.IsVague)
             return !Word.starts_with("kernel ") || Listed.contains(Word);
           // Errors matter for the kernels and launches that they hide.
           return Word == "errors" || !Listed.extract(Word).empty();
         });
}

std::vector<std::string> Baseline::apply(Report &Whole,
                                         StringRef Folder) const {
  std::vector<std::string> Stale;
  for (const KnownFinding *Entry : removeKnown(Findings, Whole, Folder))
    Stale.push_back(
        Entry->File + ": " + Entry->Check +
        (Entry->Function.empty() ? "" : " in '" + Entry->Function + "'"));

  std::map<std::string, const KnownGap *> ByFile;
  std::vector<const KnownGap *> Renamed;
  for (const KnownGap &Gap : Gaps) {
    std::string File = absolutePath(Gap.File, Folder);
    ByFile[File] = &Gap;
    if (!sys::fs::exists(File))
      Renamed.push_back(&Gap);
  }
  for (FileStatus &Status : Whole.Files) {
    const KnownGap *&Gap = ByFile[Status.File];
    if (Status.Covered == Coverage::Analysed) {
      if (Gap)
        Stale.push_back(Gap->File + ": a gap");
      continue;
    }
    auto Former = find_if(Renamed, [&](const KnownGap *Old) {
      return !Gap && (sys::path::filename(Old->File) ==
                          sys::path::filename(Status.File) ||
                      Old->Digest == digestOfSource(Status.File));
    });
    if (Former != Renamed.end()) {
      Gap = *Former;
      Renamed.erase(Former);
    }
    Status.Accepted |= Gap && covers(*Gap, Status);
  }
  for (const KnownGap *Gone : Renamed)
    Stale.push_back(Gone->File + ": a gap");
  return Stale;
}

} // namespace cudatidy
