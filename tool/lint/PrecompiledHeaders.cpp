#include "tool/lint/PrecompiledHeaders.h"

#include "tool/compile/ClangCommand.h"
#include "tool/lint/ParsedUnit.h"
#include "clang/Basic/Version.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy {

static constexpr llvm::StringLiteral StandardHeaders =
    "algorithm array cfloat chrono cstdint cstdio cstring ctime fstream "
    "functional iomanip iostream limits map memory mutex sstream stdio.h "
    "stdint.h math.h string unordered_map vector";

static constexpr llvm::StringLiteral CostlyHeaders[] = {
    "cooperative_groups.h",
    "cooperative_groups/reduce.h",
    "cub/cub.cuh",
    "cublasLt.h",
    "cublas_v2.h",
    "cuda/barrier",
    "cuda/pipeline",
    "cuda_bf16.h",
    "cuda_fp16.h",
    "cuda_fp4.h",
    "cuda_fp8.h",
    "curand_kernel.h",
    "mma.h",
    "thrust/device_ptr.h",
    "thrust/device_vector.h",
    "thrust/host_vector.h",
    "thrust/sort.h",
};

/// Building one costs about as much as parsing this many files without it.
static constexpr size_t MinUsers = 4;

std::string PrecompiledHeaders::Recipe::text() const {
  std::string Text = "// " + Platform + "\n";
  for (StringRef Header : split(StandardHeaders, ' '))
    Text += "#include <" + Header.str() + ">\n";
  for (const std::string &Header : Headers)
    Text += "#include <" + Header + ">\n";
  return Text;
}

PrecompiledHeaders::Recipe
PrecompiledHeaders::recipeFor(const Unit &Source) const {
  ClangCommand Command = translate(Source.Flags, Cuda);
  std::string Platform = clang::getClangFullVersion() + searchPathVariables();
  Platform += join(Command.Platform, "\n");
  for (const auto &[Path, Text] : Command.Shims)
    if (!is_contained(Command.Project, Path))
      Platform += Path + Text;
  Recipe Wanted{digest(Platform), {}};
  copy_if(Source.ToolkitHeaders, std::back_inserter(Wanted.Headers),
          [](StringRef Header) { return is_contained(CostlyHeaders, Header); });
  return Wanted;
}

void PrecompiledHeaders::add(const Recipe &Built, CacheEntry Entry) {
  Dependencies::value_type Input = Store.bundle(Entry.inputs());
  Ready.emplace(Built, PrecompiledHeader{std::move(Entry), std::move(Input)});
}

bool PrecompiledHeaders::load(const Recipe &Wanted) {
  if (!Ready.contains(Wanted))
    if (std::optional<CacheEntry> Entry = Store.find(Wanted.text()))
      add(Wanted, std::move(*Entry));
  return Ready.contains(Wanted);
}

void PrecompiledHeaders::build(const std::map<Recipe, const Unit *> &Wanted,
                               const WorkerLimits &Limits) {
  std::vector<std::pair<Recipe, const Unit *>> Tasks(Wanted.begin(),
                                                     Wanted.end());
  runInWorkers(
      Tasks.size(), Limits,
      [&](size_t Task) {
        return ParsedUnit::buildPrecompiledHeader(
            Tasks[Task].second->Flags, Cuda, Tasks[Task].first.text());
      },
      [&](size_t Task, Expected<std::string> Packed) {
        const Recipe &Built = Tasks[Task].first;
        if (!Packed)
          return consumeError(Packed.takeError());
        // Mapped from the cache, it takes no room in workers that do not use
        // it.
        Store.store(Built.text(), *Packed);
        if (!load(Built))
          if (auto Entry =
                  CacheEntry::unpack(MemoryBuffer::getMemBufferCopy(*Packed)))
            add(Built, std::move(*Entry));
      });
}

void PrecompiledHeaders::prepare(ArrayRef<const Unit *> Units,
                                 const WorkerLimits &Limits) {
  std::map<Recipe, std::vector<const Unit *>> Users;
  for (const Unit *Source : Units)
    Users[recipeFor(*Source)].push_back(Source);

  std::map<Recipe, const Unit *> Wanted;
  for (const auto &[Exact, Group] : Users)
    if (!load(Exact) && Group.size() >= MinUsers)
      Wanted.emplace(Exact, Group.front());
  build(Wanted, Limits);

  Wanted.clear();
  for (const auto &[Exact, Group] : Users)
    if (Recipe Plain{Exact.Platform, {}}; !find(*Group.front()) && !load(Plain))
      Wanted.emplace(Plain, Group.front());
  build(Wanted, Limits);
}

const PrecompiledHeader *PrecompiledHeaders::find(const Unit &Source) const {
  Recipe Exact = recipeFor(Source);
  const PrecompiledHeader *Best = nullptr;
  for (const auto &[Offered, Each] : Ready)
    if (Offered.Platform == Exact.Platform &&
        includes(Exact.Headers, Offered.Headers) &&
        Each.Entry.value().size() > (Best ? Best->Entry.value().size() : 0))
      Best = &Each;
  return Best;
}

} // namespace cudatidy
