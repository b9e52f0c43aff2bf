#include "runtime-validate/report/Terminal.h"
#include "tool/validate/report/Reports.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace cudatidy::runtime;

namespace cudatidy::validate {
namespace {

constexpr StringLiteral Opening = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'">
<title>cuda-tidy validate</title>
<style>
:root { color-scheme: light dark; --faint: #8884; --dim: light-dark(#59636e, #9aa4af);
  --good: light-dark(#17762f, #56d364); --bad: light-dark(#c4202c, #ff7b72);
  --link: light-dark(#0860ca, #6cb6ff); }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 74rem; margin: 0 auto; padding: 1rem; }
h1 { margin-bottom: 0; }
h1 + p, h2 + p { color: var(--dim); margin-top: 0; }
h2 { margin: 2rem 0 .2rem; font-size: 1.2rem; }
h2, p, li { overflow-wrap: anywhere; }
section { border-top: 1px solid var(--faint); margin-top: 2rem; }
a { color: var(--link); }
.scroll, pre { overflow-x: auto; margin: .8rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .2rem 1.2rem .2rem 0; white-space: nowrap;
  border-bottom: 1px solid var(--faint); }
td:first-child { white-space: normal; min-width: 9rem; max-width: 26rem; overflow-wrap: anywhere; }
.good { color: var(--good); font-weight: 600; }
.bad { color: var(--bad); font-weight: 600; }
pre { font-size: 13px; border: 1px solid var(--faint); padding: .5rem; }
ins { text-decoration: none; color: var(--good); }
del { text-decoration: none; color: var(--bad); }
summary { cursor: pointer; }
.plot { width: 100%; max-width: 540px; font-size: 12px; fill: currentColor; }
.plot path { fill: none; stroke: currentColor; stroke-width: 2; }
.plot .grid { stroke: var(--faint); stroke-width: 1; }
.before, .copy { color: var(--dim); }
.after { color: var(--link); }
.copy path { stroke-dasharray: 4 3; stroke-width: 1; }
</style>
<h1>cuda-tidy validate</h1>
)";

class Page {
public:
  explicit Page(const Results &Found) : Found(Found) {}

  std::string render() {
    Out << Opening;
    element("p", setupLine(Found));
    element("h2", summaryLine(Found));
    table(verdictTable(Found), /*Linked=*/true);
    Out << "<ul>";
    for (const std::string &Line : remarks(Found))
      element("li", Line);
    Out << "</ul><h2>Registers and spills</h2>";
    table(resourceTable(Found));
    for (auto [Number, Kernel] : enumerate(
             make_filter_range(Found.Kernels, [](const KernelResult &Each) {
               return Each.Goal != Purpose::Resources;
             })))
      section(Kernel, Number);
    Out << "</html>\n";
    return std::move(Text);
  }

private:
  void text(StringRef Plain) { printHTMLEscaped(printable(Plain, "\t"), Out); }

  void element(StringRef Tag, StringRef Plain, StringRef Attributes = "") {
    Out << '<' << Tag << Attributes << '>';
    text(Plain);
    Out << "</" << Tag << '>';
  }

  static StringRef styleOf(StringRef Cell) {
    if (is_contained({"faster", "repaired"}, Cell))
      return " class='good'";
    return is_contained({"wrong", "slower", "confirmed", "differs", "faults"},
                        Cell)
               ? " class='bad'"
               : "";
  }

  /// With \p Linked, each row leads to the section of that number.
  void table(const Table &Rows, bool Linked = false) {
    if (Rows.empty())
      return;
    Out << "<div class='scroll'><table><tr>";
    for (const std::string &Heading : Rows.front())
      element("th", Heading);
    for (auto [Number, Row] : enumerate(drop_begin(Rows))) {
      Out << "\n<tr><td>";
      if (Linked)
        element("a", Row.front(), " href='#k" + std::to_string(Number) + "'");
      else
        text(Row.front());
      for (const std::string &Cell : drop_begin(Row))
        element("td", Cell, styleOf(Cell));
    }
    Out << "</table></div>\n";
  }

  void diff(StringRef Lines) {
    Out << "<pre>";
    for (StringRef Line : split(Lines.rtrim('\n'), '\n')) {
      Line.consume_back("\r");
      element(Line.starts_with("+")   ? "ins"
              : Line.starts_with("-") ? "del"
                                      : "span",
              Line);
      Out << '\n';
    }
    Out << "</pre>";
  }

  void section(const KernelResult &Kernel, size_t Number) {
    Out << "<section id='k" << Number << "'><h2>";
    element("code", Kernel.Name);
    Out << ": ";
    element("span", nameOf(Kernel.Judged), styleOf(nameOf(Kernel.Judged)));
    Out << "</h2>";
    element("p", Kernel.File + ":" + std::to_string(Kernel.Line) + ", " +
                     nameOf(Kernel.Goal));
    if (!Kernel.Reason.empty())
      element("p", Kernel.Reason);
    if (Found.Device)
      Out << bandwidthPlot(Kernel, *Found.Device);
    table(timingTable(Kernel, Found));
    table(variantTable(Kernel));
    if (!Kernel.Diff.empty())
      diff(Kernel.Diff);
    if (!Kernel.Cases.empty()) {
      Out << "<details><summary>Inputs: " << Kernel.Cases.size()
          << "</summary>";
      table(caseTable(Kernel));
      Out << "</details>";
    }
    Out << "</section>\n";
  }

  const Results &Found;
  std::string Text;
  raw_string_ostream Out{Text};
};

} // namespace

std::string htmlReport(const Results &Found) { return Page(Found).render(); }

} // namespace cudatidy::validate
