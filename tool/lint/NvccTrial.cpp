#include "tool/lint/NvccTrial.h"

#include "runtime-validate/compile/Resources.h"
#include "tool/compile/ClangCommand.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudatidy {
namespace {

/// A folder in which the user's files have their own absolute paths, so that
/// they find each other as they do on disk.
class TreeCopy {
public:
  explicit TreeCopy(std::string Folder) : Folder(std::move(Folder)) {}

  std::string placeOf(StringRef Path) const {
    return joinPath(Folder, "tree" + Path);
  }

  Error addFile(StringRef Path, StringRef Text) {
    addFolder(sys::path::parent_path(Path));
    return writeFile(placeOf(Path), Text);
  }

  /// With the folders above it, and the symbolic links in all of them.
  void addFolder(StringRef Path) {
    if (Path.empty() || !Made.insert(Path.str()).second)
      return;
    addFolder(sys::path::parent_path(Path));
    std::ignore = sys::fs::create_directory(placeOf(Path));
    std::error_code Failure;
    for (sys::fs::directory_iterator Entry(Path, Failure, false), End;
         !Failure && Entry != End; Entry.increment(Failure))
      if (Entry->type() == sys::fs::file_type::symlink_file)
        std::ignore = sys::fs::create_link(placeOf(realPath(Entry->path())),
                                           placeOf(Entry->path()));
  }

  /// \p Path, or a link to it whose name nvcc can be given.
  std::string plainName(const std::string &Path) {
    if (isPlainWord(Path))
      return Path;
    std::string Link = joinPath(Folder, "link" + Twine(Links++));
    std::ignore = sys::fs::create_link(Path, Link);
    return Link;
  }

private:
  std::string Folder;
  std::set<std::string> Made;
  unsigned Links = 0;
};

/// Each copied folder comes before the real one, which has what was not copied.
void addSearchPath(StringRef Flag, ArrayRef<std::string> Folders,
                   TreeCopy &Copy, std::vector<std::string> &Arguments) {
  for (const std::string &Given : Folders) {
    std::string Real = realPath(Given);
    Copy.addFolder(Real);
    Arguments.push_back(Flag.str() + Copy.plainName(Copy.placeOf(Real)));
    Arguments.push_back(Flag.str() + Copy.plainName(Real));
  }
}

/// Macros that cannot be arguments go into \p Main.
std::vector<std::string> trialArguments(const CompileFlags &Flags,
                                        TreeCopy &Copy, std::string &Main) {
  std::vector<std::string> Arguments = Flags.nvccSwitches();
  if (sys::fs::exists(Flags.HostCompiler) ||
      (!Flags.HostCompiler.empty() &&
       sys::findProgramByName(Flags.HostCompiler)))
    Arguments.push_back("-ccbin=" + Flags.HostCompiler);
  append_range(Arguments, Flags.Warnings);
  Arguments.push_back("-arch=" + architectureOf(Flags));
  erase_if(Arguments, std::not_fn(isPlainWord));
  for (const std::string &Macro : Flags.Macros)
    if (isPlainWord(Macro))
      Arguments.push_back(Macro);
    else
      Main += directiveFor(Macro);
  addSearchPath("-Xcompiler=-iquote", Flags.QuoteIncludes, Copy, Arguments);
  addSearchPath("-I", Flags.Includes, Copy, Arguments);
  addSearchPath("-isystem=", Flags.SystemIncludes, Copy, Arguments);
  return Arguments;
}

/// Without its place, which is in a text that the user never sees.
std::string firstNvccError(StringRef Output) {
  static const Regex Complaint("(^|: |ptxas |nvcc )(fatal error|error|fatal)"
                               "( #[-0-9A-Z]+| *): *(.*)");
  for (StringRef Line : split(Output, '\n'))
    if (SmallVector<StringRef> Match; Complaint.match(Line, &Match))
      return Match.back().trim().str();
  return Output.trim().empty() ? "it says nothing"
                               : Output.trim().split('\n').first.str();
}

Expected<std::string> compileIn(const std::string &Folder, const Toolkit &Cuda,
                                const Unit &Source, const FileTexts &Texts,
                                unsigned Seconds) {
  TreeCopy Copy(Folder);
  for (const auto &[File, Text] : Texts)
    if (Error Failure = Copy.addFile(File, Text))
      return Failure;

  std::string Main;
  std::vector<std::string> Arguments = trialArguments(Source.Flags, Copy, Main);
  std::vector<std::string> Included = Source.Flags.ForcedIncludes;
  Included.push_back(Source.File);
  for (const std::string &File : Included)
    Main +=
        "#include \"" +
        (Texts.contains(realPath(File)) ? Copy.placeOf(realPath(File)) : File) +
        "\"\n";
  std::string Input = joinPath(Folder, "unit.cu");
  std::string Object = joinPath(Folder, "unit.o");
  std::string Log = joinPath(Folder, "log");
  if (Error Failure = writeFile(Input, Main))
    return Failure;

  std::vector<StringRef> Command = {Cuda.Nvcc, "-c",   Input,
                                    "-o",      Object, "-Xptxas=-v"};
  append_range(Command, Arguments);
  std::string Trouble;
  if (sys::ExecuteAndWait(Cuda.Nvcc, Command, std::nullopt,
                          {StringRef(), StringRef(Log), StringRef(Log)},
                          Seconds,
                          /*MemoryLimit=*/0, &Trouble) == 0)
    return readFile(Log);
  return createStringError(
      Trouble.empty()
          ? firstNvccError(expectedToOptional(readFile(Log)).value_or(""))
          : Trouble);
}

} // namespace

Expected<std::string> tryNvcc(const Toolkit &Cuda, const Unit &Source,
                              const std::set<std::string> &Files,
                              const FileTexts &Replaced, unsigned Seconds) {
  SmallString<128> Folder;
  if (std::error_code Failure =
          sys::fs::createUniqueDirectory("cuda-tidy", Folder))
    return createStringError("cannot make a temporary folder: " +
                             Failure.message());
  scope_exit Remove([&] { std::ignore = sys::fs::remove_directories(Folder); });
  FileTexts Texts = Replaced;
  for (const std::string &File : Files)
    if (auto Text = expectedToOptional(readFile(File)))
      Texts.try_emplace(File, std::move(*Text));
  return compileIn(realPath(Folder), Cuda, Source, Texts, Seconds);
}

std::vector<std::string> registerShortages(const std::string &Report,
                                           ArrayRef<LargestBlock> Blocks) {
  std::set<std::string> Lines;
  for (const auto &[Symbol, Use] : runtime::parsePtxasReport(Report)) {
    // A fix may add a parameter, so the name goes without them.
    std::string Name = Symbol;
    if (ItaniumPartialDemangler Parts; !Parts.partialDemangle(Symbol.c_str()))
      if (const std::unique_ptr<char, decltype(&std::free)> Plain(
              Parts.getFunctionBaseName(nullptr, nullptr), std::free);
          Plain)
        Name = Plain.get();
    const auto *Largest = find_if(
        Blocks, [&](const LargestBlock &Each) { return Each.Kernel == Name; });
    if (Largest == Blocks.end())
      continue;
    for (unsigned Threads = Largest->Threads;
         Threads > runtime::largestBlockFor(Use); Threads /= 2)
      Lines.insert(formatv("'{0}' has too many registers for a block of {1} "
                           "threads; give it __launch_bounds__",
                           Name, Threads));
  }
  return {Lines.begin(), Lines.end()};
}

} // namespace cudatidy
