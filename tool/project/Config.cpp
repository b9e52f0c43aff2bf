#include "tool/project/Config.h"

#include "checks/CheckInfo.h"
#include "checks/CudaCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "clang-tidy/GlobList.h"
#include "fixits/edit/Helper.h"
#include "tool/project/TidyHost.h"
#include "tool/support/Files.h"
#include "tool/support/Suggest.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLTraits.h"

using namespace llvm;
using namespace clang::tidy;

namespace cudatidy {
namespace {

constexpr StringLiteral Family = "cuda";

/// The settings of the files that apply to a folder, outermost first.
using Layers = std::vector<ClangTidyOptions>;

bool isOurs(StringRef Name) { return Name.starts_with(Family); }

Error checkGlob(StringRef Glob) {
  GlobList Matcher(Glob);
  if (Glob == "*" || Glob == "cuda-*" ||
      any_of(checkNames(),
             [&](StringRef Name) { return Matcher.contains(Name); }))
    return Error::success();
  return createStringError("unknown check '" + Glob + "'" +
                           suggest(Glob, checkNames()));
}

/// Every option that some check reads.
const std::vector<std::string> &optionNames() {
  static const std::vector<std::string> Names = [] {
    StringSet<> Read = {AlignedSourcesOption, AssumeOption, TensorTypesOption};
    TidyHost Host({.Enabled = checkNames()});
    Host.context().setOptionsCollector(&Read);
    checkFactories().createChecks(&Host.context());
    std::vector<std::string> Sorted(Read.keys().begin(), Read.keys().end());
    sort(Sorted);
    return Sorted;
  }();
  return Names;
}

Error checkOptions(const std::map<std::string, std::string> &Options) {
  for (const auto &[Name, Value] : Options) {
    if (isOurs(Name) && !is_contained(optionNames(), Name))
      return createStringError("unknown option '" + Name + "'" +
                               suggest(Name, optionNames()));
    if (Error Failure = checkSharedOption(Name, Value))
      return createStringError("invalid value for option '" + Name +
                               "': " + toString(std::move(Failure)));
  }
  TidyHost Host({.Enabled = checkNames(), .Options = Options});
  checkFactories().createChecks(&Host.context());
  std::vector<ClangTidyError> Complaints = Host.take();
  return Complaints.empty()
             ? Error::success()
             : createStringError(Complaints.front().Message.Message);
}

void addOptions(std::map<std::string, std::string> &Options,
                const ClangTidyOptions &Layer) {
  for (const auto &Option : Layer.CheckOptions)
    Options[Option.getKey().str()] = Option.getValue().Value;
}

/// Takes out of \p Layer what was written for clang-tidy's own checks. Its `-*`
/// means ours only if it turns one of ours on again. Its header filter does so
/// too if it speaks of no other checks.
Error keepWhatMeansOurs(ClangTidyOptions &Layer, bool IsShared) {
  const std::string Text = Layer.Checks.value_or("");
  const GlobList Globs(Text);
  std::string Ours;
  bool EnablesOurs = false, NamesOthers = false;
  for (const auto &Glob : Globs.getItems()) {
    NamesOthers |= !isOurs(Glob.Text) && !Glob.Text.empty();
    if (!isOurs(Glob.Text))
      continue;
    if (Error Failure = checkGlob(Glob.Text))
      return Failure;
    EnablesOurs |= Glob.IsPositive;
    Ours += ",-" + Glob.Text.str();
  }
  if (EnablesOurs)
    return Error::success();
  Layer.Checks = Ours;
  if (IsShared && (NamesOthers || (Ours.empty() &&
                                   none_of(Layer.CheckOptions.keys(), isOurs))))
    Layer.HeaderFilterRegex = Layer.ExcludeHeaderFilterRegex = std::nullopt;
  return Error::success();
}

Error checkLayer(ClangTidyOptions &Layer, bool IsShared) {
  if (Error Failure = keepWhatMeansOurs(Layer, IsShared))
    return Failure;
  for (const auto &Filter :
       {Layer.HeaderFilterRegex, Layer.ExcludeHeaderFilterRegex})
    if (std::string Cause;
        Filter && !Filter->empty() && !Regex(*Filter).isValid(Cause))
      return createStringError("invalid header filter '" + *Filter +
                               "': " + Cause);
  std::map<std::string, std::string> Options;
  addOptions(Options, Layer);
  return checkOptions(Options);
}

/// \p IsShared if clang-tidy reads it too.
Expected<ClangTidyOptions> parseLayer(StringRef Text, StringRef Origin,
                                      bool IsShared) {
  std::string Complaint;
  ErrorOr<ClangTidyOptions> Layer = parseConfigurationWithDiags(
      {Text, Origin}, [&](const SMDiagnostic &Problem) {
        if (Complaint.empty())
          Complaint = formatv("{0}:{1}: {2}", Origin, Problem.getLineNo(),
                              Problem.getMessage());
      });
  if (!Complaint.empty())
    return createStringError(Complaint);
  if (!Layer)
    return createStringError(Origin + ": " + Layer.getError().message());
  if (Error Failure = checkLayer(*Layer, IsShared))
    return createStringError(Origin + ": " + toString(std::move(Failure)));
  return std::move(*Layer);
}

/// What a file that names nothing of ours has to say. It may be meant for
/// another version of clang-tidy, with keys that this one does not know.
struct OrdinaryFile {
  std::vector<std::string> Before, After;
  bool Inherits = false;
};

} // namespace
} // namespace cudatidy

template <> struct llvm::yaml::MappingTraits<cudatidy::OrdinaryFile> {
  static void mapping(IO &Text, cudatidy::OrdinaryFile &File) {
    Text.mapOptional("ExtraArgsBefore", File.Before);
    Text.mapOptional("ExtraArgs", File.After);
    Text.mapOptional("InheritParentConfig", File.Inherits);
  }
};

namespace cudatidy {
namespace {

Expected<OrdinaryFile> parseOrdinary(StringRef Text, StringRef Origin) {
  OrdinaryFile File;
  yaml::Input Reader(Text, nullptr, [](const SMDiagnostic &, void *) {});
  Reader.setAllowUnknownKeys(true);
  Reader >> File;
  if (Reader.error() && Text.contains("ExtraArgs"))
    return createStringError(Origin + ": its ExtraArgs cannot be read");
  return File;
}

/// A path or a flag such as `--cuda-path` names no check.
bool namesCheck(StringRef Text) {
  static const Regex Name("(^|[][{ \t\n,:'\"])-?cuda-");
  return any_of(split(Text, '\n'), [](StringRef Line) {
    return Name.match(Line.split('#').first);
  });
}

Error addFileLayers(Layers &Found, StringRef Start) {
  auto Inherits = [](const ClangTidyOptions &Layer) {
    return Layer.InheritParentConfig.value_or(false);
  };
  // An ordinary file ends clang-tidy's search, but not that for our settings.
  bool ClangTidyGoesOn = true;
  for (StringRef Folder = Start; !Folder.empty();
       Folder = sys::path::parent_path(Folder)) {
    if (!Found.empty() && !Inherits(Found.front()))
      break;
    std::string File = joinPath(Folder, ".clang-tidy");
    if (!sys::fs::is_regular_file(File))
      continue;
    Expected<std::string> Text = readText(File);
    if (!Text)
      return Text.takeError();
    ClangTidyOptions Layer;
    if (namesCheck(*Text)) {
      if (Error Failure =
              parseLayer(*Text, displayPath(File), /*IsShared=*/true)
                  .moveInto(Layer))
        return Failure;
    } else if (ClangTidyGoesOn) {
      Expected<OrdinaryFile> Read = parseOrdinary(*Text, displayPath(File));
      if (!Read)
        return Read.takeError();
      Layer.ExtraArgsBefore = Read->Before;
      Layer.ExtraArgs = Read->After;
      Layer.InheritParentConfig = true;
      ClangTidyGoesOn = Read->Inherits;
    } else {
      continue;
    }
    Found.insert(Found.begin(), std::move(Layer));
  }
  return Error::success();
}

Expected<ConfigLoader::Loaded> flatten(const Layers &Found,
                                       const CheckSettings &Given) {
  ConfigLoader::Loaded Result;
  CheckConfig &Config = Result.Config;
  std::string Globs = "*";
  for (const ClangTidyOptions &Layer : Found) {
    if (Layer.Checks)
      Globs += "," + *Layer.Checks;
    addOptions(Config.Options, Layer);
    Config.HeaderFilter = Layer.HeaderFilterRegex.value_or(Config.HeaderFilter);
    Config.ExcludeHeaderFilter =
        Layer.ExcludeHeaderFilterRegex.value_or(Config.ExcludeHeaderFilter);
    for (const auto &Flags : {Layer.ExtraArgsBefore, Layer.ExtraArgs})
      if (Flags)
        append_range(Result.Flags, *Flags);
  }
  if (Error Failure = checkOptions(Given.Options))
    return Failure;
  for (const auto &[Name, Value] : Given.Options)
    Config.Options[Name] = Value;
  if (!Given.MoreAssumptions.empty())
    Config.Options[AssumeOption.str()] += "\n" + Given.MoreAssumptions;
  for (const CheckInfo &Check : allChecks())
    if (Given.UnsafeFixes && Check.HasUnsafeFixes)
      Config.Options[(Check.Name + ".UnsafeFixes").str()] = "true";
  // A check's own value would otherwise win over the command line's.
  if (auto Named = Given.Options.find(HelperNamespaceOption.str());
      Named != Given.Options.end())
    for (const CheckInfo &Check : allChecks())
      Config.Options[(Check.Name + "." + Named->first).str()] = Named->second;
  if (Error Failure =
          selectChecks(Given.Checks, Globs).moveInto(Config.Enabled))
    return Failure;
  return Result;
}

} // namespace

const ClangTidyCheckFactories &checkFactories() {
  static const ClangTidyCheckFactories Factories = [] {
    ClangTidyCheckFactories All;
    addCheckFactories(All);
    return All;
  }();
  return Factories;
}

const std::vector<std::string> &checkNames() {
  static const std::vector<std::string> Names = [] {
    std::vector<std::string> All;
    for (const CheckInfo &Check : allChecks())
      All.push_back(Check.Name.str());
    return All;
  }();
  return Names;
}

Expected<std::vector<std::string>> selectChecks(StringRef Globs,
                                                StringRef Base) {
  GlobList Given(Globs);
  for (const auto &Glob : Given.getItems())
    if (!Glob.Text.empty())
      if (Error Failure = checkGlob(Glob.Text))
        return Failure;
  std::string Text = (Base + "," + Globs).str();
  GlobList All(Text);
  std::vector<std::string> Selected;
  copy_if(checkNames(), std::back_inserter(Selected),
          [&](StringRef Name) { return All.contains(Name); });
  return Selected;
}

Expected<const ConfigLoader::Loaded &>
ConfigLoader::forFolder(StringRef Folder) {
  if (auto Known = ByFolder.find(Folder.str()); Known != ByFolder.end())
    return Known->second;
  Layers Found;
  if (!Given.Config.empty())
    if (Error Failure = parseLayer(Given.Config, "--config", /*IsShared=*/false)
                            .moveInto(Found.emplace_back()))
      return Failure;
  if (Error Failure = addFileLayers(Found, Folder))
    return Failure;
  Expected<Loaded> Result = flatten(Found, Given);
  if (!Result)
    return Result.takeError();
  return ByFolder[Folder.str()] = std::move(*Result);
}

} // namespace cudatidy
