#include "tool/validate/KernelDiff.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy::validate {

KernelDiffs::KernelDiffs(const FixPlan &Changes) {
  for (const FixedFile &Fixed : Changes.Files) {
    std::string Text;
    raw_string_ostream Out(Text);
    printDiff({{Fixed}}, Out);
    FileDiff &Diff = Files.emplace_back(Fixed.File);
    uint32_t Next = 0;
    for (StringRef Line : split(StringRef(Text).drop_back(), '\n')) {
      if (StringRef Rest = Line;
          Rest.consume_front("@@ -") && !Rest.consumeInteger(10, Next))
        Diff.Hunks.emplace_back();
      if (Diff.Hunks.empty()) {
        Diff.Heading += Line.str() + "\n";
        continue;
      }
      Hunk &Open = Diff.Hunks.back();
      Open.Text += Line.str() + "\n";
      if (Line.starts_with("-") || Line.starts_with("+"))
        Open.Changed.push_back(Next);
      Next += Line.starts_with("-") || Line.starts_with(" ");
    }
  }
}

std::string KernelDiffs::touching(ArrayRef<LineRange> Lines) const {
  std::string Text;
  for (const FileDiff &Diff : Files) {
    std::string Kept;
    for (const Hunk &Each : Diff.Hunks)
      if (any_of(Each.Changed, [&](uint32_t Line) {
            return any_of(Lines, [&](const LineRange &Range) {
              return Range.overlaps(Diff.File, Line, Line);
            });
          }))
        Kept += Each.Text;
    if (!Kept.empty())
      Text += Diff.Heading + Kept;
  }
  return Text;
}

} // namespace cudatidy::validate
