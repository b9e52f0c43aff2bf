#include "analysis/unit/Sample.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudatidy {

/// No further instantiation of a template is traced once this many syntax nodes
/// were visited. An elementwise kernel takes about a hundred.
constexpr uint64_t MaxTemplateSteps = 8'000;

using Instances = std::vector<const FunctionDecl *>;

/// Puts first those that bring a new value of some template argument.
static Instances mostVariedFirst(const Instances &All) {
  llvm::DenseSet<std::pair<size_t, unsigned>> Seen;
  Instances Varied, Rest;
  for (const FunctionDecl *Kernel : All) {
    const size_t Before = Seen.size();
    if (const TemplateArgumentList *Arguments =
            Kernel->getTemplateSpecializationArgs()) {
      for (const auto [Position, Argument] :
           llvm::enumerate(Arguments->asArray())) {
        std::string Text;
        llvm::raw_string_ostream Out(Text);
        Argument.print(Kernel->getASTContext().getPrintingPolicy(), Out, false);
        Seen.insert({Position, llvm::xxh3_64bits(Text)});
      }
    }
    (Seen.size() > Before ? Varied : Rest).push_back(Kernel);
  }
  llvm::append_range(Varied, Rest);
  return Varied;
}

std::vector<const FunctionDecl *> sampleKernels(Analysis &Unit) {
  llvm::MapVector<SourceLocation, Instances> ByTemplate;
  for (const FunctionDecl *Kernel : Unit.kernels())
    ByTemplate[Kernel->getLocation()].push_back(Kernel);
  llvm::DenseSet<const FunctionDecl *> Taken;
  for (const auto &Entry : ByTemplate) {
    uint64_t Steps = 0;
    for (const FunctionDecl *Kernel : mostVariedFirst(Entry.second)) {
      if (Steps >= MaxTemplateSteps)
        break;
      Steps += Unit.model(*Kernel).Steps;
      Taken.insert(Kernel);
    }
  }
  Instances Sampled;
  llvm::copy_if(
      Unit.kernels(), std::back_inserter(Sampled),
      [&](const FunctionDecl *Kernel) { return Taken.contains(Kernel); });
  return Sampled;
}

} // namespace cudatidy
