#include "runtime-validate/gpu/Job.h"
#include "tool/cli/Commands.h"
#include "tool/integrate/Commands.h"
#include "tool/support/Version.h"
#include "tool/validate/Commands.h"
#include "clang/Basic/Version.h"
#include "llvm/Support/FormatVariadic.h"

using namespace cudatidy;
using namespace llvm;

namespace {

struct Command {
  StringLiteral Name;
  StringLiteral Purpose;
  ExitStatus (*Run)(CommandArguments);
};

constexpr Command Commands[] = {
    {"validate", "Prove the fixes on a GPU, and keep the winners", runValidate},
    {"record", "Record the launches of a program, for validate", runRecord},
    {"infer", "Propose assumptions that settle findings", runInfer},
    {"doctor", "Check the toolkit, the database and the GPU", runDoctor},
    {"explain", "Print the page of a check", runExplain},
    {"export", "Write compile commands that clang-tidy can read", runExport},
    {"merge", "Join the results of --shard", runMerge},
};

std::string overview() {
  std::string Text =
      "Finds narrow, misaligned and incomplete memory accesses in CUDA "
      "kernels, and\nfixes them. FLAGS may be nvcc's or Clang's. The exit "
      "status is 0 if all is clean,\n1 for findings, and 2 for bad usage or a "
      "file that was not analysed in full.\n\nCOMMANDS, each with its own "
      "--help:\n";
  for (const Command &Each : Commands)
    Text += formatv("  cuda-tidy {0,-9} {1}\n", Each.Name, Each.Purpose);
  return Text;
}

/// LLVM's library registers thousands, which would be accepted and suggested.
void removeForeignOptions() {
  for (auto [Name, Option] : to_vector(cl::getRegisteredOptions()))
    if (!is_contained({"help", "h", "version"}, Name))
      Option->removeArgument();
}

ExitStatus run(std::vector<const char *> Arguments) {
  for (const Command &Each : Commands) {
    if (Arguments.size() < 2 || Each.Name != Arguments[1])
      continue;
    std::string Name = "cuda-tidy " + Each.Name.str();
    Arguments[1] = Name.c_str();
    return Each.Run(ArrayRef(Arguments).drop_front());
  }
  Arguments[0] = "cuda-tidy";
  return runLint(Arguments, overview());
}

} // namespace

int main(int Count, char **Arguments) {
  if (Count == 2 && StringRef(Arguments[1]) == runtime::WorkerFlag)
    return runtime::serveJobs();
  cl::SetVersionPrinter([](raw_ostream &Out) {
    Out << "cuda-tidy " << version() << " (Clang " CLANG_VERSION_STRING ")\n"
        << "Built on LLVM " LLVM_VERSION_STRING "; supports CUDA Toolkit "
        << OldestToolkit << ".x to " << NewestToolkit << ".x\n";
  });
  removeForeignOptions();
  ExitStatus Status = run({Arguments, Arguments + Count});
  outs().flush();
  if (std::error_code Failure = outs().error()) {
    outs().clear_error();
    Status = fail(
        createStringError("cannot write the report: " + Failure.message()));
  }
  return static_cast<int>(Status);
}
