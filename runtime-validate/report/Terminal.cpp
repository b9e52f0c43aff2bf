#include "runtime-validate/report/Terminal.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>

namespace cudatidy::runtime {

/// A longer cell pushes its row along instead of widening the whole column.
constexpr size_t WidestColumn = 48;

std::string printable(std::string_view Text, std::string_view Kept) {
  std::string Shown;
  while (!Text.empty()) {
    size_t Length = utf8Length(Text);
    auto Lead = static_cast<unsigned char>(Text[0]);
    bool Control =
        (Lead < ' ' || Lead == 0x7F) && !contains(Kept, Text.substr(0, 1));
    Shown += Length == 0 || Control ? "?" : Text.substr(0, Length);
    Text.remove_prefix(std::max<size_t>(Length, 1));
  }
  return Shown;
}

std::string progressLine(const KernelResult &Kernel) {
  std::string Line = printable(Kernel.Name) + ": " + nameOf(Kernel.Judged);
  if (!Kernel.Timings.empty() && Kernel.Judged != Verdict::Wrong)
    Line += ", " + speedupText(Kernel.Timings.back().Cold);
  return Line;
}

std::string terminalTable(const Table &Rows) {
  std::vector<size_t> Widths;
  for (const TableRow &Row : Rows) {
    Widths.resize(Row.size());
    for (size_t I = 0; I < Row.size(); ++I)
      Widths[I] = std::max(Widths[I], std::min(Row[I].size(), WidestColumn));
  }
  std::string Text;
  for (const TableRow &Row : Rows) {
    for (size_t I = 0; I < Row.size(); ++I)
      Text +=
          printable(Row[I]) +
          std::string(Widths[I] - std::min(Widths[I], Row[I].size()) + 2, ' ');
    Text.erase(Text.find_last_not_of(' ') + 1);
    Text += '\n';
  }
  return Text;
}

std::string terminalReport(const Results &Found) {
  std::string Text = printable(setupLine(Found)) + "\n\n";
  for (const Table &Rows : {resourceTable(Found), verdictTable(Found)})
    if (!Rows.empty())
      Text += terminalTable(Rows) + "\n";
  for (const std::string &Line : remarks(Found))
    Text += printable(Line) + "\n";
  return Text + summaryLine(Found) + "\n";
}

} // namespace cudatidy::runtime
