#include "fixits/vectorize/HelperParts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

using namespace llvm;

namespace cudatidy {

// The build makes a string literal of each file in helper/.
static constexpr HelperPart PacksPart{
    "PACKS",
#include "helper/packs.inc"
};
static constexpr HelperPart EachPart{
    "EACH",
#include "helper/each.inc"
};
static constexpr HelperPart RunPart{
    "RUN",
#include "helper/run.inc"
};
static constexpr HelperPart HintsPart{
    "HINTS",
#include "helper/hints.inc"
};
static constexpr HelperPart StepsPart{
    "STEPS",
#include "helper/steps.inc"
};
static constexpr HelperPart SomePart{
    "SOME",
#include "helper/some.inc"
};
static constexpr HelperPart WhenPart{
    "WHEN",
#include "helper/when.inc"
};

std::string nameOfHint(StringRef Intrinsic) {
  std::string Name = Intrinsic.ltrim('_').str();
  Name.front() = toUpper(Name.front());
  return Name;
}

static std::string defineHint(StringRef Intrinsic) {
  return formatv("struct {0} : Hinted<{0}> {{\n"
                 "  template <class W> __device__ static {1} {{\n"
                 "    {2};\n"
                 "  }\n"
                 "};\n",
                 nameOfHint(Intrinsic),
                 Intrinsic.starts_with("__ld") ? "W get(const W *from)"
                                               : "void put(W *to, W word)",
                 Intrinsic.starts_with("__ld")
                     ? "return " + Intrinsic.str() + "(from)"
                     : Intrinsic.str() + "(to, word)");
}

Expected<Edits> HelperUse::define() {
  std::map<std::string, std::string> Hints;
  for (const StreamPlan &Array : Rewrite.Streams)
    for (StringRef Hint : {Array.LoadHint, Array.StoreHint})
      if (Array.Packed && !Hint.empty())
        Hints.emplace(Hint.ltrim('_').upper(), defineHint(Hint));
  SmallVector<HelperPart, 4> Parts{PacksPart};
  for (const auto &[Name, Part] : {std::pair("run", RunPart),
                                   {"each", EachPart},
                                   {"each_if_packed", EachPart},
                                   {"step", StepsPart},
                                   {"some", SomePart},
                                   {"when", WhenPart}})
    if (Names.contains(Name))
      Parts.push_back(Part);
  if (!Hints.empty())
    Parts.push_back(HintsPart);
  for (const auto &[Name, Code] : Hints)
    Parts.push_back({Name, Code});
  return Shared.define(Parts,
                       SmallVector<StringRef>(Names.begin(), Names.end()));
}

} // namespace cudatidy
