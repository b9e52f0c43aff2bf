#include "runtime-validate/report/Terminal.h"
#include "tool/validate/report/Reports.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace cudatidy::runtime;

namespace cudatidy::validate {
namespace {

std::string escaped(StringRef Text) {
  std::string Safe;
  for (char Letter : printable(Text)) {
    if (StringRef("\\`*_[]<>|&~#@$!").contains(Letter))
      Safe += '\\';
    Safe += Letter;
  }
  return Safe;
}

std::string tableOf(const Table &Rows) {
  std::string Text;
  for (const TableRow &Row : Rows) {
    Text += "| " + join(map_range(Row, escaped), " | ") + " |\n";
    if (&Row == &Rows.front())
      Text += "|" + join(TableRow(Row.size(), "---"), "|") + "|\n";
  }
  return Rows.empty() ? "" : Text + "\n";
}

std::string fenced(StringRef Diff) {
  std::string Fence = "```";
  while (Diff.contains(Fence))
    Fence += '`';
  return Fence + "diff\n" + printable(Diff, "\n\t") + Fence + "\n\n";
}

std::string detailsOf(const KernelResult &Kernel, const Results &Found) {
  if (Kernel.Diff.empty() && Kernel.Timings.empty())
    return "";
  std::string Text;
  raw_string_ostream Out(Text);
  Out << "<details><summary><code>";
  printHTMLEscaped(printable(rowName(Kernel, Found)), Out);
  Out << "</code>: " << nameOf(Kernel.Judged) << "</summary>\n\n"
      << tableOf(timingTable(Kernel, Found)) << tableOf(variantTable(Kernel))
      << (Kernel.Diff.empty() ? "" : fenced(Kernel.Diff)) << "</details>\n\n";
  return Text;
}

} // namespace

std::string markdownReport(const Results &Found) {
  std::string Text = "## cuda-tidy validate: " + summaryLine(Found) + "\n\n" +
                     escaped(setupLine(Found)) + "\n\n" +
                     tableOf(verdictTable(Found));
  std::vector<std::string> Remarks = remarks(Found);
  for (const std::string &Line : Remarks)
    Text += "- " + escaped(Line) + (&Line == &Remarks.back() ? "\n\n" : "\n");
  Text += tableOf(resourceTable(Found));
  for (const KernelResult &Kernel : Found.Kernels)
    Text += detailsOf(Kernel, Found);
  return Text;
}

} // namespace cudatidy::validate
