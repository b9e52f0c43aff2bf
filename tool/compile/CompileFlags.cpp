#include "tool/compile/CompileFlags.h"

#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace cudatidy {
namespace {

using Words = std::vector<std::string>;

enum class Meaning : uint8_t {
  Include,
  QuoteInclude,
  SystemInclude,
  ForcedInclude,
  Define,
  Undefine,
  Standard,
  Architecture,
  Language,
  HostFlags,
  OptionsFile,
  /// A setting that nvcc is given again, by its first name.
  NvccSetting,
  /// The same, for nvcc's warnings.
  NvccWarning,
  /// The same, for a setting or a list of options that only shapes the code.
  CodeSetting,
  HostCompiler,
  /// Ignored, along with a value that may look like a flag.
  Foreign,
};

/// Its value follows `=` or is the next argument. After a name of one letter it
/// may also follow directly.
struct ValueFlag {
  /// Separated by spaces.
  StringLiteral Names;
  Meaning Is;
};

constexpr ValueFlag ValueFlags[] = {
    {"-include-pch -Xlinker --linker-options -Xnvlink --nvlink-options "
     "-Xarchive --archive-options -Xfatbin --fatbin-options -run-args "
     "--run-args -mllvm -Xcuda-ptxas -Xcuda-fatbinary -Xassembler -cudart "
     "--cudart -cudadevrt --cudadevrt --threads -odir --output-directory "
     "--output-file -keep-dir --keep-dir -compress-mode --compress-mode -MF "
     "-MT -MQ --dependency-output -diag-warn --diag-warn -code --gpu-code",
     Meaning::Foreign},
    {"-Xptxas --ptxas-options", Meaning::CodeSetting},
    {"-Xcicc", Meaning::CodeSetting},
    {"-Xcudafe", Meaning::CodeSetting},
    {"--optimize", Meaning::CodeSetting},
    {"-Ofc --Ofast-compile", Meaning::CodeSetting},
    {"-dopt --dopt", Meaning::CodeSetting},
    {"-jtd --jump-table-density", Meaning::CodeSetting},
    {"-split-compile --split-compile", Meaning::CodeSetting},
    {"-ftemplate-depth --ftemplate-depth", Meaning::CodeSetting},
    {"-device-stack-protector --device-stack-protector", Meaning::CodeSetting},
    {"-static-global-template-stub --static-global-template-stub",
     Meaning::CodeSetting},
    {"-ccbin --compiler-bindir", Meaning::HostCompiler},
    {"-I --include-path --include-directory", Meaning::Include},
    {"-iquote", Meaning::QuoteInclude},
    {"-isystem --system-include -idirafter", Meaning::SystemInclude},
    {"-include --pre-include --include -imacros", Meaning::ForcedInclude},
    {"-D --define-macro", Meaning::Define},
    {"-U --undefine-macro", Meaning::Undefine},
    {"-std --std", Meaning::Standard},
    {"-arch --gpu-architecture -gencode --generate-code --cuda-gpu-arch "
     "--offload-arch",
     Meaning::Architecture},
    {"-x --x --language", Meaning::Language},
    {"-Xcompiler --compiler-options", Meaning::HostFlags},
    {"-optf --options-file", Meaning::OptionsFile},
    {"-rdc --relocatable-device-code", Meaning::NvccSetting},
    {"-maxrregcount --maxrregcount", Meaning::NvccSetting},
    {"-ftz --ftz", Meaning::NvccSetting},
    {"-prec-div --prec-div", Meaning::NvccSetting},
    {"-prec-sqrt --prec-sqrt", Meaning::NvccSetting},
    {"-fmad --fmad", Meaning::NvccSetting},
    {"-default-stream --default-stream", Meaning::NvccSetting},
    {"-diag-suppress --diag-suppress", Meaning::NvccWarning},
    {"-diag-error --diag-error", Meaning::NvccWarning},
    {"-Werror --Werror", Meaning::NvccWarning},
};

/// The spellings of each switch; the first is the one that is kept.
constexpr StringLiteral NvccSwitchNames[] = {
    ("--extended-lambda -extended-lambda --expt-extended-lambda "
     "-expt-extended-lambda"),
    ("--expt-relaxed-constexpr -expt-relaxed-constexpr "
     "-nvcc_options=relaxed-constexpr"),
    "--use_fast_math -use_fast_math",
    "-rdc=true -dc --device-c -fgpu-rdc -fcuda-rdc",
    "--restrict -restrict",
};

/// Switches of nvcc that only shape the code.
constexpr StringLiteral CodeSwitchPattern =
    "^--?(O[0-3]|g|G|debug|device-debug|lineinfo|generate-line-info|m64|noeh|"
    "no-exceptions|extra-device-vectorization|allow-unsupported-compiler|"
    "nohdinitlist|no-host-device-initializer-list|nohdmoveforward|"
    "no-host-device-move-forward)$";

/// Switches about outputs, linking, warnings and the way in which nvcc works.
constexpr StringLiteral IdleSwitchPattern =
    "^(-[lLMWt].*|--?(c|compile|o|v|verbose|shared|keep|save-temps|res-usage|"
    "resource-usage|no-compress|src-in-ptx|source-in-ptx|disable-warnings|"
    "(no-)?display-error-number|forward-unknown-.*|generate-.*dependenc.*|W.*|"
    "jobserver))$";

constexpr StringLiteral HostSwitchNames[] = {
    "-funsigned-char", "-fsigned-char", "-fshort-enums", "-fshort-wchar",
    "-fms-extensions", "-fchar8_t",     "-fno-char8_t",
};

/// Clang also takes the folder directly after these.
constexpr StringLiteral JoinedNames[] = {"-isystem", "-iquote", "-idirafter"};

constexpr unsigned MaxNesting = 16;

void addOnce(Words &List, const std::string &Item) {
  if (!is_contained(List, Item))
    List.push_back(Item);
}

Words tokenize(StringRef Text) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Tokens;
  cl::TokenizeGNUCommandLine(Text, Saver, Tokens);
  return {Tokens.begin(), Tokens.end()};
}

/// Splits at the commas that are neither escaped, quoted nor in parentheses.
Words splitList(StringRef List) {
  Words Items(1);
  int Depth = 0;
  bool Quoted = false;
  for (size_t I = 0; I < List.size(); ++I) {
    char Next = List[I];
    Quoted ^= Next == '"';
    Depth += (Next == '(') - (Next == ')');
    if (List.substr(I).starts_with("\\,"))
      Items.back() += List[++I];
    else if (Next == ',' && !Quoted && Depth == 0)
      Items.emplace_back();
    else
      Items.back() += Next;
  }
  erase(Items, "");
  return Items;
}

/// The arguments that nvcc passes on for a list of options.
Words wordsOfList(StringRef List) {
  Words Arguments;
  for (const std::string &Item : splitList(List))
    append_range(Arguments, tokenize(StringRef(Item).trim('"')));
  return Arguments;
}

std::string variable(StringRef Name) {
  return sys::Process::GetEnv(Name).value_or("");
}

class Reader {
public:
  Reader(CompileFlags &Flags, StringRef Directory, Dialect Written)
      : Flags(Flags), Directory(Directory), Written(Written) {}

  void read(ArrayRef<std::string> Arguments) {
    if (Nesting == MaxNesting)
      return;
    ++Nesting;
    while (!Arguments.empty()) {
      StringRef Argument = Arguments.consume_front();
      // What these pass on to Clang's front end is read like any other flag.
      if (Argument == "-Xclang" || Argument == "-Xpreprocessor")
        continue;
      // Clang's takes no value.
      if (Argument == "-Werror" && !InHostFlags &&
          (Arguments.empty() || Arguments.front().starts_with('-')))
        continue;
      if (Argument.consume_front("@"))
        readOptionsFile(absolutePath(Argument, Directory));
      else if (Argument.consume_front("-Wp,"))
        read(splitList(Argument));
      else if (!readSwitch(Argument) && !readHostWarning(Argument) &&
               !readValueFlag(Argument, Arguments))
        readOther(Argument);
    }
    --Nesting;
  }

private:
  bool readSwitch(StringRef Argument) {
    if (is_contained(HostSwitchNames, Argument)) {
      Flags.HostSwitches.push_back(Argument.str());
      return true;
    }
    if (InHostFlags)
      return false;
    // For nvcc, it is the host compiler's.
    if (Argument == "-ffast-math" && Written == Dialect::Clang)
      Argument = "--use_fast_math";
    for (StringRef Names : NvccSwitchNames) {
      if (is_contained(split(Names, ' '), Argument)) {
        addOnce(Flags.NvccSwitches, Names.split(' ').first.str());
        return true;
      }
    }
    return false;
  }

  /// nvcc has a `-Werror` of its own, which takes a list of kinds.
  bool readHostWarning(StringRef Argument) {
    static const Regex Warning("^-(w|W[a-z][-a-z0-9+=]+|pedantic(-errors)?)$");
    if (!Warning.match(Argument))
      return false;
    if (Written == Dialect::Clang)
      return true;
    if (InHostFlags)
      Flags.Warnings.push_back("-Xcompiler=" + Argument.str());
    else if (Argument == "-w")
      Flags.Warnings.push_back(Argument.str());
    return InHostFlags;
  }

  void readOther(StringRef Argument) {
    static const Regex Code(CodeSwitchPattern), Idle(IdleSwitchPattern);
    static const Regex ForHost("^-([fm].+|pthread)$");
    if (Written == Dialect::Clang || !Argument.starts_with("-"))
      return;
    if (!InHostFlags && Code.match(Argument))
      addOnce(Flags.CodeSwitches, Argument.str());
    else if (Idle.match(Argument))
      return;
    else if (InHostFlags || ForHost.match(Argument))
      addOnce(Flags.CodeSwitches, "-Xcompiler=" + Argument.str());
    else
      addOnce(Flags.Unknown, Argument.str());
  }

  bool readValueFlag(StringRef Argument, ArrayRef<std::string> &Rest) {
    for (const ValueFlag &Flag : ValueFlags) {
      for (StringRef Name : split(Flag.Names, ' ')) {
        StringRef Value = Argument;
        if (!Value.consume_front(Name))
          continue;
        if (Value.empty()) {
          if (Rest.size() > 1 && Rest.front() == "-Xclang")
            Rest = Rest.drop_front();
          if (!Rest.empty())
            apply(Flag, Rest.consume_front());
          return true;
        }
        if (Value.consume_front("=") || Name.size() == 2 ||
            is_contained(JoinedNames, Name)) {
          apply(Flag, Value);
          return true;
        }
      }
    }
    return false;
  }

  void apply(const ValueFlag &Flag, StringRef Value) {
    switch (Flag.Is) {
    case Meaning::Include:
      return addPaths(Flags.Includes, Value);
    case Meaning::QuoteInclude:
      return addPaths(Flags.QuoteIncludes, Value);
    case Meaning::SystemInclude:
      return addPaths(Flags.SystemIncludes, Value);
    case Meaning::ForcedInclude:
      return addForcedIncludes(Value);
    case Meaning::Define:
      return addMacros("-D", Value);
    case Meaning::Undefine:
      return addMacros("-U", Value);
    case Meaning::Standard:
      return setStandard(Value);
    case Meaning::Architecture:
      return addArchitectures(Value);
    case Meaning::Language:
      Flags.ForcesCuda = Value == "cu" || Value == "cuda";
      return;
    case Meaning::HostFlags:
      return readHostFlags(Value);
    case Meaning::OptionsFile:
      for (const std::string &File : paths(Value))
        readOptionsFile(File);
      return;
    case Meaning::NvccSetting:
      return addOnce(Flags.NvccSwitches,
                     (Flag.Names.split(' ').first + "=" + Value).str());
    case Meaning::NvccWarning:
      for (const std::string &Kind : splitList(Value))
        Flags.Warnings.push_back(
            (Flag.Names.split(' ').first + "=" + Kind).str());
      return;
    case Meaning::CodeSetting:
      if (Written == Dialect::Nvcc)
        for (const std::string &Word : wordsOfList(Value))
          Flags.CodeSwitches.push_back(
              (Flag.Names.split(' ').first + "=" + Word).str());
      return;
    case Meaning::HostCompiler:
      Flags.HostCompiler =
          Value.contains('/') ? absolutePath(Value, Directory) : Value.str();
      return;
    case Meaning::Foreign:
      return;
    }
  }

  Words items(StringRef Value) const {
    return Written == Dialect::Nvcc ? splitList(Value) : Words{Value.str()};
  }

  Words paths(StringRef Value) const {
    if (std::string Whole = absolutePath(Value, Directory);
        sys::fs::exists(Whole))
      return {Whole};
    Words Paths = items(Value);
    for (std::string &Path : Paths)
      Path = absolutePath(StringRef(Path).trim('"'), Directory);
    return Paths;
  }

  void addPaths(Words &List, StringRef Value) {
    for (const std::string &Path : paths(Value))
      addOnce(List, Path);
  }

  /// One that is not in the command's folder is found like any other header.
  void addForcedIncludes(StringRef Value) {
    for (const std::string &Name : items(Value)) {
      std::string Path = absolutePath(Name, Directory);
      addOnce(Flags.ForcedIncludes, sys::fs::exists(Path) ? Path : Name);
    }
  }

  void addMacros(StringRef Prefix, StringRef Value) {
    for (StringRef Macro : items(Value))
      if (!Macro.empty() && (isAlpha(Macro[0]) || Macro[0] == '_'))
        Flags.Macros.push_back((Prefix + Macro).str());
  }

  void setStandard(StringRef Value) {
    static const Regex Known(
        R"(^(c|gnu)\+\+(98|03|11|14|17|20|23|26|0x|1y|1z|2a|2b|2c)$)");
    if (Known.match(Value))
      Flags.Standard = Value;
  }

  /// `native` names none, which leaves the default.
  void addArchitectures(StringRef Value) {
    if (Value == "all")
      Value = "sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 sm_120";
    else if (Value == "all-major")
      Value = "sm_75 sm_80 sm_90 sm_100 sm_120";
    static const Regex Name("(sm|compute|lto)_([0-9]{2,3}[af]?)");
    for (SmallVector<StringRef, 3> Match; Name.match(Value, &Match);
         Value = Value.substr(Match[0].end() - Value.begin()))
      addOnce(Flags.Architectures, ("sm_" + Match[2]).str());
  }

  void readHostFlags(StringRef Value) {
    Words Arguments = wordsOfList(Value);
    // MSVC's spellings.
    for (std::string &Argument : Arguments) {
      StringRef Flag = Argument;
      if (Flag.consume_front("/std:"))
        Argument = ("-std=" + Flag).str();
      else if (Flag.starts_with("/D") && !Flag.substr(1).contains('/'))
        Argument[0] = '-';
    }
    SaveAndRestore Inside(InHostFlags, true);
    read(Arguments);
  }

  void readOptionsFile(const std::string &File) {
    if (is_contained(Flags.OptionsFiles, File))
      return;
    Flags.OptionsFiles.push_back(File);
    std::optional<std::string> Text;
    if (sys::fs::is_regular_file(File))
      Text = expectedToOptional(readText(File));
    if (Text)
      read(tokenize(*Text));
    else
      Flags.UnreadFiles.push_back(File);
  }

  CompileFlags &Flags;
  StringRef Directory;
  Dialect Written;
  unsigned Nesting = 0;
  bool InHostFlags = false;
};

std::string escapeCommas(StringRef Value) {
  return join(split(Value, ','), "\\,");
}

/// nvcc knows only the final names, and no GNU dialects.
std::string nvccStandard(StringRef Standard) {
  static const std::map<StringRef, StringRef> FinalNames = {
      {"98", "03"}, {"0x", "11"}, {"1y", "14"}, {"1z", "17"},
      {"2a", "20"}, {"2b", "23"}, {"2c", "26"}};
  StringRef Year = Standard.take_back(2);
  auto Final = FinalNames.find(Year);
  return ("c++" + (Final == FinalNames.end() ? Year : Final->second)).str();
}

} // namespace

void CompileFlags::add(ArrayRef<std::string> Arguments, StringRef Directory,
                       Dialect Written) {
  Reader(*this, Directory, Written).read(Arguments);
}

CompileFlags CompileFlags::ofCommand(ArrayRef<std::string> Arguments,
                                     StringRef Directory, Dialect Written) {
  CompileFlags Flags{.IsClang = Written == Dialect::Clang};
  auto AddForNvcc = [&](StringRef Name) {
    if (!Flags.IsClang)
      Flags.add(tokenize(variable(Name)), Directory);
  };
  AddForNvcc("NVCC_PREPEND_FLAGS");
  Flags.add(Arguments, Directory, Written);
  AddForNvcc("NVCC_APPEND_FLAGS");
  for (auto [Name, List] :
       {std::pair("CPATH", &Flags.Includes),
        std::pair("CPLUS_INCLUDE_PATH", &Flags.SystemIncludes)})
    if (const std::string Folders = variable(Name); !Folders.empty())
      for (StringRef Folder : split(Folders, ':'))
        // The system's own folders keep their place and their kind.
        if (!is_contained({"/usr/include", "/usr/local/include"}, Folder))
          addOnce(*List, absolutePath(Folder, Directory));
  return Flags;
}

std::string searchPathVariables() {
  return variable("CPATH") + "\n" + variable("CPLUS_INCLUDE_PATH");
}

bool isPlainWord(StringRef Word) {
  return all_of(Word, [](char Next) {
    return isAlnum(Next) || StringRef("_-+=./").contains(Next);
  });
}

bool CompileFlags::defines(StringRef Name) const {
  for (StringRef Macro : reverse(Macros))
    if (Macro.substr(2).split('=').first == Name)
      return Macro.starts_with("-D");
  return false;
}

Words CompileFlags::nvccSwitches() const {
  Words Switches = CompileFlags{.Standard = Standard,
                                .NvccSwitches = NvccSwitches,
                                .HostSwitches = HostSwitches}
                       .nvccArguments();
  append_range(Switches, CodeSwitches);
  return Switches;
}

Words CompileFlags::nvccArguments() const {
  Words Arguments;
  auto AddEach = [&](StringRef Prefix, const Words &Values) {
    for (const std::string &Value : Values)
      Arguments.push_back(Prefix.str() + escapeCommas(Value));
  };
  if (!Standard.empty())
    Arguments.push_back("-std=" + nvccStandard(Standard));
  AddEach("-I", Includes);
  AddEach("-I", QuoteIncludes);
  AddEach("-isystem=", SystemIncludes);
  AddEach("-include=", ForcedIncludes);
  AddEach("", Macros);
  AddEach("", NvccSwitches);
  AddEach("-Xcompiler=", HostSwitches);
  return Arguments;
}

} // namespace cudatidy
