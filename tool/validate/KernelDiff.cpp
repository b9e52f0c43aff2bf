#include "tool/validate/KernelDiff.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy::validate {

static std::string diffOf(const FixedFile &Fixed) {
  std::string Text;
  raw_string_ostream Out(Text);
  printDiff({{Fixed}}, Out);
  return Text;
}

KernelDiffs::KernelDiffs(const FixPlan &Changes) {
  for (const FixedFile &Fixed : Changes.Files) {
    FileChanges &Own = Files.emplace_back(Fixed.File, Fixed.Before);
    std::string Text = diffOf(Fixed);
    uint32_t Next = 0;
    bool Continues = false;
    // The first two lines name the file.
    for (StringRef Line : drop_begin(split(Text, '\n'), 2)) {
      if (Line.consume_front("@@ -"))
        Line.consumeInteger(10, Next);
      bool Removes = Line.starts_with("-");
      bool Adds = Line.starts_with("+");
      if ((Removes || Adds) && !Continues)
        Own.Runs.push_back({Next, Next});
      Continues = Removes || Adds || Line.starts_with("\\");
      if (Adds)
        Own.Runs.back().Text += Line.drop_front().str() + "\n";
      if (Removes || Line.starts_with(" "))
        ++Next;
      if (Removes)
        Own.Runs.back().End = Next;
    }
  }
}

std::string KernelDiffs::touching(ArrayRef<LineRange> Lines) const {
  std::string Text;
  for (const FileChanges &Own : Files) {
    std::string After;
    StringRef Rest = Own.Before;
    uint32_t Next = 1;
    auto TakeUpTo = [&](uint32_t End) {
      const char *Start = Rest.data();
      for (; Next < End; ++Next)
        Rest = Rest.substr(Rest.split('\n').first.size() + 1);
      return StringRef(Start, Rest.data() - Start);
    };
    for (const Run &Each : Own.Runs) {
      // An addition belongs to the lines on both sides of it.
      bool Adds = Each.Begin == Each.End;
      if (none_of(Lines, [&](const LineRange &Range) {
            return Range.overlaps(Own.File, Each.Begin - Adds,
                                  Each.End - !Adds);
          }))
        continue;
      After += TakeUpTo(Each.Begin).str() + Each.Text;
      TakeUpTo(Each.End);
    }
    if (Next > 1 || !After.empty())
      Text += diffOf({Own.File, Own.Before, After + Rest.str()});
  }
  return Text;
}

} // namespace cudatidy::validate
